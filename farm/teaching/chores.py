"""Background work that nobody has to ask for."""

from contextlib import suppress
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet
from django.utils import timezone

from farm.teaching import gathering, reanalysis, runs, serving
from farm.teaching.models import Frame, Run

REST_AFTER_FAILURE = timedelta(hours=1)


def answered_by_other_models() -> QuerySet[Frame]:
    """Frames whose answers a person or the accuracy page is still to use."""
    sampled = Q(status=Frame.Status.CHECKED, reason=Frame.Reason.RANDOM)
    wanted = Frame.objects.filter(sampled | Q(status=Frame.Status.WAITING), answers__isnull=False)
    return wanted.exclude(answered_by=serving.signature())


def tend() -> None:
    gathering.forget_withdrawn()
    reanalysis.feed()
    if gathering.corrections().exists() or gathering.decisions().exists():
        _ask(Run.Kind.GATHER)
    if answered_by_other_models().exists():
        _ask(Run.Kind.MEASURE)


def _ask(kind: Run.Kind) -> None:
    ended = Run.objects.filter(kind=kind, finished_at__isnull=False)
    lately = ended.filter(finished_at__gt=timezone.now() - REST_AFTER_FAILURE)
    if not lately.exclude(status=Run.Status.DONE).exists():
        ended.delete()
        with suppress(ValidationError):  # it is under way
            runs.ask(None, kind)
