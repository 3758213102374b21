"""The one way to create and edit herd records, for pages, the API and imports alike.

with changing(user, "Added 00016") as change:
    ewe = Animal(species="sheep")
    save(change, [ewe, Identifier(animal=ewe, number="00016"), Move(animal=ewe, pen=pen)])
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from django.db import transaction
from django.db.models.fields.files import FieldFile

from farm.accounts.models import Farm
from farm.herd import numbers
from farm.herd.bulk import Updates, insert, rows_in
from farm.herd.changes import Problem, Refused, kind_of, require_rights
from farm.herd.models import Animal, Change, Event, Identifier, Move, Pen, Record, Revision, Status
from farm.herd.rules import fields, numbering
from farm.herd.settling import Settlement, owner_id

# In the order they can refer to each other.
MODELS: tuple[type[Record], ...] = (Pen, Animal, Identifier, Move, Event)
_DERIVED = [f.attname for f in Animal._meta.concrete_fields if not f.editable or f.name == "status"]
_FIXED = {Identifier: {"animal_id"}, Move: {"animal_id"}, Event: {"animal_id", "kind"}}

Difference = dict[str, list[Any]]


def save(change: Change, records: Iterable[Record], *, also_settle: Sequence[Record] = ()) -> list[Record]:
    """Write new and modified records, which may refer to each other, and return those that changed.

    Raises Refused with every problem found, or PermissionDenied, having written nothing.
    """
    given = list({id(record): record for record in records}.values())
    require_rights(change.author, {kind_of(record) for record in given})
    farm = Farm.current()
    today = farm.today()
    problems = [problem for record in given for problem in fields.check(record, today, farm.weight_unit)]
    new = [record for record in given if record.pk is None]
    try:
        with transaction.atomic():
            # Carrying on with the sound records finds the remaining problems in the same pass.
            sound = _without(given, problems)
            existing = [record for record in sound if record.pk is not None]
            created = _insert(change, [record for record in sound if record.pk is None])
            edits = _edit(change, existing, problems)
            written = created + [record for record, _ in edits]
            settlement = Settlement(change, written, also_settle)
            settlement.created = {record.pk for record in created if isinstance(record, Animal)}
            settlement.status_set = {
                record.pk
                for record in created
                if isinstance(record, Animal) and record.status != Status.ACTIVE
            }
            for record, difference in edits:
                if "status" in difference:
                    settlement.status_set.add(record.pk)
                if isinstance(record, Event) and not difference.keys() & {"date", "override_reason"}:
                    settlement.same_terms.add(record.pk)
                settlement.numbers.update(difference.get("number", ()))
            problems += _blame(settlement.run(), written)
            if problems:
                raise Refused(problems)
    except Refused:
        _forget_keys(new)
        raise
    for record in given:
        if isinstance(record, Animal) and (settled := settlement.animals.get(record.pk)):
            for name in _DERIVED:
                setattr(record, name, getattr(settled, name))
    return written


def retag(
    animal: Animal, worn: Iterable[Identifier], kind: str, number: str | None, on: date
) -> list[Identifier]:
    """The records to save so that `number` replaces the animal's current ones of that kind from `on`.

    None takes them off.
    """
    number = None if number is None else numbers.normalise(kind, number)
    had = [identifier for identifier in worn if identifier.kind == kind]
    current = [identifier for identifier in had if identifier.end is None]
    if any(identifier.number == number for identifier in current):
        return []
    for identifier in current:
        identifier.end = on
    if number is None:
        return current
    return [*current, Identifier(animal=animal, kind=kind, number=number, start=on if had else None)]


def _related(record: Record) -> Iterator[tuple[str, Record]]:
    for name, other in list(record._state.fields_cache.items()):
        if isinstance(other, Record):
            yield name, other


def _without(records: list[Record], problems: list[Problem]) -> list[Record]:
    """Drop the faulty records, and those that belong to a new one of them."""
    faulty = {id(problem.record) for problem in problems}
    return [
        record
        for record in records
        if id(record) not in faulty
        and (
            isinstance(record, Animal)
            or not any(other.pk is None and id(other) in faulty for _, other in _related(record))
        )
    ]


def _insert(change: Change, new: list[Record]) -> list[Record]:
    worn = defaultdict(list)
    for record in reversed(new):
        record.created_in, record.updated_at = change, change.at
        if isinstance(record, Identifier):
            record.__dict__.update(numbering.spellings(record.number))
            worn[id(record._state.fields_cache.get("animal"))].append(record)
    # Parents and courses may be in this same batch, so those links are written once all have keys.
    links = [
        (record, name, other)
        for record in new
        for name, other in _related(record)
        if other.pk is None and type(other) is type(record)
    ]
    for record, name, _ in links:
        setattr(record, name, None)
    for animal in (record for record in new if isinstance(record, Animal)):
        animal.__dict__.update(numbering.listing(animal, worn[id(animal)]))
    for model in MODELS:
        insert(model, [record for record in new if type(record) is model])
    updates = Updates()
    for record, name, other in links:
        updates.assign(record, **{f"{name}_id": other.pk})
        setattr(record, name, other)
    updates.write()
    _link_partners([record for record in new if isinstance(record, Event)])
    return new


def _link_partners(events: list[Event]) -> None:
    link = Event.partners.through
    link.objects.bulk_create(
        link(event_id=event.pk, animal_id=partner.pk)
        for event in events
        for partner in dict.fromkeys(event.new_partners or ())
        if partner.pk
    )


def _edit(change: Change, records: list[Record], problems: list[Problem]) -> list[tuple[Record, Difference]]:
    updates = Updates()
    edits = []
    for model in MODELS:
        mine = [record for record in records if type(record) is model]
        stored = {row.pk: row for row in rows_in(model.objects.all(), "pk", (record.pk for record in mine))}
        for record in mine:
            if record.pk not in stored:
                problems.append(Problem(record, None, f"{record} has been deleted."))
            elif difference := _difference(stored[record.pk], record):
                if fixed := _FIXED.get(model, set()) & set(difference):
                    name = min(fixed).removesuffix("_id")
                    problems.append(Problem(record, name, f"The {name} of a record cannot be changed."))
                    continue
                edits.append((record, difference))
                updates.mark(record, list(difference))
                if isinstance(record, Identifier):
                    updates.assign(record, **numbering.spellings(record.number))
                elif isinstance(record, Event) and "partners" in difference:
                    record.partners.set(difference["partners"][1])
    updates.write()
    Revision.objects.bulk_create(
        revision(change, record, Revision.Action.EDITED, difference) for record, difference in edits
    )
    return edits


def _difference(stored: Record, record: Record) -> Difference:
    for name, other in _related(record):
        # Picks up the key of a record that was new when it was assigned.
        if other.pk is not None and getattr(record, f"{name}_id") is None:
            setattr(record, name, other)
    difference = {}
    for field in fields.entered_fields(type(record)):
        before, after = getattr(stored, field.attname), getattr(record, field.attname)
        if isinstance(before, FieldFile):
            before, after = before.name or "", after.name or ""
        if before != after:
            difference[field.attname] = [before, after]
    if isinstance(record, Event) and record.new_partners is not None:
        before = sorted(record.partners.values_list("pk", flat=True))
        after = sorted({partner.pk for partner in record.new_partners})
        if before != after:
            difference["partners"] = [before, after]
    return difference


def revision(change: Change, record: Record, action: str, difference: Difference | None = None) -> Revision:
    return Revision(
        change=change,
        action=action,
        record_type=record.record_type,
        record_id=record.pk,
        animal_id=owner_id(record),
        # str() rather than the JSON encoder's own form, which drops microseconds.
        fields={
            name: [str(value) if isinstance(value, date) else value for value in pair]
            for name, pair in (difference or {}).items()
        },
    )


def _blame(problems: list[Problem], written: list[Record]) -> list[Problem]:
    """Point each problem at the caller's own object: the record itself, or one for the same animal."""
    if not problems:
        return []
    same = {(type(record), record.pk): record for record in written}
    same_animal = {owner_id(record): record for record in reversed(written)}
    for problem in problems:
        if found := same.get((type(problem.record), problem.record.pk)):
            problem.record = found
        elif found := same_animal.get(owner_id(problem.record)):
            problem.record, problem.field = found, None
    return problems


def _forget_keys(new: list[Record]) -> None:
    """The rows were rolled back, so the objects are new again."""
    for record in new:
        record.pk, record._state.adding = None, True
    for record in new:
        for name, other in _related(record):
            setattr(record, name, other)
