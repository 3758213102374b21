"""Starts the teaching processes when they have work. These tasks take a moment; the work is not in them."""

import subprocess
import sys

from django.conf import settings

from farm import home
from farm.teaching import chores, runs
from workers.app import every

_started: dict[str, subprocess.Popen[bytes]] = {}


@every(15)
def tend() -> None:
    try:
        with home.lock(settings.HOME, "teaching", wait=False):
            chores.tend()
            for lane, kinds in runs.LANES.items():
                if not _is_running(lane) and runs.unfinished().filter(kind__in=kinds).exists():
                    command = [sys.executable, "-P", "-m", "workers.teaching", lane]
                    _started[lane] = subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)
    except BlockingIOError:
        pass  # another thread or worker is at it


@every(3600)
def check_views() -> None:
    from farm.footage.cameras.models import Camera

    if Camera.objects.exists():
        from farm.teaching import watching

        watching.check_views()


def _is_running(lane: str) -> bool:
    if lane in _started:
        if _started[lane].poll() is None:
            return True
        _started.pop(lane).communicate()
    try:
        with home.lock(settings.HOME, f"teaching-{lane}", wait=False):
            return False
    except BlockingIOError:
        return True
