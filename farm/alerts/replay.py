"""What a rule would have raised last month, with limits that need not be saved first."""

import time
from collections.abc import Iterator, Mapping
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.utils import timezone

from farm.alerts import equipment, spells, tuning
from farm.alerts.models import Kind, Spell
from farm.alerts.tuning import Settings
from farm.alerts.watching import loading
from farm.alerts.watching.group import hour_of
from farm.alerts.watching.judging import raised_during
from farm.alerts.watching.sweep import subject_of
from farm.footage.cameras.models import Blindness, Camera
from farm.footage.models import Span

DAYS = 30
BATCH_SECONDS = 2.0
_CAMERA_KINDS = (Kind.CAMERA_OFFLINE, Kind.CAMERA_BLIND)


class WouldRaise(NamedTuple):
    at: datetime
    message: str
    animal: int | None = None
    pen: int | None = None
    camera: int | None = None


def replay_asked(kind: str, query: Mapping[str, str]) -> tuple[list[WouldRaise], int | None]:
    """For a query string, which holds `start` and any limits that differ from those saved."""
    limits = dict(query)
    start = limits.pop("start", "0")
    if not (start.isdecimal() and len(start) < 19):
        raise ValidationError({"start": "Give a whole number."})
    return replay(kind, tuning.checked(kind, limits), int(start))


def replay(kind: str, settings: Settings, start: int = 0) -> tuple[list[WouldRaise], int | None]:
    """A few seconds' work, from the pen or camera with id `start`, and the id to go on from."""
    now, deadline = timezone.now(), time.monotonic() + BATCH_SECONDS
    of_cameras = kind in _CAMERA_KINDS
    ids = Camera.objects.order_by("pk").values_list("pk", flat=True) if of_cameras else loading.pen_ids()
    found: list[WouldRaise] = []
    for pk, following in pairwise([*(pk for pk in ids if pk >= start), None]):
        assert pk is not None
        found += sorted((_of_camera if of_cameras else _of_pen)(kind, settings, pk, now), key=lambda a: a.at)
        if time.monotonic() > deadline:
            return found, following
    return found, None


def _of_pen(kind: str, settings: Settings, pen_id: int, now: datetime) -> Iterator[WouldRaise]:
    long_spells = []
    if kind == Kind.DOWN_TOO_LONG:
        limit = timedelta(hours=settings["hours"])
        lately = Spell.objects.filter(pen=pen_id or None, until__gte=now - timedelta(DAYS))
        long_spells = [spell for spell in lately if spells.has_lasted(spell, settings["hours"])]
        for spell in long_spells:
            yield WouldRaise(spell.since + limit, spells.sentence(spell), spell.animal_id, spell.pen_id)
    period = loading.period_for(now, DAYS)
    if group := loading.load(pen_id, period):
        end = hour_of(period, now)
        for _, row, hour, why in raised_during(group, range(end - 24 * DAYS + 1, end + 1), {kind: settings}):
            at, animal_id = group.moment(hour), group.animal_ids[row - 1] if row else None
            same = (spell for spell in long_spells if spell.animal_id == animal_id)
            if not any(spell.since <= at <= spell.until + timedelta(hours=1) for spell in same):
                yield WouldRaise(at, f"Check {subject_of(group, row)}: {why}", animal_id, group.pen_id)


def _of_camera(kind: str, settings: Settings, pk: int, now: datetime) -> Iterator[WouldRaise]:
    camera = Camera.objects.get(pk=pk)
    if kind == Kind.CAMERA_OFFLINE:
        for since in _silences(camera, now, limit := timedelta(seconds=settings["seconds"])):
            yield WouldRaise(since + limit, equipment.offline_sentence(camera, since), camera=pk)
        return
    limit = timedelta(minutes=settings["minutes"])
    for since, until, why in _blind_stretches(camera, now):
        at = since + limit
        while at <= until and why == Blindness.BLACK and equipment.is_night(camera, at):
            at += timedelta(hours=1)
        if at <= until:
            yield WouldRaise(at, equipment.blind_sentence(camera, since, why), camera=pk)


def _silences(camera: Camera, now: datetime, limit: timedelta) -> Iterator[datetime]:
    """Gaps in a stream's recordings, which include times when it or the server was switched off."""
    clips = camera.clips.filter(recorded_at__gte=now - timedelta(DAYS)).order_by("recorded_at")
    recorded = clips.values_list("recorded_at", "duration") if camera.url else []
    for (start, seconds), (resumed, _) in pairwise(recorded):
        if resumed - (ended := start + timedelta(seconds=seconds or 0)) > limit:
            yield ended
    if camera.is_offline and now - camera.silent_since > limit:
        yield camera.silent_since


def _blind_stretches(camera: Camera, now: datetime) -> list[tuple[datetime, datetime, str]]:
    spans = Span.objects.filter(clip__camera=camera, clip__recorded_at__gte=now - timedelta(DAYS))
    stretches: list[tuple[datetime, datetime, str]] = []
    in_order = spans.exclude(blind=[]).order_by("clip__recorded_at", "index")
    for origin, blind in in_order.values_list("clip__recorded_at", "blind"):
        for start, end, why in blind:
            since, until = origin + timedelta(seconds=start), origin + timedelta(seconds=end)
            if stretches and since - stretches[-1][1] < timedelta(seconds=10):
                since, _, why = stretches.pop()
            stretches.append((since, until, why))
    return stretches
