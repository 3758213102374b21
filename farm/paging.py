"""Pages of a list. A cursor names a row, so rows added or removed meanwhile shift nothing."""

from typing import Any

from django.core import signing
from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param

from farm.keyset import Keyset

PAGE_SIZE, LARGEST_PAGE = 100, 1000
# Counting is the only part of a page whose cost grows with the list. A view may set `most_counted`.
MOST_COUNTED = 25_000


class PageQuery(serializers.Serializer[Any]):
    cursor = serializers.CharField(required=False)
    page = serializers.RegexField(r"^([1-9][0-9]{0,8}|last)$", required=False)
    page_size = serializers.IntegerField(min_value=1, default=PAGE_SIZE)
    count = serializers.ChoiceField(["all"], required=False)


class Paging(BasePagination):
    count: int | None = None
    next: str | None = None
    previous: str | None = None

    def paginate_queryset(self, queryset: Any, request: Request, view: Any = None) -> list[Any]:
        query = PageQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        self.asked, self.address = query.validated_data, request.build_absolute_uri()
        self.page, self.size = self.asked.get("page", "1"), min(self.asked["page_size"], LARGEST_PAGE)
        if isinstance(queryset, QuerySet) and not queryset.query.values_select:
            return self._by_key(queryset, getattr(view, "most_counted", MOST_COUNTED))
        return self._by_number(queryset)

    def _by_key(self, queryset: QuerySet[Any], most_counted: int) -> list[Any]:
        keyset = Keyset(queryset)
        if "cursor" in self.asked:
            try:
                key, backwards, self.count = signing.loads(self.asked["cursor"], salt=keyset.description)
            except signing.BadSignature:
                raise ValidationError({"cursor": "This cursor is not from this list."}) from None
            rows, behind = keyset.after(key, self.size + 1, backwards), True
        else:
            backwards = self.page == "last"
            skipped = 0 if backwards else (int(self.page) - 1) * self.size
            rows, behind = list(keyset.ordered(backwards)[skipped : skipped + self.size + 1]), skipped > 0
            if behind and not rows:
                raise NotFound("The list has no such page.")
            is_whole = not behind and len(rows) <= self.size
            self.count = len(rows) if is_whole else self._count(queryset, most_counted)
        ahead, rows = len(rows) > self.size, rows[: self.size]
        if backwards:
            ahead, behind, rows = behind, ahead, rows[::-1]
        if rows and ahead:
            self.next = self._link(keyset, rows[-1], backwards=False)
        if rows and behind:
            self.previous = self._link(keyset, rows[0], backwards=True)
        return rows

    def _count(self, queryset: QuerySet[Any], most: int) -> int | None:
        # A client that numbers its pages, or asks for one row, is after the count.
        if "count" in self.asked or "page" in self.asked or self.size == 1:
            return queryset.count()
        counted = queryset.order_by().values("pk")[: most + 1].count()
        return counted if counted <= most else None

    def _link(self, keyset: Keyset, row: Any, backwards: bool) -> str:
        key = [value if isinstance(value, int | float | None) else str(value) for value in keyset.key(row)]
        cursor = signing.dumps([key, backwards, self.count], salt=keyset.description)
        return replace_query_param(remove_query_param(self.address, "page"), "cursor", cursor)

    def _by_number(self, rows: Any) -> list[Any]:
        """For what is worked out rather than stored, and so has no key."""
        self.count = rows.count() if isinstance(rows, QuerySet) else len(rows)
        last = max(1, -(-self.count // self.size))
        number = last if self.page == "last" else int(self.page)
        if number > last:
            raise NotFound("The list has no such page.")
        if number < last:
            self.next = replace_query_param(self.address, "page", number + 1)
        if number > 1:
            self.previous = replace_query_param(self.address, "page", number - 1)
        return list(rows[(number - 1) * self.size : number * self.size])

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"count": self.count, "next": self.next, "previous": self.previous, "results": data})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        link = {"type": "string", "format": "uri", "nullable": True}
        count = {
            "type": "integer",
            "nullable": True,
            "description": f"Rows when the first page was read. May be null past {MOST_COUNTED:,}.",
        }
        properties = {"count": count, "next": link, "previous": link, "results": schema}
        return {"type": "object", "required": list(properties), "properties": properties}

    def get_schema_operation_parameters(self, view: Any) -> list[dict[str, Any]]:
        parameters = (
            ("cursor", {"type": "string"}, "Taken from `next` or `previous`."),
            ("page_size", {"type": "integer", "minimum": 1}, f"{PAGE_SIZE}, or up to {LARGEST_PAGE:,}."),
            ("count", {"type": "string", "enum": ["all"]}, "Count the rows however many there are."),
        )
        return [
            {"name": name, "in": "query", "schema": schema, "description": text}
            for name, schema, text in parameters
        ]
