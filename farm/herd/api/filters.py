from datetime import date
from typing import Any

import django_filters as filters
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from farm.footage.filters import IdFilter, since, until
from farm.herd import numbers
from farm.herd.lookup import stays_on
from farm.herd.models import Animal, Event, Identifier, Move
from farm.herd.rules.fields import EARLIEST, LATEST
from farm.herd.search import AnimalFilter


def _spellings(text: str) -> set[str]:
    try:
        return {numbers.tidy(text), numbers.normalise("eid", text)}
    except ValidationError:
        return {numbers.tidy(text)}


class AnimalApiFilter(AnimalFilter):
    number = filters.CharFilter(method="wearing", help_text="The whole of a number that it has or had.")
    parent = IdFilter(method="young_of", help_text="The young of this dam or sire.")
    uuid = filters.UUIDFilter()

    def wearing(self, animals: QuerySet[Animal], _: str, text: str) -> QuerySet[Animal]:
        return animals.filter(pk__in=Identifier.objects.filter(number__in=_spellings(text)).values("animal"))


class IdentifierFilter(filters.FilterSet):
    animal = IdFilter("animal__pk")
    number = filters.CharFilter(method="spelled")

    class Meta:
        model = Identifier
        fields = ["kind"]

    def spelled(self, identifiers: QuerySet[Identifier], _: str, text: str) -> QuerySet[Identifier]:
        return identifiers.filter(number__in=_spellings(text))


class MoveFilter(filters.FilterSet):
    animal, pen = IdFilter("animal__pk"), IdFilter("pen__pk")
    since, until = since("at"), until("at")
    on = filters.DateFilter(method="covering", help_text="Stays that cover any part of this day.")

    class Meta:
        model = Move
        fields: list[str] = []

    def covering(self, moves: QuerySet[Move], _: str, day: date) -> QuerySet[Move]:
        zone: Any = timezone.get_current_timezone()
        return moves & stays_on(min(max(day, EARLIEST), LATEST), zone)


class EventFilter(filters.FilterSet):
    animal, course = IdFilter("animal__pk"), IdFilter("course__pk")
    due_by = filters.DateFilter(
        "pending_on", "lte", help_text="Doses, boosters and reminders that wait, and are due by this day."
    )

    class Meta:
        model = Event
        fields = {"kind": ["exact"], "date": ["gte", "lte"]}
