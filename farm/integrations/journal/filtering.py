"""`?changed_since=`, which every list of a table takes."""

from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.filters import BaseFilterBackend
from rest_framework.request import Request

from farm.integrations.journal import reading, topics


class _Query(serializers.Serializer[Any]):
    changed_since = serializers.DateTimeField()


def _topic(view: object) -> str | None:
    return next((topic for topic, viewset in topics.lists().items() if type(view) is viewset), None)


class ChangedSince(BaseFilterBackend):
    def filter_queryset(self, request: Request, queryset: QuerySet[Any], view: Any) -> QuerySet[Any]:
        if not request.query_params.get("changed_since") or not (topic := _topic(view)):
            return queryset
        query = _Query(data=request.query_params)
        query.is_valid(raise_exception=True)
        since = reading.milliseconds(query.validated_data["changed_since"])
        if not reading.reaches(reading.Place(since)):
            return queryset  # any row may have changed
        return queryset.filter(pk__in=reading.rows_changed(topic, since))

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        parameter = {
            "name": "changed_since",
            "in": "query",
            "schema": {"type": "string", "format": "date-time"},
            "description": "Rows added or changed since then; all rows if the journal does not reach so far.",
        }
        return [parameter] if _topic(view) else []
