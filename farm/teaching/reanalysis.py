"""Past clips go through today's models a few at a time, since a clip has no results while it waits."""

from contextlib import suppress
from datetime import datetime, timedelta

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from farm.accounts.models import User
from farm.accounts.roles import Ability, require
from farm.footage import changes
from farm.footage.models import Clip, Job
from farm.teaching import runs
from farm.teaching.models import Run

AT_ONCE = 3
MOST_DAYS = 3650


def start(user: User, days: int) -> Run:
    require(user, Ability.MANAGE)
    clips = _clips(timezone.now(), days)
    if not (newest := clips.first()):
        raise ValidationError({"days": "No clip from those days can be analysed again."})
    return runs.ask(user, Run.Kind.REANALYSE, days=days, count=clips.count(), cursor=newest.pk + 1)


def feed() -> None:
    for run in runs.unfinished().filter(kind=Run.Kind.REANALYSE):
        try:
            _feed(run)
        except PermissionDenied:
            runs.end(run, Run.Status.FAILED, "Whoever asked for this may no longer do so.")


@transaction.atomic
def _feed(run: Run) -> None:
    if not runs.unfinished().select_for_update().filter(pk=run.pk):
        return
    left = _clips(run.asked_at, run.days or 0).filter(pk__lt=run.cursor)
    room = max(0, AT_ONCE - Job.objects.filter(kind=Job.Kind.SPAN, error="").count())
    if run.asked_by is None:
        raise PermissionDenied
    for clip in left[:room]:
        with suppress(ValidationError):  # its video is gone, so it keeps the results that it has
            changes.reanalyse(run.asked_by, clip)
        run.cursor = clip.pk
    if waiting := left.filter(pk__lt=run.cursor).count():
        run.status, run.note = Run.Status.RUNNING, f"{waiting:,} of {run.count:,} clips to go"
        run.progress = max(0, 1 - waiting / (run.count or 1))
        run.save(update_fields=["cursor", "status", "note", "progress"])
    else:
        runs.end(run, Run.Status.DONE, "The last clips are in the queue.")


def _clips(until: datetime, days: int) -> QuerySet[Clip]:
    kept = Clip.objects.filter(status=Clip.Status.DONE, expired_at=None, size__gt=0)
    return kept.filter(recorded_at__gte=until - timedelta(days=days)).order_by("-pk")
