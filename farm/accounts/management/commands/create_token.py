from argparse import ArgumentParser
from datetime import timedelta
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone

from farm.accounts.people import make_token, service_account
from farm.accounts.roles import Role

MOST_DAYS = 36_500


class Command(BaseCommand):
    help = "Print a new API token. It is shown only this once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--role", required=True, type=self.spelling, choices=Role.values)
        parser.add_argument("--name", default="Made with create_token", help="shown on the API tokens page")
        parser.add_argument("--days", type=int, help="expire after this many days (default: never)")

    @staticmethod
    def spelling(role: str) -> str:
        return role.lower().replace("-", "").replace("_", "")

    def handle(self, *args: Any, role: str, name: str, days: int | None, **options: Any) -> str:
        if days is not None and not 1 <= days <= MOST_DAYS:
            raise CommandError(f"--days must be from 1 to {MOST_DAYS}.")
        expires_at = timezone.now() + timedelta(days=days) if days else None
        return make_token(service_account(Role(role)), name[:100], role, expires_at)
