"""The herd list's query string, read once for the page, its bulk actions, exports and the API."""

import re
from datetime import date, timedelta
from typing import Any
from urllib.parse import urlencode

import django_filters as filters
from django.core.exceptions import ValidationError
from django.db.models import Case, F, Q, QuerySet, When
from django.db.models.lookups import GreaterThanOrEqual
from django.http import QueryDict

from farm.accounts.models import Farm
from farm.herd import numbers, tails
from farm.herd.models import Animal, Identifier, Pen, Sex, Species, Status
from farm.herd.models.animals import WITHHELD_UNTIL
from farm.herd.rules.numbering import compact, natural_key

SORTS = {
    "number": "sort_key",
    "name": "search_name",
    "sex": "sex",
    "born": "birth_date",
    "pen": "pen__name",
    "weight": "weight_kg",
    "gain": "daily_gain_kg",
    "due": "due_on",
}
ORDERS = [
    (sign + name, name.capitalize() + words)
    for name in SORTS
    for sign, words in (("", ", rising"), ("-", ", falling"))
]
FLAGS = [
    ("withdrawal", "Under withdrawal"),
    ("milk_withdrawal", "Under milk withdrawal"),
    ("clear", "Clear of withdrawal"),
    ("due", "Due to give birth"),
    ("no_pen", "In no pen"),
    ("untagged", "Without a number"),
]


class IdsFilter(filters.BaseInFilter, filters.NumberFilter):
    pass


class AnimalFilter(filters.FilterSet):
    q = filters.CharFilter(method="search", label="Name, or the end of any number", max_length=100)
    status = filters.ChoiceFilter(
        choices=[*Status.choices, ("all", "All")], method="with_status", empty_label=None
    )
    pen = filters.ModelChoiceFilter(queryset=Pen.objects.all(), empty_label="Any")
    species = filters.ChoiceFilter(choices=Species.choices, empty_label="Any")
    sex = filters.ChoiceFilter(choices=Sex.choices, empty_label="Any")
    breed = filters.CharFilter(lookup_expr="icontains", label="Breed")
    born_from = filters.DateFilter("birth_date", "gte", label="Born from")
    born_to = filters.DateFilter("birth_date", "lte", label="Born up to")
    flag = filters.ChoiceFilter(choices=FLAGS, method="flagged", label="Only", empty_label="Any")
    parent = filters.NumberFilter(method="young_of", decimal_places=0, max_digits=15)
    meat_until = filters.DateFilter(label="Meat withdrawal to")
    milk_until = filters.DateFilter(label="Milk withdrawal to")
    ids = IdsFilter("pk", decimal_places=0, max_digits=15)
    sort = filters.ChoiceFilter(choices=ORDERS, method="sorted_by", label="Sort by", empty_label="Number")

    def search(self, animals: QuerySet[Animal], _: str, text: str) -> QuerySet[Animal]:
        found = matching(animals, text)
        exact_first = Case(
            When(number=numbers.tidy(text), then=0), When(sort_key=natural_key(text), then=1), default=2
        )
        return found.order_by(exact_first, "sort_key", "pk")

    def with_status(self, animals: QuerySet[Animal], _: str, status: str) -> QuerySet[Animal]:
        if status not in ("all", Status.ACTIVE):
            animals = animals.exclude(status=Status.ACTIVE)  # the condition of their index, word for word
        return animals if status == "all" else animals.filter(status=status)

    def young_of(self, animals: QuerySet[Animal], _: str, parent: Any) -> QuerySet[Animal]:
        return animals.filter(Q(dam__pk=int(parent)) | Q(sire__pk=int(parent)))

    def flagged(self, animals: QuerySet[Animal], _: str, flag: str) -> QuerySet[Animal]:
        today = Farm.current().today()
        conditions = {
            "withdrawal": under_withdrawal(today),
            "milk_withdrawal": Q(milk_until__gte=today),
            "clear": ~Q(meat_until__gte=today) & ~Q(milk_until__gte=today),
            "due": Q(due_on__isnull=False),
            "no_pen": Q(pen=None),
            "untagged": Q(number=""),
        }
        return animals.filter(conditions[flag])

    def sorted_by(self, animals: QuerySet[Animal], _: str, sort: str) -> QuerySet[Animal]:
        column = F(SORTS[sort.removeprefix("-")])
        order = column.desc(nulls_last=True) if sort.startswith("-") else column.asc(nulls_last=True)
        return animals.order_by(order, "sort_key", "pk")


def matching(animals: QuerySet[Animal], text: str) -> QuerySet[Animal]:
    """Animals with the text in their name, or at the end of a number they have or had."""
    if key := key_in(text):
        return animals.filter(pk=key)
    if not (name := " ".join(text.casefold().split())):
        return animals
    # The bound keeps to the part of the index that holds names.
    named = Animal.with_deleted.filter(search_name__gt="", search_name__contains=name).values("pk")
    numbered = (
        Identifier.objects.filter(tails.may_end_in([ending]), compact__endswith=ending).values("animal")
        for ending in endings(text)
    )
    return animals.filter(pk__in=named.union(*numbered, all=True))


def endings(text: str) -> tuple[str, ...]:
    """What a number that fits the text ends in. An EID can be typed, or scanned, in any spelling."""
    try:
        eid = numbers.normalise("eid", text)
    except ValidationError:
        eid = ""
    return tuple({eid, compact(numbers.tidy(text))} - {""})


def key_in(text: str) -> int | None:
    """An animal with no number is called by its key: "Untagged #14", or "#14"."""
    named = re.fullmatch(r"(?:untagged )?#(\d{1,15})", text, re.IGNORECASE)
    return int(named[1]) if named else None


def under_withdrawal(on: date) -> Q:
    """Do not negate it: for an animal never treated it is null, not false."""
    return Q(GreaterThanOrEqual(WITHHELD_UNTIL, on))


def due_soon(today: date) -> Q:
    """Within two weeks, or overdue. A mating that came to nothing drops out in the end."""
    return Q(due_on__range=(today - timedelta(days=45), today + timedelta(days=14)))


def animal_filter(query: QueryDict) -> AnimalFilter:
    """Lists animals on the farm unless a status is given. Animals ticked by id replace every filter."""
    query = query.copy()
    if ids := ",".join(filter(None, query.getlist("ids"))):
        query = QueryDict(urlencode({"ids": ids, "status": "all", "sort": query.get("sort", "")}))
    elif not query.get("status"):
        query["status"] = Status.ACTIVE
    return AnimalFilter(query, Animal.objects.order_by("sort_key", "pk"))


def filter_animals(query: QueryDict) -> QuerySet[Animal]:
    """A query that cannot be read matches nothing: a bulk action must never widen to the whole herd."""
    chosen = animal_filter(query)
    animals: QuerySet[Animal] = chosen.qs if chosen.is_valid() else Animal.objects.none()
    return animals
