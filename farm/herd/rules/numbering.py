"""What an animal is listed as, and the rule that a number is on one animal at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from farm.herd import tails
from farm.herd.bulk import Updates, rows_in
from farm.herd.changes import Problem
from farm.herd.models import Animal, Change, Identifier, Status
from farm.herd.wording import day

_PREFERENCE = ["visual", "official", "tattoo", "eid"]


def compact(number: str) -> str:
    return "".join(filter(str.isalnum, number))


def spellings(number: str) -> dict[str, str]:
    """An identifier's derived fields."""
    return {"compact": (plain := compact(number)), "backwards": tails.backwards(plain)}


def natural_key(text: str) -> str:
    """Sorts 9 before 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(15), text.casefold())[:200]


def listing(animal: Animal, identifiers: list[Identifier]) -> dict[str, str]:
    worn = [identifier for identifier in identifiers if identifier.end is None]
    main = min(worn, key=lambda identifier: _PREFERENCE.index(identifier.kind), default=None)
    number = main.number if main else ""
    return {
        "number": number,
        "sort_key": natural_key(number or animal.name or "~"),
        "search_name": animal.name.casefold()[:200],
    }


@dataclass(order=True)
class _Use:
    last: date
    first: date
    pk: int


def check(numbers: set[str], change: Change) -> Iterator[Problem]:
    """Also dates a reused number from the day it came free, when the change gave it no start."""
    seen: dict[tuple[str, str], list[int]] = defaultdict(list)
    for pk, kind, number in rows_in(
        Identifier.objects.values_list("pk", "kind", "number"), "number", numbers
    ):
        seen[kind, number].append(pk)
    repeated = [pks for pks in seen.values() if len(pks) > 1]
    wanted = (pk for pks in repeated for pk in pks)
    loaded = {row.pk: row for row in rows_in(Identifier.objects.select_related("animal"), "pk", wanted)}
    updates = Updates()
    for pks in repeated:
        uses = sorted(use for pk in pks if (use := _use(loaded[pk])))
        for before, after in zip(uses, uses[1:], strict=False):
            earlier, later = loaded[before.pk], loaded[after.pk]
            if after.first >= before.last:
                continue
            if later.start is None and later.created_in_id == change.pk and before.last < after.last:
                updates.assign(later, start=before.last)
            else:
                yield _clash(*sorted((earlier, later), key=lambda row: (row.updated_at, row.pk)))
    updates.write()


def _use(identifier: Identifier) -> _Use | None:
    animal = identifier.animal
    if animal.status != Status.ACTIVE and animal.left_on is None:
        return None
    first = max(identifier.start or date.min, animal.birth_date or date.min)
    last = min(identifier.end or date.max, animal.left_on or date.max)
    return _Use(last, first, identifier.pk) if first < last else None


def _clash(held: Identifier, wanted: Identifier) -> Problem:
    if held.animal_id == wanted.animal_id:
        return Problem(wanted, "number", f"This animal already has {held}.", "taken")
    holder = held.animal if str(held.animal) != held.number else "another animal"
    if last := min(filter(None, (held.end, held.animal.left_on)), default=None):
        message = f"{held} was on {holder} until {day(last)}, and cannot be on two animals at once."
    else:
        message = f"{held} is on {holder}. It is free once it is taken off or that animal has left."
    return Problem(wanted, "number", message, "taken")
