import os
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import connections

from farm import home
from farm.accounts import setup
from workers import gpu, processes
from workers.management.commands.serve import listen
from workers.supervisor import supervise


class Command(BaseCommand):
    help = "Run one of the processes that `serve` runs, and restart it if it dies. Needs REDIS_URL."
    # They would load every page's code into each worker.
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("process", choices=["web", *processes.BACKGROUND])
        parser.add_argument("--host", default="127.0.0.1", help="for web; default: 127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="for web; default: 8000")
        parser.add_argument("--processes", type=int, help="for web; default: one for each core, up to 4")

    def handle(self, *args: Any, process: str, host: str, port: int, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Separate processes need REDIS_URL. Without Redis, use `bellwether serve`.")
        if (count := options["processes"] or min(os.process_cpu_count() or 1, 4)) < 0:
            raise CommandError("--processes must be at least 1.")
        with ExitStack() as held:
            try:
                held.enter_context(home.lock(settings.HOME, "serve", wait=False, shared=True))
            except BlockingIOError as error:
                raise CommandError(f"`serve` or `restore` is running on {settings.HOME}.") from error
            if process == "video":
                gpu.check()
            if process == "web":
                listener = held.enter_context(listen(host, port))
                children = [processes.web_child(listener) for _ in range(count)]
                if setup.is_pending():
                    self.stdout.write(
                        f"The first visit creates the farm. One-time set-up code: {setup.code()}"
                    )
            else:
                children = [processes.child(process)]
            self.stdout.write(f"The {process} process is running. Press Ctrl+C to stop.")
            self.stdout.flush()
            connections.close_all()
            supervise(children, lambda: None)
