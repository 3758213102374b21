"""The schema of the bulk writes, whose rows differ from list to list."""

from functools import cache
from typing import Any

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers

from farm.herd.serializers import MOST_AT_ONCE, IdsSerializer, cautions_field, change_field
from farm.integrations.openapi.inspection import AutoSchema

_DELETED = inline_serializer("BulkDeleted", {"change": change_field()})


@cache
def _saved(row: Any) -> Any:
    fields = {"change": change_field(), "cautions": cautions_field(), "results": row(many=True)}
    return inline_serializer(f"{row.Meta.model.__name__}BulkSaved", fields)


@cache
def _edit(row: Any) -> Any:
    def get_fields(self: Any) -> dict[str, Any]:
        fields: dict[str, Any] = row.get_fields(self)
        for field in fields.values():
            field.required = False
        return fields | {"id": serializers.IntegerField()}

    return type(f"{row.Meta.model.__name__}EditSerializer", (row,), {"get_fields": get_fields})


class RecordSchema(AutoSchema):
    def get_operation(self, *args: Any, **options: Any) -> Any:
        operation = super().get_operation(*args, **options)
        for body in operation.get("requestBody", {}).get("content", {}).values():
            if body["schema"].get("type") == "array":
                body["schema"] |= {"minItems": 1, "maxItems": MOST_AT_ONCE}
        return operation

    def get_request_serializer(self) -> Any:
        view: Any = self.view
        match view.action:
            case "bulk":
                return view.serializer_class(many=True)
            case "bulk_update":
                return _edit(view.serializer_class)(many=True)
            case "bulk_delete":
                return IdsSerializer
        return super().get_request_serializer()

    def get_response_serializers(self) -> Any:
        view: Any = self.view
        match view.action:
            case "bulk":
                return {201: _saved(view.serializer_class)}
            case "bulk_update":
                return _saved(view.serializer_class)
            case "bulk_delete":
                return _DELETED
        return super().get_response_serializers()
