"""Runs and times whole commands, as a user would."""

import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from typing import NamedTuple

BELLWETHER = (sys.executable, "-m", "manage")
PEERS = (sys.executable, "-m", "vision.training.peers")


class Unmeasured(Exception):
    """A row cannot be measured here; the message says why."""


class Run(NamedTuple):
    seconds: float
    megabytes: float  # at its peak
    output: str


def require(*modules: str) -> None:
    if missing := [name for name in modules if not find_spec(name)]:
        raise Unmeasured(f"it needs {', '.join(missing)}")


def timed(*command: object) -> Run:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        output.seek(0), errors.seek(0)
        if process.returncode:
            raise Unmeasured(errors.read().strip().rpartition("\n")[2] or "a command failed")
        return Run(seconds, usage.ru_maxrss / 1024, output.read())
