import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from farm import home


@contextmanager
def changing_tables() -> Iterator[None]:
    """Commands that start together take turns."""
    with home.lock(settings.HOME, "migrate"):
        if connection.vendor == "sqlite" and not (file := Path(connection.settings_dict["NAME"])).exists():
            file.touch(mode=0o600)
        yield


def migrate() -> None:
    """Create or upgrade the database. A farm is backed up first."""
    from farm.operations.backups import archive, automatic, tables, wording

    with changing_tables():
        if (settings.HOME / home.RESTORING).exists():
            raise CommandError("A restore was cut short. Run it again, with --overwrite.")
        executor = MigrationExecutor(connection)
        if later := tables.unknown(executor.loader.applied_migrations):
            advice = "Upgrade, or restore the backup from before that upgrade."
            raise CommandError(f"The database is from a later version of Bellwether ({later[0]}). {advice}")
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if home.is_served(settings.HOME):
            raise CommandError(
                "The database needs upgrading, and an earlier version is running. Stop that first."
            )
        if automatic.has_farm():
            print("Backing the farm up before upgrading it. A large one takes minutes.", file=sys.stderr)
            try:
                with wording.meter("Writing and checking") as meter:
                    backup = automatic.before_upgrade(meter.update)
            except (archive.BackupError, OSError) as error:
                advice = "Make room, or set BELLWETHER_BACKUP_DIR."
                raise CommandError(f"Not upgraded, because the backup failed: {error} {advice}") from error
            print(f"It is saved as {backup}", file=sys.stderr)
        call_command("migrate", verbosity=0)
