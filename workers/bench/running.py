"""Runs and times whole commands, as a user would."""

import sys
import tempfile
import time
from importlib.util import find_spec
from typing import NamedTuple

import psutil

from farm.home import FARMS_OWN

BELLWETHER = (sys.executable, "-m", "manage")
PEERS = (sys.executable, "-m", "vision.training.peers")


class Unmeasured(Exception):
    """A row cannot be measured here; the message says why."""


class Run(NamedTuple):
    seconds: float
    megabytes: float  # at its peak
    output: str


def is_users_setting(name: str) -> bool:
    """The bench's farms get none, so the user's database, queue and bucket are out of their reach."""
    return name in FARMS_OWN or name.startswith("BELLWETHER_")


def require(*modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        raise Unmeasured(f"it needs {', '.join(missing)}")


def timed(*command: object) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=output, stderr=errors)
        # Sampled, since the kernel's own figure starts from this process's peak.
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.03)
        seconds = time.perf_counter() - began
        output.seek(0), errors.seek(0)
        if process.poll():
            raise Unmeasured(errors.read().strip().rpartition("\n")[2] or "a command failed")
        return Run(seconds, peak / 1e6, output.read())
