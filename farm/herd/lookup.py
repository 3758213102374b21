"""Who wore a number on a day, where an animal was at a moment, and what changed it."""

from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Count, IntegerField, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from farm.herd.models import Animal, Event, Identifier, Move, Pen, Status


def identifiers_valid(on: date) -> QuerySet[Identifier]:
    """On the day a number passes from one animal to another, it is valid for both."""
    return Identifier.objects.filter(
        Q(start=None) | Q(start__lte=on),
        Q(end=None) | Q(end__gte=on),
        Q(animal__birth_date=None) | Q(animal__birth_date__lte=on),
        Q(animal__status=Status.ACTIVE) | Q(animal__left_on__gte=on),
    )


def pens_with_head_counts() -> QuerySet[Any]:
    heads = Animal.objects.filter(pen=OuterRef("pk")).values("pen").annotate(count=Count("*")).values("count")
    return Pen.objects.annotate(head_count=Coalesce(Subquery(heads, IntegerField()), 0))


def stays_on(day: date, zone: ZoneInfo) -> QuerySet[Move]:
    """The stays that cover any part of the day."""
    start, end = (datetime.combine(day, moment, zone) for moment in (time.min, time.max))
    return Move.objects.filter(Q(until=None) | Q(until__gt=start), at__lte=end)


def touching(animal: Animal) -> Q:
    """Picks out the changes that wrote any of the animal's records."""
    found = Q(pk=animal.created_in_id) | Q(pk__in=animal.revisions.values("change"))
    for model in (Identifier, Move, Event):
        found |= Q(pk__in=model.with_deleted.filter(animal=animal).values("created_in"))
    return found


def pen_at(animal: Animal, when: datetime) -> Pen | None:
    stays = Move.objects.filter(Q(until=None) | Q(until__gt=when), animal=animal, at__lte=when)
    stay = stays.select_related("pen").first()
    return stay.pen if stay else None
