"""The printable books. Each is a list of record keys in order, and a way to turn some of them into rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial

from django.utils import timezone

from farm.herd.bulk import by_animal
from farm.herd.display import describe, periods
from farm.herd.kinds import MEDICINES, MOVEMENTS
from farm.herd.models import Animal, Event, Identifier, Kind, Move
from farm.herd.rules.medicine import sold_under_withdrawal
from farm.herd.wording import day

Row = list[str]


@dataclass(frozen=True)
class Report:
    title: str
    about: str
    columns: tuple[str, ...]
    select: Callable[[periods.Period], periods.Keys]
    rows: Callable[[list[int]], Iterator[Row]]


def _day(when: date | None) -> str:
    return day(when) if when else ""


def _joined(*parts: str | None) -> str:
    return ", ".join(filter(None, parts))


class _Numbers:
    """The numbers of a page's animals, as they stood on a given day."""

    def __init__(self, animal_ids: list[int]) -> None:
        rows = Identifier.objects.filter(animal__in=set(animal_ids)).order_by("-kind", "pk")
        self._of = by_animal(rows.only("animal", "number", "start", "end"))

    def on(self, animal: Animal, when: date) -> str:
        worn = [i.number for i in self._of[animal.pk] if (i.start or when) <= when <= (i.end or when)]
        return _joined(*worn, animal.name) or str(animal)

    def ever(self, animal: Animal) -> str:
        every = [f"{i.number} (to {day(i.end)})" if i.end else i.number for i in self._of[animal.pk]]
        return _joined(*every, animal.name) or str(animal)


def _register_rows(ids: list[int]) -> Iterator[Row]:
    of_parents = [f"{role}__{name}" for role in ("dam", "sire") for name in ("number", "name", "deleted_in")]
    shown = ("number", "name", "species", "breed", "sex", "birth_date", *of_parents)
    animals = Animal.objects.select_related("dam", "sire").only(*shown).in_bulk(ids)
    numbers = _Numbers(ids)
    movements = by_animal(Event.objects.filter(animal__in=ids, kind__in=MOVEMENTS).order_by("date", "pk"))
    for animal in (animals[pk] for pk in ids):
        came = [_joined(day(e.date), e.party) for e in movements[animal.pk] if e.kind == Kind.ARRIVAL]
        went = [
            _joined(f"{'Sold' if e.kind == Kind.SALE else 'Died'} {day(e.date)}", e.party)
            for e in movements[animal.pk]
            if e.kind != Kind.ARRIVAL
        ]
        yield [
            numbers.ever(animal),
            _joined(animal.species.capitalize(), animal.breed),
            animal.sex.capitalize(),
            _day(animal.birth_date),
            *(str(one) if one and not one.deleted_in_id else "" for one in (animal.dam, animal.sire)),
            "; ".join(came),
            "; ".join(went),
        ]


def _with_numbers(ids: list[int]) -> Iterator[tuple[Event, str]]:
    events = Event.objects.select_related("animal").prefetch_related("course", "created_in").in_bulk(ids)
    numbers = _Numbers([event.animal_id for event in events.values()])
    return ((events[pk], numbers.on(events[pk].animal, events[pk].date)) for pk in ids)


def _movement_rows(ids: list[int]) -> Iterator[Row]:
    for event, animal in _with_numbers(ids):
        warning = ""
        if event.overridden_by:
            warning = f"Under withdrawal, allowed by {event.overridden_by}: {event.override_reason}"
        elif (
            event.kind == Kind.SALE
            and event.date == event.animal.left_on
            and sold_under_withdrawal(event.animal)
        ):
            warning = "Under a withdrawal recorded after the sale"
        yield [
            day(event.date),
            event.kind.capitalize(),
            animal,
            event.animal.species.capitalize(),
            event.party,
            event.document,
            _joined(event.name, warning, event.notes),
        ]


def _medicine_rows(ids: list[int]) -> Iterator[Row]:
    for event, animal in _with_numbers(ids):
        course = event.course or event
        last_dose = _day(course.last_dose_on) + (" (planned)" if course.doses_left else "")
        yield [
            day(event.date),
            animal,
            course.name + (" (repeat dose)" if event.course else ""),
            event.batch,
            _joined(describe.dose(event), course.route),
            course.reason,
            event.party or f"Recorded by {event.created_in.author_name}",
            last_dose,
            _day(course.meat_until) or "None",
            _day(course.milk_until) or ("Not stated" if course.milk_days is None else "None"),
        ]


def _move_rows(ids: list[int]) -> Iterator[Row]:
    moves = Move.objects.select_related("animal").prefetch_related("pen").in_bulk(ids)
    animals = [move.animal_id for move in moves.values()]
    numbers = _Numbers(animals)
    stays = Move.objects.filter(animal__in=animals, until__in={move.at for move in moves.values()})
    came_from = {
        (animal, until): pen for animal, until, pen in stays.values_list("animal", "until", "pen__name")
    }
    for move in (moves[pk] for pk in ids):
        at = timezone.localtime(move.at)
        yield [
            f"{day(at)}, {at:%H:%M}",
            numbers.on(move.animal, at.date()),
            came_from.get((move.animal_id, move.at)) or "",
            str(move.pen or ""),
            move.notes,
        ]


REPORTS = {
    "register": Report(
        "Herd register",
        "Every animal kept at some time in the period, except those that left on an unknown day.",
        ("Numbers and name", "Species and breed", "Sex", "Born", "Dam", "Sire", "Arrived", "Left"),
        periods.animals_kept,
        _register_rows,
    ),
    "movements": Report(
        "Movement record",
        "Arrivals, sales and deaths, with the numbers that each animal had on the day.",
        ("Date", "Movement", "Animal", "Species", "From or to", "Document", "Remarks"),
        partial(periods.EventKeys, MOVEMENTS),
        _movement_rows,
    ),
    "medicines": Report(
        "Medicine book",
        "Every treatment, vaccination and repeat dose. A withdrawal includes the last day shown.",
        (
            *("Date", "Animal", "Medicine", "Batch", "Dose", "Reason", "Given by", "Last dose"),
            *("Meat withdrawal to", "Milk withdrawal to"),
        ),
        partial(periods.EventKeys, (*MEDICINES, Kind.DOSE)),
        _medicine_rows,
    ),
    "pen-moves": Report(
        "Pen moves",
        "Moves within the farm, for tracing which animals were together.",
        ("Time", "Animal", "From", "To", "Notes"),
        periods.moves,
        _move_rows,
    ),
}
