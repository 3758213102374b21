"""An animal's or a pen's history over a period, read from the tallies for pages, CSV and the API."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from math import ceil

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum

from farm.herd.bulk import rows_in
from farm.herd.models import Animal, Move, Pen
from farm.observations.history import baselines, figures
from farm.observations.history.figures import QUARTER, QUARTERS, STATES, Array
from farm.observations.history.models import Tally
from farm.observations.history.period import Period, moment_of

Subject = Animal | Pen


def kind_of(subject: Subject) -> str:
    return "animal" if isinstance(subject, Animal) else "pen"


def stays_during(period: Period) -> QuerySet[Move]:
    return Move.objects.filter(Q(until=None) | Q(until__gt=period.start), at__lt=period.end)


def _utc_days(quarters: range) -> range:
    return range(quarters.start // QUARTERS, ceil(quarters.stop / QUARTERS))


def _copy(packed: bytes | memoryview, day: int, wanted: range, into: Array, origin: int) -> None:
    """Put the wanted quarter hours of a tally into an array that starts at quarter hour `origin`."""
    start, stop = max(wanted.start, day * QUARTERS), min(wanted.stop, (day + 1) * QUARTERS)
    part = figures.unpack(packed)[start - day * QUARTERS : stop - day * QUARTERS]
    into[start - origin : stop - origin] = part


def by_quarter(subject: Subject, period: Period) -> Array:
    span, days = period.span, _utc_days(period.span)
    found = np.zeros((len(span), figures.WIDTH), np.float32)
    tallies = Tally.objects.filter(**{kind_of(subject): subject}, day__gte=days.start, day__lt=days.stop)
    for day, packed in tallies.values_list("day", "quarters"):
        _copy(packed, day, span, found, span.start)
    return found[period.quarters - span.start]


def last_seen(subject: Subject) -> datetime | None:
    tallies = Tally.objects.filter(**{kind_of(subject): subject}).order_by("-day")
    for day, packed in tallies.values_list("day", "quarters")[:1]:
        return moment_of(day * QUARTERS + int(np.flatnonzero(figures.unpack(packed).any(1))[-1]))
    return None


def _pens_by_quarter(animal: Animal, period: Period) -> Array:
    """At each quarter hour, the figures of the pen that the animal's moves put it in."""
    span = period.span
    wanted = defaultdict(list)
    stays = stays_during(period).filter(animal=animal, pen__isnull=False)
    for pen_id, at, until in stays.values_list("pen", "at", "until"):
        stop = min(round(until.timestamp() / QUARTER), span.stop) if until else span.stop
        stay = range(max(round(at.timestamp() / QUARTER), span.start), stop)
        for day in _utc_days(stay) if stay else ():
            wanted[pen_id, day].append(stay)
    days_in = defaultdict(list)
    for pen_id, day in wanted:
        days_in[pen_id].append(day)
    any_stay = Q(pk__in=[])
    for pen_id, days in days_in.items():
        any_stay |= Q(pen=pen_id, day__in=days)
    found = np.zeros((len(span), figures.WIDTH), np.float32)
    for pen_id, day, packed in Tally.objects.filter(any_stay).values_list("pen", "day", "quarters"):
        for stay in wanted[pen_id, day]:
            _copy(packed, day, stay, found, span.start)
    return found[period.quarters - span.start]


@dataclass(frozen=True)
class Compared:
    """Figures beside their baselines. A baseline that cannot be had is all zero."""

    seen: Array
    own: Array
    pen: Array


class History:
    def __init__(self, subject: Subject, period: Period) -> None:
        self.subject, self.period = subject, period
        longer = period.with_days_before(baselines.DAYS)
        self._with_lead_in = longer.by_hour(by_quarter(subject, longer))
        self.hours = self._with_lead_in[baselines.DAYS :]  # days × 24 × figures

    @cached_property
    def _usual(self) -> Array:
        return baselines.usual(self._with_lead_in)

    @cached_property
    def _pen(self) -> Array:
        if isinstance(self.subject, Pen):
            return np.zeros_like(self.hours)
        return self.period.by_hour(_pens_by_quarter(self.subject, self.period))

    @cached_property
    def days(self) -> Compared:
        own, pen = (baselines.expected(self.hours, other) for other in (self._usual, self._pen))
        return Compared(self.hours.sum(1), own, pen)

    @cached_property
    def whole(self) -> Compared:
        """Its own baseline is the days before the period, which a change within it cannot shift."""
        by_clock, in_a_row = self.hours.sum(0)[None], (1, -1, figures.WIDTH)
        own = baselines.expected(by_clock, self._usual[:1])
        pen = baselines.expected(self.hours.reshape(in_a_row), self._pen.reshape(in_a_row))
        return Compared(by_clock[0].sum(0), own[0], pen[0])


def seconds_of(animal_ids: Collection[int], period: Period) -> dict[int, Array]:
    """Each animal's seconds in each state. Only the UTC days at the two ends have to be unpacked."""
    span, days = period.span, _utc_days(period.span)
    found: dict[int, Array] = {pk: np.zeros(len(STATES)) for pk in animal_ids}
    inner = Tally.objects.filter(day__gt=days.start, day__lt=days.stop - 1).values_list("animal")
    sums: Iterable[tuple] = rows_in(inner.annotate(*[Sum(state) for state in STATES]), "animal", animal_ids)
    for pk, *seconds in sums:
        found[pk] += seconds
    ends = Tally.objects.filter(day__in=[days.start, days.stop - 1]).values_list("animal", "day", "quarters")
    for pk, day, packed in rows_in(ends, "animal", animal_ids):
        inside = slice(max(span.start - day * QUARTERS, 0), span.stop - day * QUARTERS)
        found[pk] += figures.unpack(packed)[inside, figures.SECONDS].sum(0)
    return found


def members(pen: Pen, period: Period) -> QuerySet[Animal]:
    """The animals that stayed in the pen during the period."""
    stayed = Animal.objects.filter(pk__in=stays_during(period).filter(pen=pen).values("animal"))
    return stayed.only("number", "name").order_by("sort_key", "pk")


def recognised(animals: QuerySet[Animal], period: Period) -> dict[Animal, Array]:
    """Those that were seen in the period, wherever it was, each with its seconds."""
    ever_seen = list(animals.filter(Exists(Tally.objects.filter(animal=OuterRef("pk")))))
    seconds = seconds_of([animal.pk for animal in ever_seen], period)
    return {animal: seconds[animal.pk] for animal in ever_seen if seconds[animal.pk].any()}
