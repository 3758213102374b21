"""ADE's addresses, with its own shapes for a page and for an error."""

from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.db.models import Exists, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from farm.accounts.models import Farm
from farm.herd.kinds import MEDICINES
from farm.herd.models import Animal, Event, Identifier, Kind
from farm.integrations.icar import resources
from farm.integrations.journal import reading
from farm.paging import Paging
from farm.rest import validated

_EVENTS: dict[str, tuple[Callable[[Event], resources.Resource], tuple[str, ...]]] = {
    "weights": (resources.weight, (Kind.WEIGHT,)),
    "treatments": (resources.treatment, (*MEDICINES, Kind.DOSE)),
    "diagnoses": (resources.diagnosis, (Kind.DIAGNOSIS,)),
    "arrivals": (resources.arrival, (Kind.ARRIVAL,)),
    "departures": (resources.departure, (Kind.SALE,)),
    "deaths": (resources.death, (Kind.DEATH,)),
}
_ANIMALS = {"animals": resources.animal, "births": resources.birth}
COLLECTIONS = [*_ANIMALS, *_EVENTS]
_FROM, _TO = "meta-modified-from", "meta-modified-to"


class IcarQuery(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            _FROM: serializers.DateTimeField(required=False, help_text="Adds what was deleted since then."),
            _TO: serializers.DateTimeField(required=False),
        }


class IcarCollectionSerializer(serializers.Serializer[Any]):
    view = serializers.DictField(help_text="Follow its `next`, while there is one.")
    member = serializers.ListField(child=serializers.DictField(), help_text="As ADE's schemas describe.")


class IcarView(APIView):
    error_schema = "IcarErrors"

    def handle_exception(self, error: Exception) -> Response:
        response = super().handle_exception(error)
        status, found = response.status_code, response.data
        problem = {"type": found["code"], "severity": "Error", "status": status, "detail": found["detail"]}
        response.data = {"errors": [problem | {"title": HTTPStatus(status).phrase}]}
        return response


class Locations(IcarView):
    @extend_schema(operation_id="icar_locations", responses=IcarCollectionSerializer)
    def get(self, request: Request) -> Response:
        """The farm, as the one location of ICAR Animal Data Exchange."""
        return Response({"view": {"totalItems": 1}, "member": [resources.location(Farm.current())]})


class Collection(IcarView):
    most_counted = 10_000

    @extend_schema(
        operation_id="icar_collection",
        parameters=[OpenApiParameter("collection", str, OpenApiParameter.PATH, enum=COLLECTIONS), IcarQuery],
        responses=IcarCollectionSerializer,
    )
    def get(self, request: Request, collection: str) -> Response:
        """Goats, sheep and cattle, or their events, in ICAR Animal Data Exchange."""
        if collection not in COLLECTIONS:
            raise NotFound(f"The collections are: {', '.join(COLLECTIONS)}.")
        period = validated(IcarQuery, request.query_params)
        describe: Any
        if collection in _EVENTS:
            describe, kinds = _EVENTS[collection]
            rows = _within(period, _events(kinds), "events")
        else:
            describe = _ANIMALS[collection]
            rows = _within(period, _animals(born_here=collection == "births"), "animals")
        paging = Paging()
        members = [describe(row) for row in paging.paginate_queryset(rows, request, self)]
        view = {
            "totalItems": paging.count,
            "pageSize": paging.size,
            "next": paging.next,
            "prev": paging.previous,
        }
        return Response({"view": {k: v for k, v in view.items() if v is not None}, "member": members})


def _animals(born_here: bool) -> QuerySet[Any]:
    numbers = Identifier.with_deleted.filter(animal=OuterRef("pk")).values("animal")
    retagged = Subquery(numbers.annotate(latest=Max("updated_at")).values("latest"))
    animals = Animal.with_deleted.filter(species__in=resources.SPECIES)
    if born_here:
        births = Event.objects.filter(animal=OuterRef("dam"), kind=Kind.BIRTH, date=OuterRef("birth_date"))
        animals = animals.filter(Exists(births))
    return (
        animals.annotate(modified=Greatest("updated_at", Coalesce(retagged, "updated_at")))
        .prefetch_related("created_in", "identifiers", "dam__identifiers", "sire__identifiers")
        .order_by("pk")
    )


def _events(kinds: tuple[str, ...]) -> QuerySet[Any]:
    events = Event.with_deleted.filter(kind__in=kinds, animal__species__in=resources.SPECIES)
    # A repeat dose shows its course's medicine and withdrawals.
    course = Subquery(Event.with_deleted.filter(pk=OuterRef("course")).values("updated_at"))
    events = events.annotate(modified=Greatest("updated_at", Coalesce(course, "updated_at")))
    return events.prefetch_related("created_in", "course", "animal__identifiers").order_by(
        "kind", "date", "pk"
    )


def _within(period: dict[str, Any], rows: QuerySet[Any], topic: str) -> QuerySet[Any]:
    if _TO in period:
        rows = rows.filter(modified__lt=period[_TO])
    if _FROM not in period:
        return rows.filter(deleted_in=None)
    since = reading.milliseconds(period[_FROM])
    if reading.reaches(reading.Place(since)):  # spares reading every row
        changed = reading.rows_changed(topic, since)
        rows = rows.filter(Q(pk__in=changed) | (Q(course__in=changed) if topic == "events" else Q()))
    return rows.filter(modified__gte=period[_FROM]).order_by("pk")


_LOCATION = "locations/{scheme}/{id}".format(**resources.LOCATION)
urlpatterns = [
    path("locations", Locations.as_view(), name="icar-locations"),
    path(f"{_LOCATION}/<collection>", Collection.as_view(), name="icar-collection"),
]
