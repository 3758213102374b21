"""The queue of work on clips. The database is the truth; a Celery message only says "look at this job".

Jobs run oldest first, and a clip's next span is a new job, so clips take turns. Urgent jobs go first.
After any other job, every camera that waits gets its turn, however many uploads are in line.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.db import Error, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from farm.alerts import rules
from farm.footage.models import Clip, Job
from farm.queue import nudge

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 1.0
PATIENCE = timedelta(seconds=10)  # after this long, a silent worker or an unanswered message is lost
MOST_CRASHES = 3
# Stopping the server is not the clip's fault, unless the clip is what keeps bringing the server down.
MOST_ATTEMPTS = 20

_TASKS: dict[str, str] = {
    Job.Kind.SPAN: "workers.tasks.analyse_span",
    Job.Kind.LIVE: "workers.tasks.analyse_live",
    Job.Kind.COPY: "workers.tasks.make_copy",
    Job.Kind.DEPTH: "workers.tasks.draw_depth",
}
_ANALYSES = (Job.Kind.SPAN, Job.Kind.LIVE)


def enqueue(clip: Clip, kind: Job.Kind, state: dict[str, Any] | None = None, urgent: bool = False) -> None:
    Job.objects.get_or_create(clip=clip, kind=kind, defaults={"state": state, "urgent": urgent})
    _dispatch()


def _waiting() -> QuerySet[Job]:
    return Job.objects.filter(heartbeat_at=None, error="")


def _is_stale(moment: datetime) -> bool:
    return abs(timezone.now() - moment) > PATIENCE  # either way, since clocks get set back


def _dispatch(repeat: bool = False) -> None:
    """Only the first job in line has a message, so the broker stays short however many clips wait."""
    first = _waiting().defer("state").order_by("-urgent", "pk").first()
    if first and (first.nudged_at is None or (repeat and _is_stale(first.nudged_at))):
        Job.objects.filter(pk=first.pk).update(nudged_at=timezone.now())
        nudge(_TASKS[first.kind], first.pk)


@transaction.atomic
def claim(job_id: int, server_run: str) -> Job | None:
    """Take the job, unless it is done, given up or held by another worker, or overtaken by an urgent one."""
    job = None
    if _waiting().filter(urgent=True).exists() and _waiting().filter(pk=job_id, urgent=False).exists():
        Job.objects.filter(pk=job_id).update(nudged_at=None)
    elif (
        _waiting()
        .filter(pk=job_id)
        .update(heartbeat_at=timezone.now(), server_run=server_run, attempts=F("attempts") + 1)
    ):
        job = Job.objects.select_related("clip").get(pk=job_id)
        if job.kind in _ANALYSES:
            Clip.objects.filter(pk=job.clip_id).update(status=Clip.Status.RUNNING)
    _dispatch()
    return job


def claim_company(job: Job, most: int) -> list[Job]:
    """Other cameras' turns, to take along. After a crash a turn goes alone, so that no other is blamed."""
    if job.crashes:
        return []
    waiting = _waiting().filter(kind=Job.Kind.LIVE, crashes=0).order_by("-urgent", "pk")
    return [
        other for pk in waiting.values_list("pk", flat=True)[:most] if (other := claim(pk, job.server_run))
    ]


def _held(job: Job) -> QuerySet[Job]:
    """The job's row, while this attempt still holds it."""
    return Job.objects.filter(pk=job.pk, attempts=job.attempts, heartbeat_at__isnull=False)


class Progress:
    """Called with the clip seconds reached; the heartbeat passes them on."""

    seconds: float | None = None

    def __call__(self, seconds: float) -> None:
        self.seconds = seconds


@contextmanager
def heartbeat(job: Job) -> Iterator[Progress]:
    """Show that the job's worker is alive, from a thread so that a slow frame is not taken for a death."""
    progress, stopped = Progress(), threading.Event()

    def beat() -> None:
        while not stopped.wait(HEARTBEAT_SECONDS):
            try:
                if _held(job).update(heartbeat_at=timezone.now()) and progress.seconds is not None:
                    behind = Clip.objects.filter(pk=job.clip_id, reached__lt=progress.seconds)
                    behind.update(reached=progress.seconds)
            except Error as error:
                logger.warning("A heartbeat was not saved: %s", error)
                connection.close()
        connection.close()

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield progress
    finally:
        stopped.set()
        thread.join()


@transaction.atomic
def finish(job: Job) -> bool:
    """True for the one caller that may store the job's result, in the same transaction."""
    deleted, _ = Job.objects.filter(pk=job.pk).delete()
    if job.kind != Job.Kind.LIVE:
        _waiting().filter(kind=Job.Kind.LIVE).update(urgent=True)
    _dispatch()
    return bool(deleted)


@transaction.atomic
def give_up(job: Job, reason: str) -> None:
    """The row stays, with its state, so that a retry goes on from where this stopped."""
    if _held(job).update(heartbeat_at=None, error=reason) and job.kind in _ANALYSES:
        Clip.objects.filter(pk=job.clip_id).update(status=Clip.Status.FAILED, error=reason, awaits_turn=False)
        rules.review_clip(Clip.objects.get(pk=job.clip_id))


@transaction.atomic
def release(job: Job, crash: str | None) -> None:
    """Put a job back in line after a crash, or after an interruption that was no fault of its clip."""
    crashes = job.crashes + bool(crash)
    if crash and crashes >= MOST_CRASHES:
        give_up(job, f"{crash} It was tried {crashes} times.")
    elif job.attempts >= MOST_ATTEMPTS:
        give_up(
            job, f"The server stopped {job.attempts} times while it worked on the same part of this file."
        )
    else:
        _held(job).update(heartbeat_at=None, nudged_at=None, crashes=crashes)
    _dispatch()


def revive(clip: Clip) -> None:
    clip.jobs.exclude(error="").update(error="", attempts=0, crashes=0, nudged_at=None)
    _dispatch()


def sweep() -> None:
    """Requeue the work of workers that have gone silent, which is no fault of its clip."""
    for job in Job.objects.exclude(heartbeat_at=None).defer("state"):
        if job.heartbeat_at and _is_stale(job.heartbeat_at):
            release(job, None)
    _dispatch(repeat=True)
