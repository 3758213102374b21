"""Work that is expected to grow with the farm. Each gives the processor's seconds, without start-up."""

import io
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from datetime import datetime

from django.core.management import call_command
from django.db import transaction

from farm.alerts.watching import sweep as sweeping
from farm.footage.models import Clip
from farm.observations.history import rollups

_ONE_CLIP_IN = 1000


def command(*arguments: str) -> float:
    start = time.process_time()
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        call_command(*arguments)
    return time.process_time() - start


def roll_up() -> float:
    """The same share of any farm's clips, from all through its past."""
    clips = list(Clip.objects.order_by("pk").values_list("pk", flat=True))[::_ONE_CLIP_IN]
    with _undone():
        start = time.process_time()
        for clip in clips:
            rollups.follow(clip)
        return time.process_time() - start


def sweep(now: datetime) -> float:
    with _undone():
        start = time.process_time()
        sweeping.sweep(now)
        return time.process_time() - start


@contextmanager
def _undone() -> Iterator[None]:
    """The farm is kept for the next run."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
