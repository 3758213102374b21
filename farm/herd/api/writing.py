"""Writing herd records, one or thousands at a time. Either is one change, saved whole or not at all."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, cast

from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.api_access import sender
from farm.accounts.models import Farm
from farm.accounts.roles import Ability
from farm.herd import cautions, records, removal
from farm.herd.api.describing import RecordSchema
from farm.herd.changes import Problem, Refused, changing, conclude, kind_of, require_rights
from farm.herd.kinds import DAILY
from farm.herd.models import Change, Event, Identifier, Move, Record
from farm.herd.serializers import MOST_AT_ONCE, NUMBER_FIELDS, IdsSerializer, RecordSerializer
from farm.herd.wording import counted
from farm.rest import validated


class RecordViewSet(viewsets.ModelViewSet[Any]):
    write_ability: tuple[Ability, ...] = DAILY
    schema = RecordSchema()

    def create(self, request: Request) -> Response:
        with changing(sender(request), "", Change.Source.API) as change:
            return Response(self._write_one(change, self.get_queryset().model(), request.data), status=201)

    def update(self, request: Request, partial: bool = False, **_: Any) -> Response:
        # Read under the lock, or it would put back whatever another request changed meanwhile.
        with changing(sender(request), "", Change.Source.API) as change:
            record = self.get_object()
            require_rights(change.author, {kind_of(record)})
            return Response(self._write_one(change, record, request.data, partial))

    def perform_destroy(self, instance: Record) -> None:
        with changing(sender(self.request), f"Deleted {_named(instance)}", Change.Source.API) as change:
            removal.delete(change, [instance])

    @action(detail=False, methods=["post"])
    def bulk(self, request: Request) -> Response:
        """Add many, as one change. If any is refused, none is saved."""
        rows = _listed(request.data)
        with changing(sender(request), "", Change.Source.API) as change:
            new = [self.get_queryset().model() for _ in rows]
            return Response(self._write(change, new, rows, partial=False), status=201)

    @bulk.mapping.patch
    def bulk_update(self, request: Request) -> Response:
        """Edit many, each named by its `id`, as one change. If any is refused, none is saved."""
        rows = _listed(request.data)
        with changing(sender(request), "", Change.Source.API) as change:
            found = self._found([row.get("id") for row in rows], "{}.id")
            return Response(self._write(change, found, rows, partial=True))

    @action(detail=False, methods=["post"], url_path="bulk-delete")
    def bulk_delete(self, request: Request) -> Response:
        """Delete many, as one change that can be undone."""
        ids = validated(IdsSerializer, request.data)["ids"]
        summary = f"Deleted {counted(len(ids), self._noun)}"
        with changing(sender(request), summary, Change.Source.API) as change:
            removal.delete(change, self._found(ids, "ids.{}"))
        return Response({"change": change.pk})

    @property
    def _noun(self) -> str:
        return str(self.get_queryset().model._meta.verbose_name)

    def _found(self, ids: list[Any], field: str) -> list[Record]:
        ids = [pk if type(pk) is int and 0 < pk < 2**63 else 0 for pk in ids]
        stored = self.get_queryset().in_bulk(ids)
        found = [stored.pop(pk, None) for pk in ids]
        message = f"Give the id of an existing {self._noun}, and each id only once."
        if errors := {field.format(at): [message] for at, record in enumerate(found) if record is None}:
            raise serializers.ValidationError(errors)
        return cast(list[Record], found)

    def _write_one(self, change: Change, record: Record, row: Any, partial: bool = False) -> dict[str, Any]:
        try:
            reply = self._write(change, [record], [row], partial)
        except serializers.ValidationError as error:
            raise serializers.ValidationError(cast(dict[int, Any], error.detail)[0]) from error
        return {**reply["results"][0], "change": reply["change"], "cautions": reply["cautions"]}

    def _write(self, change: Change, targets: list[Record], rows: list[Any], partial: bool) -> dict[str, Any]:
        verb = "Edited" if targets[0].pk else "Added"
        entered = self._entered(targets, rows, partial)
        try:
            written = records.save(change, [record for some in entered for record in some])
        except Refused as refusal:
            raise serializers.ValidationError(_by_row(refusal.problems, targets, entered)) from refusal
        warnings = list(cautions.about(written, change, Farm.current().weight_unit))
        stored = self.get_queryset().in_bulk([target.pk for target in targets])
        results = self.get_serializer([stored[target.pk] for target in targets], many=True).data
        what = _named(targets[0]) if len(targets) == 1 else counted(len(targets), self._noun)
        conclude(change, written, lambda: f"{verb} {what}")
        return {"change": change.pk, "cautions": warnings, "results": results}

    def _entered(self, targets: list[Record], rows: list[Any], partial: bool) -> list[list[Record]]:
        """The records that each row comes to."""
        serializer = cast(RecordSerializer, self.get_serializer(partial=partial))
        serializer.load_related(rows)
        entered, errors = [], {}
        for at, (target, row) in enumerate(zip(targets, rows, strict=True)):
            serializer.instance = target if target.pk else None
            try:
                entered.append(serializer.records(target, dict(serializer.run_validation(row))))
            except serializers.ValidationError as error:
                errors[at] = error.detail
        if errors:
            raise serializers.ValidationError(cast(Any, errors))
        return entered


def _listed(data: Any) -> list[dict[str, Any]]:
    if (
        isinstance(data, list)
        and 0 < len(data) <= MOST_AT_ONCE
        and all(isinstance(row, dict) for row in data)
    ):
        return data
    raise serializers.ValidationError(f"Send a list of 1 to {MOST_AT_ONCE:,} objects.")


def _named(record: Record) -> str:
    return f"{record} for {record.animal}" if isinstance(record, Event | Move | Identifier) else str(record)


def _by_row(problems: list[Problem], targets: list[Record], entered: Sequence[list[Record]]) -> Any:
    row_of = {id(record): at for at, some in enumerate(entered) for record in some}
    errors: dict[Any, Any] = defaultdict(lambda: defaultdict(list))
    for problem in problems:
        at = row_of.get(id(problem.record), 0 if len(targets) == 1 else None)
        if at is None:
            errors["non_field_errors"]["non_field_errors"].append(problem.message)
        else:
            errors[at][_field(problem, targets[at])].append(problem.message)
    return errors


def _field(problem: Problem, target: Record) -> str:
    if problem.record is target:
        return problem.field or "non_field_errors"
    if isinstance(target, Event):
        return "young" if problem.record.record_type != "event" else "non_field_errors"
    if isinstance(problem.record, Identifier):
        return next(name for name, kind in NUMBER_FIELDS.items() if kind == problem.record.kind)
    return "pen" if isinstance(problem.record, Move) else "non_field_errors"
