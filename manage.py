#!/usr/bin/env python
"""The `bellwether` command."""

import os
import sys
from importlib import import_module

from farm import home

FARM_COMMANDS = {
    "serve": "run the farm: pages, API, workers, scheduler and recorder",
    "run": "run one of those processes, in production",
    "demo": "run a simulated farm, in a data folder of its own",
    "import_animals": "add or update animals and weights from CSV or Excel",
    "export_animals": "print the herd as CSV",
    "create_token": "print a new API token",
    "reset_password": "give someone a new password",
    "backup": "copy the farm into one file, while it runs",
    "restore": "check a backup and load it",
    "doctor": "check the installation and name the models in use",
}
# These need no database, so they start without Django.
VISION_COMMANDS = {
    "analyze": "find animals, behaviour and tag numbers in videos and photos",
    "train": "train a model",
    "evaluate": "measure a model on held-out pictures",
    "convert": "convert a data set, or an Ultralytics model",
}
BENCH = {"bench": "time Bellwether beside its peers, on farms of its own"}
# Django gives every command these, which would bury a command's own in its help.
DJANGO_OPTIONS = {
    f"--{name}"
    for name in ("version", "verbosity", "settings", "pythonpath", "traceback", "no-color", "force-color")
}


def usage() -> str:
    jobs = FARM_COMMANDS | VISION_COMMANDS | BENCH
    commands = "\n".join(f"  {name:16}{job}" for name, job in jobs.items())
    return (
        f"usage: bellwether COMMAND [--help]\n\n{commands}\n\n"
        f"The data folder is {home.location()}. Set BELLWETHER_HOME to use another."
    )


def fail(cause: object, status: int = 1) -> int:
    print("bellwether:", *str(cause).removeprefix("Error: ").split(), file=sys.stderr)
    return status


def run_in_django(name: str, arguments: list[str]) -> int:
    import django
    from django.core import management
    from django.core.exceptions import ImproperlyConfigured
    from django.db import DatabaseError

    from farm.database import migrate

    os.environ["DJANGO_SETTINGS_MODULE"] = "farm.settings"
    if name == "demo":
        home.switch_to_demo()
    try:
        django.setup()
        if name not in management.get_commands():
            return fail(f"There is no command called {name}. `bellwether help` lists them.", 2)
        if name not in FARM_COMMANDS:
            # Django's own, such as makemigrations and shell.
            management.execute_from_command_line(["bellwether", name, *arguments])
            return 0
        command = management.load_command_class(management.get_commands()[name], name)
        if {"-h", "--help"} & set(arguments):
            command.suppressed_base_arguments, command.requires_system_checks = DJANGO_OPTIONS, []
            command.print_help("bellwether", name)
            return 0
        # A mistyped option is refused before the database is touched.
        command.create_parser("bellwether", name).parse_args(arguments)
        # These see to the database themselves: it may be broken, another's, or in an older version's use.
        if name not in ("doctor", "backup", "restore", "demo"):
            migrate()
        management.call_command(name, *arguments)
    except management.CommandError as error:
        return fail(error, error.returncode)
    except DatabaseError as error:
        return fail(f"The database cannot be used: {error}")
    except ImproperlyConfigured as error:
        return fail(error)
    return 0


def main() -> int:
    name, *arguments = sys.argv[1:] or ["help"]
    if name == "help" and arguments:
        name, arguments = arguments[0], ["--help"]
    try:
        if name in ("help", "-h", "--help"):
            print(usage())
            return 0
        if name == "--version":
            print(import_module("importlib.metadata").version("bellwether"))
            return 0
        if name in VISION_COMMANDS:
            return int(import_module(f"vision.commands.{name}").main(arguments))
        if name in BENCH:
            return int(import_module("workers.bench.command").main(arguments))
        return run_in_django(name, arguments)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted; Python would complain again while exiting.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return fail(f"{error.filename}: {error.strerror}." if error.filename else error)
    except Exception as error:
        if os.environ.get("BELLWETHER_DEBUG"):
            raise
        return fail(f"{type(error).__name__}: {error} (BELLWETHER_DEBUG=1 shows where)")


if __name__ == "__main__":
    sys.exit(main())
