"""Reads a group from the tallies, the head counts and the records, in a few queries however large it is."""

import zlib
from collections import defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import Any

import numpy as np
from django.db.models import CharField, Max, Q, QuerySet, Sum
from django.db.models.functions import Cast, Substr

from farm.accounts.models import Farm
from farm.alerts import zoning
from farm.alerts.watching.group import DAYS, MEASURED, PEN, Group, columns_of, hour_of
from farm.footage.cameras.models import HeadCount
from farm.herd.models import Animal, Event, Kind, Pen, Status
from farm.herd.rules.breeding import SPREAD
from farm.observations.history import figures, recognisers
from farm.observations.history.figures import HOUR, QUARTERS, Array
from farm.observations.history.models import MIXED, UNSEEN, Tally
from farm.observations.history.period import Period
from farm.observations.history.reading import stays_during
from farm.observations.history.recognisers import Marks

NO_PEN = 0
BEFORE_DUE = timedelta(days=7)


def period_for(now: datetime, days: int = 0) -> Period:
    """Enough to judge every hour from `days` ago to now."""
    zone = Farm.current().zone
    today = now.astimezone(zone).date()
    return Period(today - timedelta(days + DAYS), today, zone)


def pen_ids() -> list[int]:
    return [NO_PEN, *Pen.objects.order_by("pk").values_list("pk", flat=True)]


def load(pen_id: int, period: Period) -> Group | None:
    """None if nothing was seen of the pen or its animals."""
    members = Animal.objects.filter(pen=None, status=Status.ACTIVE)
    if pen_id:
        members = Animal.objects.filter(pk__in=stays_during(period).filter(pen=pen_id).values("animal"))
    tallied = _tallied(pen_id, members, period)
    heads, cameras = _head_counts(pen_id, period)
    if not tallied and not cameras.any():
        return None
    animal_ids = sorted(pk for pk in tallied if pk)
    nothing = np.zeros((len(heads), MEASURED + 1), np.float32), np.zeros(len(heads), np.uint32)
    hours, marks = zip(tallied.get(None, nothing), *(tallied[pk] for pk in animal_ids), strict=True)

    places = _places(members, period)
    nowhere = np.full(len(heads), NO_PEN)
    stays = np.array([place == pen_id for place in places.values() if pen_id], bool).reshape(-1, len(heads))
    rows = np.stack([np.full(len(heads), pen_id), *(places.get(pk, nowhere) for pk in animal_ids)])
    here, elsewhere = rows == pen_id, (rows != pen_id) & (rows != NO_PEN)
    here[PEN] = bool(pen_id)
    near = _near_due(members, period)
    due = {row: near[pk] for row, pk in enumerate(animal_ids, 1) if pk in near}
    figured = np.array(hours), np.array(marks)
    return Group(period, pen_id or None, animal_ids, *figured, here, elsewhere, stays, heads, cameras, due)


def _tallied(pen_id: int, members: QuerySet[Animal], period: Period) -> dict[int | None, tuple[Array, Marks]]:
    """By animal, with the pen under None."""
    days = range(period.span.start // QUARTERS, period.span.stop // QUARTERS + 1)
    tallies = Tally.objects.filter(day__gte=days.start, day__lt=days.stop)
    packed: dict[int | None, list[list[Any]]] = defaultdict(list)
    for whose in (Q(pen=pen_id), Q(animal__in=members.values("pk"))):
        for animal_id, *tally in tallies.filter(whose).values_list(
            "animal", "day", "quarters", "recognisers"
        ):
            packed[animal_id].append(tally)

    found: dict[int | None, tuple[Array, Marks]] = {}
    wanted, cells = period.quarters - days.start * QUARTERS, period.clock_hours
    for subject, its_days in packed.items():
        quarters = np.zeros((len(days), QUARTERS, figures.WIDTH), np.float32)
        marks = np.zeros((len(days), QUARTERS), np.uint32)
        for day, its_figures, its_marks in its_days:
            quarters[day - days.start] = figures.unpack(its_figures)
            marks[day - days.start] = recognisers.unpack(its_marks, quarters[day - days.start])
        hours = period.by_hour(columns_of(quarters.reshape(-1, figures.WIDTH)[wanted]))
        hourly = _one_recogniser(marks.ravel()[wanted], cells, 24 * len(period))
        found[subject] = hours.reshape(len(hourly), -1).astype(np.float32), hourly
    return found


def _one_recogniser(marks: Marks, cells: np.ndarray, hours: int) -> Marks:
    hourly = np.zeros(hours, np.uint32)
    np.maximum.at(hourly, cells, marks)
    hourly[cells[(marks != UNSEEN) & (marks != hourly[cells])]] = MIXED
    return hourly


def _places(members: QuerySet[Animal], period: Period) -> dict[int, np.ndarray]:
    """Each animal's pen in each hour."""
    places: dict[int, np.ndarray] = defaultdict(lambda: np.full(24 * len(period), NO_PEN))
    stays = stays_during(period).filter(animal__in=members.values("pk"), pen__isnull=False).order_by("at")
    for animal_id, pen_id, at, until in stays.values_list("animal", "pen", "at", "until"):
        places[animal_id][max(hour_of(period, at), 0) : until and hour_of(period, until)] = pen_id
    return dict(places)


def _head_counts(pen_id: int, period: Period) -> tuple[Array, Marks]:
    counts = HeadCount.objects.filter(pen=pen_id, at__gte=period.start, at__lt=period.end)
    # Both databases write UTC as "2026-03-01 14:2…". On SQLite, truncating would call Python for each row.
    by_ten_minutes = counts.annotate(tenth=Substr(Cast("at", CharField()), 1, 15)).values_list(
        "tenth", "camera"
    )
    watched: dict[tuple[int, int], list[tuple[float, int]]] = defaultdict(list)
    for tenth, camera_id, *counted in by_ten_minutes.annotate(Sum("observed"), Max("heads")):
        hour = hour_of(period, datetime.fromisoformat(f"{tenth}5").replace(tzinfo=UTC))
        watched[min(max(hour, 0), 24 * len(period) - 1), camera_id].append(tuple(counted))

    heads, cameras = np.full(24 * len(period), np.nan), np.zeros(24 * len(period), np.uint32)
    rezoned = {pk: hour_of(period, at) for pk, at in zoning.changed_at().items()} if watched else {}
    for (hour, camera_id), counted in sorted(watched.items()):
        if sum(seconds for seconds, _ in counted) >= HOUR / 4:
            heads[hour] = np.fmax(heads[hour], max(count for _, count in counted))
            view = b"%d %d;" % (camera_id, hour > rezoned.get(camera_id, -1))
            cameras[hour] = zlib.crc32(view, int(cameras[hour]))
    return heads, cameras


def _near_due(members: QuerySet[Animal], period: Period) -> dict[int, list[range]]:
    """A birth clears the due date, so for a replay the day of the birth stands in for it."""

    def hours(first: date, last: date) -> range:
        return range((first - period.first).days * 24, ((last - period.first).days + 1) * 24)

    near = defaultdict(list)
    for pk, due_on in members.filter(due_on__isnull=False).values_list("pk", "due_on"):
        assert due_on is not None
        near[pk].append(hours(due_on - BEFORE_DUE, due_on + SPREAD))
    births = Event.objects.filter(kind=Kind.BIRTH, date__gte=period.first, date__lt=period.last)
    for pk, born_on in births.filter(animal__in=members.values("pk")).values_list("animal", "date"):
        near[pk].append(hours(born_on - BEFORE_DUE, born_on))
    return near
