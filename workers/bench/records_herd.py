"""A simulated herd, in the same 50 pens however large it is. One animal in ten has been sold."""

from datetime import datetime
from functools import partial
from typing import Any

from farm.herd.models import Animal, Change, Event, Identifier, Move, Pen, Revision
from workers.bench.records_sql import days_before, fill, one_of, seconds_before

PENS, PENNED_TOGETHER = 50, 100
_GENERATIONS, _MILKINGS = 5, 2 * 6 * 365
_SOLD, _MALE, _SOLD_DAYS_AGO = "n % 10 = 7", "n % 10 = 3", 30
_PEN = f"(n - 1) / {PENNED_TOGETHER} % {PENS} + 1"
_TREATED_DAYS_AGO = f"n * 7 % 251 + iif({_SOLD}, 60, 0)"
_MATED_DAYS_AGO, _GESTATION_DAYS, _MEAT_DAYS = "100 + n % 199", 147, 28
# Change 1 imported the whole herd. Each later one is about ten animals.
_IMPORTED, _ENTERED = {"created_in_id": 1}, {"created_in_id": "(n - 1) / 10 + 2"}


def simulate(animals: int, now: datetime) -> None:
    changes = animals // 10 + 1
    at = seconds_before(now, f"600 * ({changes} - n)")
    fill(Change, changes, at=at, author_name="'manager'", source="'simulation'", summary="'Simulated'")
    fill(Pen, PENS, **_IMPORTED, name="'Pen ' || n")
    _animals(animals, now)
    _moves(animals, now)
    _events(animals, now)
    edited = {"record_type": "'animal'", "record_id": "n * 10 - 9", "animal_id": "n * 10 - 9"}
    fill(
        Revision,
        changes - 1,
        **edited,
        change_id="n + 1",
        action="'edited'",
        fields="""'{"name":["A",""]}'""",
    )


def _animals(count: int, now: datetime) -> None:
    ago, generation = partial(days_before, now), count // _GENERATIONS
    number, eid, elder = "printf('%06d', n)", "printf('999%012d', n + 7000000)", f"(n - {generation} - 1)"
    named = "iif(n % 5, '', '{} ' || (n * 7919 % 9973))".format
    in_lamb = f"NOT ({_SOLD} OR {_MALE}) AND {_MATED_DAYS_AGO} < {_GESTATION_DAYS + 5}"
    fill(
        Animal,
        count,
        **_IMPORTED,
        uuid="printf('%032x', n)",
        name=named("Daisy"),
        search_name=named("daisy"),
        number=number,
        sort_key="printf('%015d', n)",
        species="'sheep'",
        breed=one_of("n", "Texel", "Suffolk", "Lleyn"),
        sex=f"iif({_MALE}, 'male', 'female')",
        birth_date=ago(f"2900 - 500 * ((n - 1) / {generation}) + n % 89"),
        dam_id=f"iif(n > {generation}, {elder} / 10 * 10 + 1, NULL)",
        sire_id=f"iif(n > {generation}, {elder} / 200 * 200 + 3, NULL)",
        status=f"iif({_SOLD}, 'sold', 'active')",
        left_on=f"iif({_SOLD}, {ago(_SOLD_DAYS_AGO)}, NULL)",
        pen_id=f"iif({_SOLD}, NULL, {_PEN})",
        weight_kg="40 + n * 31 % 397 / 10.0",
        weighed_on=ago("35 + n % 7"),
        daily_gain_kg="n * 17 % 293 / 1000.0",
        due_on=f"iif({in_lamb}, {ago(f'{_MATED_DAYS_AGO} - {_GESTATION_DAYS}')}, NULL)",
        meat_until=ago(f"{_TREATED_DAYS_AGO} - {_MEAT_DAYS}"),
    )
    fill(Identifier, count, **_IMPORTED, animal_id="n", **_spelled(number, 6))
    fill(Identifier, count, count + 1, **_IMPORTED, animal_id="n", kind="'eid'", **_spelled(eid, 15))


def _spelled(number: str, length: int) -> dict[str, Any]:
    backwards = " || ".join(f"substr({number}, {at}, 1)" for at in range(length, 0, -1))
    return {"number": number, "compact": number, "backwards": backwards}


def _moves(count: int, now: datetime) -> None:
    earlier, later = (seconds_before(now, f"86400 * ({days})") for days in ("300 + n % 23", "40 + n % 149"))
    left = f"iif({_SOLD}, {seconds_before(now, 86400 * _SOLD_DAYS_AGO)}, NULL)"
    fill(Move, count, **_ENTERED, animal_id="n", pen_id=f"({_PEN}) % {PENS} + 1", at=earlier, until=later)
    fill(Move, count, count + 1, **_ENTERED, animal_id="n", pen_id=_PEN, at=later, until=left)


def _events(count: int, now: datetime) -> None:
    """Ten for each animal, nearly all in the year that the books show."""
    ago = partial(days_before, now)
    booster, next_dose = ago("n % 293 - 305"), ago(f"{_TREATED_DAYS_AGO} - 2")
    in_course = f"{_TREATED_DAYS_AGO} < 4"
    treatment = {
        "name": one_of("n", "Oxytetracycline", "Ivermectin", "Meloxicam"),
        "doses": f"iif({in_course}, 3, NULL)",
        "doses_given": 1,
        "interval_days": f"iif({in_course}, 2, NULL)",
        "pending_on": f"iif({in_course}, {next_dose}, NULL)",
        "last_dose_on": ago(_TREATED_DAYS_AGO),
        "meat_days": _MEAT_DAYS,
        "meat_until": ago(f"{_TREATED_DAYS_AGO} - {_MEAT_DAYS}"),
    }
    vaccination = {"name": "'Clostridial'", "due_on": booster, "pending_on": f"iif({_SOLD}, NULL, {booster})"}
    turns: list[tuple[str, object, dict]] = [
        ("'vaccination'", "60 + n % 293", vaccination | {"meat_days": 0, "doses_given": 1}),
        ("'arrival'", "360 + n % 101", {"party": "'Hill Farm'"}),
        ("'treatment'", _TREATED_DAYS_AGO, treatment),
        (f"iif({_MALE}, 'note', 'mating')", _MATED_DAYS_AGO, {"notes": "'Simulated'"}),
        *(("'weight'", f"{days} + n % 7", {"value": "40 + n % 9"}) for days in (275, 215, 155, 95)),
        ("'weight'", "35 + n % 7", {"value": "40 + n * 31 % 397 / 10.0"}),
        (f"iif({_SOLD}, 'sale', 'condition')", _SOLD_DAYS_AGO, {"value": f"iif({_SOLD}, NULL, 3)"}),
    ]
    for turn, (kind, days, rest) in enumerate(turns):
        fill(Event, count, turn * count + 1, **_ENTERED, **rest, animal_id="n", kind=kind, date=ago(days))
    # The longest timeline that a farm has: an animal milked twice a day for six years.
    milked = {"animal_id": 1, "kind": "'milk'", "date": ago("n / 2"), "value": "n % 9 / 4.0"}
    fill(Event, _MILKINGS, len(turns) * count + 1, created_in_id=2, **milked)
