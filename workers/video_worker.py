"""What the video worker does around its tasks. It runs them itself, and the supervisor replaces it."""

import os
import signal
import sys
import time
from typing import Any

from celery import Task, signals
from django.db import connections
from django.db.models import QuerySet

from farm.footage import jobs
from farm.footage.models import Job
from farm.operations import timing
from workers import tasks

RESTS_AFTER_SECONDS = 90
# A kill from outside says nothing about the clip. `jobs.MOST_ATTEMPTS` bounds those all the same.
CRASHES = {signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGILL, signal.SIGFPE, signal.SIGALRM}


def _held() -> QuerySet[Job]:
    return Job.objects.filter(server_run=tasks.SERVER_RUN, heartbeat_at__isnull=False).defer("state")


def recover(status: int) -> None:
    """Requeue what the last video process of this server held when it ended with this status."""
    crash = "The worker crashed or hung on this file." if -status in CRASHES else None
    for job in _held():
        jobs.release(job, crash)
    connections.close_all()


class Minder:
    """Ends the process when a task overruns, and when loaded models have long had nothing to do."""

    def __init__(self) -> None:
        self._started_at = self._worked_at = time.monotonic()
        signals.task_prerun.connect(self.before, weak=False)
        signals.task_postrun.connect(self.after, weak=False)

    def before(self, task: Task, **details: Any) -> None:
        self._started_at = time.monotonic()
        # With no handler, this stops even a decoder that never returns to Python.
        signal.alarm(int(task.time_limit or 0))

    def after(self, task: Task, **details: Any) -> None:
        signal.alarm(0)
        runtime, now = sys.modules.get("vision.runtime"), time.monotonic()
        if task.name != tasks.sweep.name:
            self._worked_at = now
            in_models = runtime.take_seconds() if runtime else {}
            rest = max(now - self._started_at - sum(in_models.values()), 0)  # models can run at once
            timing.add({**in_models, timing.OTHER: rest})
        elif runtime and now - self._worked_at > RESTS_AFTER_SECONDS and not _held().exists():
            # Only ending the process gives their memory back.
            os._exit(0)
