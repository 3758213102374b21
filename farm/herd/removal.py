"""Deleting, which only hides records, and undoing any change, a deletion included."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction

from farm.accounts.models import User
from farm.herd import records
from farm.herd.bulk import Updates, rows_in
from farm.herd.changes import Problem, Refused, changing, kind_of, require_rights
from farm.herd.models import Animal, Change, Event, Identifier, Move, Record, Revision
from farm.herd.settling import owner_id

MODEL_NAMED = {model.__name__.lower(): model for model in records.MODELS}


def delete(change: Change, chosen: Sequence[Record]) -> None:
    """An animal takes its records with it, and a treatment its repeat doses."""
    gone = _fresh([*chosen, *_dependants(chosen)])
    with transaction.atomic():
        _mark(change, gone, deleted=True)
        records.save(change, [], also_settle=gone)


def undo(change: Change, earlier: Change) -> None:
    """Put back what `earlier` deleted or edited and delete what it added, unless later work rests on it."""
    if Change.objects.filter(pk=earlier.pk, undone_in__isnull=False).exists():
        raise ValidationError("That change has already been undone.")
    added = [record for model in records.MODELS for record in model.objects.filter(created_in=earlier)]
    added += _revised(earlier, Revision.Action.RESTORED).values()
    dependants = _dependants(added)
    later = [record for record in dependants if record.created_in_id > earlier.pk]
    if later:
        message = f"Later records rest on this change, such as: {later[0]}. Delete those first."
        raise Refused([Problem(later[0], None, message)])
    with transaction.atomic():
        reverted = _reverted(earlier)
        gone = _fresh([*added, *dependants])
        gone_keys = {(type(record), record.pk) for record in gone}
        reverted = [record for record in reverted if (type(record), record.pk) not in gone_keys]
        back = [r for model in records.MODELS for r in model.with_deleted.filter(deleted_in=earlier)]
        if not (gone or back or reverted):
            raise ValidationError("Nothing is left of that change to undo.")
        _mark(change, gone, deleted=True)
        _mark(change, back, deleted=False)
        # Settled together: a retag is undone only by removing one number and reopening another.
        records.save(change, reverted, also_settle=[*gone, *back])
        _check_owners(back)
        earlier.undone_in = change
        earlier.save(update_fields=["undone_in"])


def undo_as(author: User, earlier: Change, source: str = Change.Source.PAGE) -> Change:
    with changing(author, f"Undid “{earlier.summary[:180]}”", source) as change:
        undo(change, earlier)
    return change


def _mark(change: Change, chosen: list[Record], *, deleted: bool) -> None:
    require_rights(change.author, {kind_of(record) for record in chosen})
    updates = Updates()
    for record in chosen:
        updates.assign(record, deleted_in_id=change.pk if deleted else None)
    updates.write()
    animals = {record.pk for record in chosen if isinstance(record, Animal)}
    action = Revision.Action.DELETED if deleted else Revision.Action.RESTORED
    Revision.objects.bulk_create(
        records.revision(change, record, action)
        for record in chosen
        if isinstance(record, Animal) or owner_id(record) not in animals
    )


def _fresh(chosen: Sequence[Record]) -> list[Record]:
    return [
        row
        for model in records.MODELS
        for row in rows_in(model.objects.all(), "pk", {r.pk for r in chosen if type(r) is model})
    ]


def _dependants(chosen: Sequence[Record]) -> list[Record]:
    animals = [record.pk for record in chosen if isinstance(record, Animal)]
    courses = [record.pk for record in chosen if isinstance(record, Event) and record.doses_given]
    found: list[Record] = list(rows_in(Event.objects.all(), "course", courses))
    for model in (Identifier, Move, Event):
        found += rows_in(model.objects.all(), "animal", animals)
    return found


def _check_owners(restored: list[Record]) -> None:
    owners = {owner_id(record) for record in restored} - {None}
    for animal in rows_in(Animal.with_deleted.filter(deleted_in__isnull=False), "pk", owners):
        raise Refused([Problem(animal, None, f"{animal} has been deleted. Restore it first.")])


def _revised(earlier: Change, action: str) -> dict[tuple[str, int], Record]:
    revisions = earlier.revisions.filter(action=action)
    return {
        (name, record.pk): record
        for name, model in MODEL_NAMED.items()
        for record in model.objects.filter(pk__in=revisions.filter(record_type=name).values("record_id"))
    }


def _reverted(earlier: Change) -> list[Record]:
    edited = _revised(earlier, Revision.Action.EDITED)
    for revision in earlier.revisions.filter(action=Revision.Action.EDITED).order_by("-pk"):
        if record := edited.get((revision.record_type, revision.record_id)):
            for name, (before, after) in revision.fields.items():
                _revert(record, name, before, after)
    return list(edited.values())


def _revert(record: Record, name: str, before: Any, after: Any) -> None:
    if isinstance(record, Event) and name == "partners":
        label, same = "other animal", sorted(record.partners.values_list("pk", flat=True)) == after
        record.new_partners = list(Animal.with_deleted.filter(pk__in=before))
    else:
        field = next(field for field in record._meta.concrete_fields if field.attname == name)
        label, same = str(field.verbose_name), getattr(record, name) == field.to_python(after)
        setattr(record, name, field.to_python(before))
    if not same:
        message = f"The {label} of {record} has been changed again since. Edit it instead."
        raise Refused([Problem(record, None, message)])
