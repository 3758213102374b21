"""Which records a book lists for a period, in order, as keys that can be counted and sliced."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import In
from django.utils import timezone

from farm.herd.kinds import MOVEMENTS
from farm.herd.models import Animal, Event, Kind, Move, Status


@dataclass(frozen=True)
class Period:
    start: date
    end: date
    species: str = ""

    @property
    def of_species(self) -> Q:
        """Not a join, which would read an animal for each record."""
        return Q(animal__in=Animal.objects.filter(species=self.species)) if self.species else Q()


class EventKeys:
    """Counts the events of each day first, so that a page sorts only its own days."""

    def __init__(self, kinds: Sequence[str], period: Period) -> None:
        self._events = Event.objects.filter(period.of_species, kind__in=kinds)
        within = self._events.filter(date__range=(period.start, period.end))
        self._on_day: Counter[date] = Counter()
        for _, day, count in within.values_list("kind", "date").annotate(Count("pk")):
            self._on_day[day] += count

    def __len__(self) -> int:
        return self._on_day.total()

    def __getitem__(self, wanted: slice) -> list[int]:
        days, before, seen = [], 0, 0
        for day, count in sorted(self._on_day.items()):
            if seen + count <= wanted.start:
                before += count
            elif seen < wanted.stop:
                days.append(day)
            seen += count
        keys = self._events.filter(date__in=days).order_by("date", "pk").values_list("pk", flat=True)
        return list(keys[wanted.start - before : wanted.stop - before])


type Keys = "EventKeys | QuerySet[Any, int]"


def animals_kept(period: Period) -> Keys:
    previous = Event.objects.filter(
        Q(date__lt=OuterRef("date")) | Q(date=OuterRef("date"), pk__lt=OuterRef("pk")),
        animal=OuterRef("animal"),
        kind__in=MOVEMENTS,
    ).order_by("-date", "-pk")
    sold_before = Case(When(kind=Kind.SALE, date__lt=period.start, then=True), default=False)
    # Those that first came after the period, or were away from before it until after it.
    was_away = Coalesce(Subquery(previous.values(away=sold_before)[:1]), True)
    away = Event.objects.filter(was_away, kind=Kind.ARRIVAL, date__gt=period.end).values("animal")
    kept = Animal.objects.filter(
        Q(status=Status.ACTIVE) | Q(left_on__gte=period.start),
        ~Q(birth_date__gt=period.end),  # as an OR, SQLite would read each row through the index of births
        Q(species=period.species) if period.species else Q(),
    )
    return kept.exclude(pk__in=away).order_by("sort_key", "pk").values_list("pk", flat=True)


def moves(period: Period) -> Keys:
    zone = timezone.get_current_timezone()
    times = (datetime.combine(period.start, time.min, zone), datetime.combine(period.end, time.max, zone))
    within = Move.objects.filter(at__range=times)
    if period.species:
        # The sum keeps SQLite on the index by time, which holds all it needs, and off that by animal.
        within = within.filter(
            In(F("animal") + 0, Animal.objects.filter(species=period.species).values("pk").query)
        )
    return within.order_by("at", "pk").values_list("pk", flat=True)
