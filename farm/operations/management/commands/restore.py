from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from farm import database, home
from farm.operations.backups import archive, restoring, wording


class Command(BaseCommand):
    help = "Check a backup, then load it into this data folder and its database, of either kind."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--overwrite", action="store_true", help="replace the farm that is here")
        parser.add_argument("--check", action="store_true", help="only check the backup")

    def handle(self, *args: Any, file: Path, overwrite: bool, check: bool, **options: Any) -> None:
        try:
            self.stdout.write(self.verify(Path(file)) if check else self.restore(Path(file), overwrite))
        except archive.BackupError as error:
            raise CommandError(error) from error
        except BlockingIOError as error:
            raise CommandError(f"Bellwether is running on {settings.HOME}. Stop it first.") from error

    def verify(self, file: Path) -> str:
        with wording.meter("Checking") as meter, archive.verified(file, meter.update) as (_, manifest):
            return f"{file} is whole: {wording.contents(manifest)}"

    def restore(self, file: Path, overwrite: bool) -> str:
        with (
            home.lock(settings.HOME, "serve", wait=False),
            database.changing_tables(),
            wording.meter("Checking and restoring") as meter,
        ):
            manifest = restoring.restore(file, overwrite, self.stdout.write, meter.update)
        return f"Restored {wording.contents(manifest)}"
