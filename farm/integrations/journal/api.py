"""`changes/`: what a client needs to keep its copy up to date."""

from collections import defaultdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import remove_query_param, replace_query_param

from farm.errors import Gone
from farm.integrations.journal import reading, topics, triggers
from farm.integrations.journal.reading import Place
from farm.paging import LARGEST_PAGE, PAGE_SIZE
from farm.rest import validated


class ChangesQuery(serializers.Serializer[Any]):
    cursor = serializers.RegexField(
        r"^[0-9]{1,15}-[0-9]{1,18}$", required=False, help_text="The `cursor` of an earlier reply."
    )
    since = serializers.DateTimeField(required=False, help_text="With neither this nor a cursor: from now.")
    resource = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Only these lists, such as `animals`."
    )
    page_size = serializers.IntegerField(min_value=1, default=PAGE_SIZE)


class RowChangeSerializer(serializers.Serializer[Any]):
    resource = serializers.CharField(help_text="The list that it is in, such as `animals`.")
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    deleted = serializers.BooleanField()
    data: Any = serializers.DictField(allow_null=True, help_text="The row now, as its list gives it.")


class ChangesSerializer(serializers.Serializer[Any]):
    cursor = serializers.CharField(help_text="Keep it, and send it next time.")
    next = serializers.URLField(allow_null=True, help_text="Null once there is no more for now.")
    results = RowChangeSerializer(many=True)


class ChangeViewSet(viewsets.ViewSet):
    is_one_reply = True
    other_refusals = (410,)

    @extend_schema(parameters=[ChangesQuery], responses=ChangesSerializer)
    def list(self, request: Request) -> Response:
        """Rows added, changed or deleted, oldest first. 410 if the start is no longer on record."""
        asked = validated(ChangesQuery, request.query_params)
        triggers.repair()
        views = _readable(request, asked.get("resource"))
        size = min(asked["page_size"], LARGEST_PAGE)
        entries, place = reading.after(start := _start(asked), views, size)
        # Asked afterwards, in case the journal was pruned meanwhile.
        if not reading.reaches(start):
            raise Gone("Changes that old are not on record. Take a new cursor, then read the lists afresh.")
        wanted = defaultdict(list)
        for entry in entries:
            wanted[entry.topic].append(entry.row)
        rows = {topic: _as_listed(views[topic], keys) for topic, keys in wanted.items()}
        results = [
            {
                "resource": e.topic,
                "id": e.row,
                "at": reading.moment(e.at),
                "deleted": row is None,
                "data": row,
            }
            for e in entries
            for row in [rows[e.topic].get(e.row)]
        ]
        cursor = f"{place.at}-{place.id}"
        link = replace_query_param(
            remove_query_param(request.build_absolute_uri(), "since"), "cursor", cursor
        )
        return Response(
            {"cursor": cursor, "next": link if len(entries) == size else None, "results": results}
        )


def _start(asked: dict[str, Any]) -> Place:
    if "cursor" in asked:
        return Place(*map(int, asked["cursor"].split("-")))
    if "since" in asked:
        # A later time would make a cursor that skips what a transaction still open has written.
        return min(Place(reading.milliseconds(asked["since"])), _now())
    return _now()


def _now() -> Place:
    return max(reading.end(), reading.horizon() or Place(0))


def _readable(request: Request, chosen: list[str] | None) -> dict[str, Any]:
    views = {}
    for topic, viewset in topics.lists().items():
        view = viewset(request=request, action="retrieve", format_kwarg=None, args=(), kwargs={})
        if all(permission.has_permission(request, view) for permission in view.get_permissions()):
            views[topic] = view
    if set(chosen or ()) - views.keys():
        raise serializers.ValidationError({"resource": f"Choose from: {', '.join(views)}."})
    return {topic: view for topic, view in views.items() if not chosen or topic in chosen}


def _as_listed(view: Any, keys: list[int]) -> dict[int, Any]:
    rows = list(view.get_queryset().filter(pk__in=keys))
    return dict(zip((row.pk for row in rows), view.get_serializer(rows, many=True).data, strict=True))
