"""The Celery app and its schedule."""

import os
from collections.abc import Callable
from typing import Any

from celery import Celery
from django.conf import settings

from workers import broker

SWEEP_SECONDS = 5

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "farm.settings")
# Django's system checks would load every page's code into the worker.
os.environ["CELERY_SKIP_CHECKS"] = "1"

SUBJECTS = ("alert", "camera", "integration", "operation", "teaching")
app = Celery("bellwether", include=["workers.tasks", *(f"workers.{name}_tasks" for name in SUBJECTS)])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    # No limit. At its limit a worker sleeps for seconds between tasks, unless both its pool and its broker
    # have an event loop.
    worker_prefetch_multiplier=0,
    worker_hijack_root_logger=False,
    worker_enable_remote_control=False,
    broker_connection_max_retries=None,
    # No task here is affected, but leaving it off puts a long warning in the log.
    worker_cancel_long_running_tasks_on_connection_loss=True,
    # Kept in memory: there is no schedule file for a power cut to corrupt.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "sweep": {
            "task": "workers.tasks.sweep",
            "schedule": SWEEP_SECONDS,
            "options": {"expires": SWEEP_SECONDS},
        },
    },
)
if not settings.REDIS_URL:
    broker.tune()


def every(seconds: float) -> Callable[[Callable[[], None]], Any]:
    """Makes a function a task that the scheduler sends at this interval."""

    def schedule(function: Callable[[], None]) -> Any:
        task = app.task(function)
        app.add_periodic_task(seconds, task.s(), name=task.name, expires=seconds)
        return task

    return schedule
