"""A process with Django set up on one simulated farm, and on nothing that the user's farm uses."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import django

from workers.bench.running import is_users_setting


class FarmProcess(ProcessPoolExecutor):
    def __init__(self, home: Path) -> None:
        super().__init__(1, get_context("spawn"), _enter, (home,))

    def call(self, function: str, *arguments: object) -> Any:
        """By name, as in "records_farm:build", since this side cannot import what uses models."""
        return self.submit(_call, f"{__package__}.{function}", *arguments).result()


def _enter(home: Path) -> None:
    for name in list(os.environ):
        if is_users_setting(name):
            del os.environ[name]
    os.environ.update(BELLWETHER_HOME=str(home), DJANGO_SETTINGS_MODULE="farm.settings")
    django.setup()


def _call(function: str, *arguments: object) -> Any:
    return resolve_name(function)(*arguments)
