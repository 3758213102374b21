"""Asking for background work, and the bookkeeping of whoever does it."""

import shutil
import time
from importlib.util import find_spec
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from farm.accounts.models import User
from farm.accounts.roles import Ability, require
from farm.footage.cameras.models import Camera
from farm.queue import nudge
from farm.teaching.models import TRAINABLE, Frame, Run, Version

INSTALL_COMMAND = 'pip install ".[train]"'
NO_EXTRA = f"Improving needs the train extra. In Bellwether's folder, run: {INSTALL_COMMAND}"
MOST_MINUTES, MOST_PICKS, MOST_WAITING = 600, 200, 1000
MOST_FRUITLESS_STARTS = 5
# Each lane has a process of its own, so that picking frames never waits for an hour of training.
LANES = {
    "frames": (Run.Kind.PICK, Run.Kind.GATHER, Run.Kind.MEASURE),
    "models": (Run.Kind.IMPROVE, Run.Kind.COMPARE),
}


class Cancelled(Exception):
    pass


def unfinished() -> QuerySet[Run]:
    return Run.objects.filter(status__in=(Run.Status.QUEUED, Run.Status.RUNNING)).order_by("pk")


def can_train() -> bool:
    return all(find_spec(name) for name in ("onnx", "timm", "torch"))


def pick(user: User, count: int, camera: Camera | None = None) -> Run:
    from farm.teaching.picking import footage

    require(user, Ability.REVIEW)
    if not footage(camera).exists():
        raise ValidationError("There is no analysed video to pick from. Add a camera or upload a clip.")
    if Frame.objects.filter(status=Frame.Status.WAITING).count() >= MOST_WAITING:
        raise ValidationError(f"{MOST_WAITING} frames are waiting already. Label some of those first.")
    return ask(user, Run.Kind.PICK, count=count, camera=camera)


def improve(user: User, stage: str, minutes: float) -> Run:
    from farm.teaching.splitting import Split

    require(user, Ability.MANAGE)
    if stage not in TRAINABLE:
        raise ValidationError({"stage": f"Choose one of {', '.join(TRAINABLE)}."})
    if not 0 < minutes <= MOST_MINUTES:
        raise ValidationError({"minutes": f"Give more than 0 minutes, and at most {MOST_MINUTES}."})
    if not can_train():
        raise ValidationError(NO_EXTRA)
    if not Split().teaching(stage):
        raise ValidationError("No checked frame has anything to teach this model yet. Label some first.")
    return ask(user, Run.Kind.IMPROVE, stage, minutes=minutes)


def compare(user: User, version: Version) -> Run:
    require(user, Ability.MANAGE)
    return ask(user, Run.Kind.COMPARE, version.stage, version=version)


@transaction.atomic
def ask(user: User | None, kind: Run.Kind, stage: str | None = None, **details: Any) -> Run:
    if twin := unfinished().filter(kind=kind, stage=stage).first():
        raise ValidationError(f"That is under way already ({twin}). Wait for it, or cancel it.")
    nudge("workers.teaching_tasks.tend")
    return Run.objects.create(kind=kind, stage=stage, asked_by=user, **details)


def cancel(user: User, run: Run) -> None:
    require(user, Ability.REVIEW if run.kind == Run.Kind.PICK else Ability.MANAGE)
    if not unfinished().filter(pk=run.pk).exists():
        raise ValidationError("That has already ended.")
    end(run, Run.Status.CANCELLED, "")


def take(lane: str) -> Run | None:
    """The lane's next run. Only the holder of the lane's lock may ask, so a running one was interrupted."""
    while run := unfinished().filter(kind__in=LANES[lane]).first():
        if run.fruitless_starts >= MOST_FRUITLESS_STARTS:
            cause = f"It was stopped {run.fruitless_starts} times at the same point. Memory may be short."
            end(run, Run.Status.FAILED, cause)
        elif _live(run).update(status=Run.Status.RUNNING, fruitless_starts=F("fruitless_starts") + 1):
            return run
    return None


def end(run: Run, status: Run.Status, note: str) -> None:
    done = {"progress": 1} if status == Run.Status.DONE else {}
    _live(run).update(status=status, note=note, finished_at=timezone.now(), **done)
    run.refresh_from_db()
    transaction.on_commit(lambda: shutil.rmtree(run.workshop, ignore_errors=True))


class Reporter:
    """Called with how far a run has got. Raises Cancelled once it is no longer wanted."""

    def __init__(self, run: Run) -> None:
        self._run, self._due = run, 0.0

    def __call__(self, progress: float, note: str) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 1
        further = {"fruitless_starts": 0} if progress > self._run.progress else {}
        self._run.progress = max(progress, self._run.progress)
        if not _live(self._run).update(progress=self._run.progress, note=note, **further):
            raise Cancelled


def _live(run: Run) -> QuerySet[Run]:
    return unfinished().filter(pk=run.pk)
