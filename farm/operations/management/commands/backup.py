from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from farm import database
from farm.operations.backups import archive, automatic, making, wording


class Command(BaseCommand):
    help = "Copy the records, models and keys into one file. The farm can keep running."
    requires_system_checks = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path, help="such as farm.zip")
        parser.add_argument("--video", action="store_true", help="include clips, which can be very large")

    def handle(self, *args: Any, file: Path, video: bool, **options: Any) -> None:
        file = Path(file).resolve()
        if not file.parent.is_dir():
            raise CommandError(f"There is no folder {file.parent}.")
        if file.is_relative_to(Path(settings.MEDIA_ROOT).resolve()):
            raise CommandError("A backup cannot go into the media folder, which it copies.")
        if file.exists() and not (file.is_file() and (not file.stat().st_size or archive.manifest_of(file))):
            raise CommandError(f"{file} exists and is not a backup. Give the name of a new file.")
        if not automatic.has_farm():
            database.migrate()
        try:
            with wording.meter("Writing and checking") as meter:
                manifest = making.make(file, video, meter.update)
        except archive.BackupError as error:
            raise CommandError(error) from error
        if absent := manifest.get("clips_without_video"):
            self.stderr.write(f"Clips whose video was not found: {absent:,}. `bellwether doctor` names them.")
        self.stdout.write(f"{file}: {wording.contents(manifest)} ({file.stat().st_size / 1e6:,.1f} MB)")
