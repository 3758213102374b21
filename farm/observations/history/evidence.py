"""The bouts behind any part of a history, and so its video."""

from datetime import datetime
from math import ceil

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest, Least

from farm.footage.models import Clip
from farm.herd.models import Animal
from farm.observations.budgets import UNKNOWN
from farm.observations.history import rollups
from farm.observations.history.models import UNTIMED, Correction, CountedClip
from farm.observations.history.period import Period, moment_of
from farm.observations.history.reading import Subject
from farm.observations.models import Bout, Track


def bouts_of(subject: Subject, start: datetime, end: datetime, state: str = "") -> QuerySet[Bout]:
    clips = CountedClip.during(rollups.milliseconds(start), rollups.milliseconds(end))
    if isinstance(subject, Animal):
        bouts = Bout.objects.filter(track__animal=subject, track__clip__in=clips.values("pk"))
    else:
        theirs = clips.filter(Q(pen_id=subject.pk) | ~Q(zone_pen_ids=[])).values("pk")
        in_the_pen = Q(track__pen=subject) | Q(track__pen=None, track__clip__pen=subject)
        bouts = Bout.objects.filter(in_the_pen, track__clip__in=theirs)
    if state:
        bouts = bouts.filter(behaviour=None if state == UNKNOWN else state)
    return bouts.filter(started_at__lt=end, ended_at__gt=start)


def video_url(bout: Bout, not_before: datetime | None = None) -> str:
    """With its animal picked out. Rounded up, so that the player does not land in the bout before."""
    into = max((not_before - bout.started_at).total_seconds(), 0) if not_before else 0
    t = ceil(round((bout.start + into) * 100, 3)) / 100
    return f"{Clip.moment_url(bout.track.clip_id, 0)}?t={t:.2f}&track={bout.track.index}"


def best_view(subject: Subject, start: datetime, end: datetime, state: str = "") -> Bout | None:
    """The bout that fills most of the time: of that behaviour if there is one, else of any."""
    within = Least(F("ended_at"), end) - Greatest(F("started_at"), start)
    bouts = bouts_of(subject, start, end, state).select_related("track")
    best = bouts.order_by(within.desc(), "pk").first()
    return best_view(subject, start, end) if state and best is None else best


def corrections_of(subject: Subject, start: datetime, end: datetime) -> list[Correction]:
    """Among them any whose animal the latest analysis did not find, which have no tracks."""
    clips = CountedClip.during(rollups.milliseconds(start), rollups.milliseconds(end)).values("pk")
    if isinstance(subject, Animal):
        theirs = Q(tracks__animal=subject) | Q(tracks=None, animal=subject)
    else:
        theirs = Q(clip__pen=subject)
    found = Correction.objects.filter(theirs, clip__in=clips).defer("path").distinct()
    return [
        correction
        for correction in found.select_related("clip", "author").prefetch_related("tracks").order_by("pk")
        if correction.clip.time_at(correction.start) < end and correction.clip.time_at(correction.end) > start
    ]


def clips_without_a_time(subject: Subject) -> QuerySet[Clip]:
    """Histories leave these out, since their upload time says nothing of when they were filmed."""
    untimed = CountedClip.objects.filter(end=UNTIMED)
    if isinstance(subject, Animal):
        theirs = Track.objects.filter(clip=OuterRef("pk"), animal__pk=subject.pk)
        return Clip.objects.filter(Exists(theirs), pk__in=untimed.values("pk"))
    return Clip.objects.filter(pk__in=untimed.filter(pen_id=subject.pk).values("pk"))


def window(period: Period, hour: int | None, fold: int | None = None) -> tuple[datetime, datetime]:
    """A one-day period, or an hour of its clock. `fold` picks one of a repeated hour's two turns."""
    if hour is None:
        return period.start, period.end
    turns = [part for start, part in period.hours if start.hour == hour and fold in (None, start.fold)]
    quarters = period.quarters.tolist()
    if not turns:
        return period.start, period.start
    return moment_of(quarters[turns[0].start]), moment_of(quarters[turns[-1].stop - 1] + 1)
