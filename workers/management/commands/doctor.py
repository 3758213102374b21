import platform
from argparse import ArgumentParser
from importlib.metadata import version
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from workers.checkup import CHECKS, Remark, files


class Command(BaseCommand):
    help = "Check the installation, and name the models and the execution provider in use."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--thorough", action="store_true", help="read every clip, and list every fault")

    def handle(self, *args: Any, thorough: bool, **options: Any) -> None:
        self.stdout.write(f"Bellwether {version('bellwether')} on Python {platform.python_version()}")
        broken = []
        for check in CHECKS:
            subject = check.__name__.replace("_", " ")
            try:
                for finding in files(thorough) if check is files else check():
                    verdict = "note" if isinstance(finding, Remark) else "ok"
                    self.stdout.write(f"{verdict:8}{subject:12} {finding}")
            except Exception as error:  # whatever goes wrong is the finding
                broken.append(subject)
                self.stdout.write(f"BROKEN  {subject:12} {' '.join(str(error).split()) or repr(error)}")
        if broken:
            raise CommandError(f"Broken: {', '.join(broken)}.")
