"""Which animals a number fits on a day. Nothing here forgives a wrong or missing character."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime

from farm.accounts.models import Farm
from farm.herd.lookup import identifiers_valid
from farm.herd.models import Identifier
from farm.herd.numbers import tidy
from farm.herd.rules.numbering import compact
from farm.herd.tails import may_be, may_end_in

SHORTEST_TAIL = 4  # fewer digits are as likely part of some other number as the end of this one
_NUMBERS_A_QUERY = 200


def spelling(number: str) -> str:
    """The reader reports no spaces or punctuation."""
    return compact(tidy(number))


def tails(number: str) -> list[str]:
    """What the large figures of an official tag may be."""
    return [number[start:] for start in range(1, len(number) - SHORTEST_TAIL + 1)]


class Register:
    """The herd's identifiers as they stood on the days of some moments."""

    def __init__(self, wanted: Iterable[tuple[str, datetime]]) -> None:
        self._fits: dict[tuple[str, date], set[int]] = defaultdict(set)
        days = defaultdict(set)
        if asked := [(number, moment) for number, moment in wanted if number]:
            self._zone = Farm.current().zone
        for number, moment in asked:
            days[self._day(moment)].add(spelling(number))
        for day, numbers in days.items():
            listed = list(numbers)
            for start in range(0, len(listed), _NUMBERS_A_QUERY):
                self._look_up(listed[start : start + _NUMBERS_A_QUERY], day)

    def fits(self, number: str, moment: datetime) -> set[int]:
        """The animals that had the number, or an official number that ends with it."""
        return self._fits[spelling(number), self._day(moment)] if number else set()

    def _day(self, moment: datetime) -> date:
        return moment.astimezone(self._zone).date()

    def _look_up(self, numbers: list[str], day: date) -> None:
        ending = may_end_in(number for number in numbers if len(number) >= SHORTEST_TAIL)
        found = identifiers_valid(day).filter(may_be(numbers) | ending)
        for whole, kind, animal_id in found.values_list("compact", "kind", "animal"):
            for number in (whole, *(tails(whole) if kind == Identifier.Kind.OFFICIAL else ())):
                self._fits[number, day].add(animal_id)


def fits(number: str, moment: datetime) -> set[int]:
    return Register([(number, moment)]).fits(number, moment)
