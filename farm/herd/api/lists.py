"""`animals/`, `pens/`, `identifiers/`, `moves/` and `events/`."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import parsers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.api_access import sender
from farm.herd import photos, records, serializers
from farm.herd.api import filters
from farm.herd.api.writing import RecordViewSet
from farm.herd.changes import changing, conclude
from farm.herd.kinds import EITHER
from farm.herd.lookup import pens_with_head_counts
from farm.herd.models import Animal, Change, Event, Identifier, Kind, Move
from farm.herd.views import animals
from farm.rest import validated


class AnimalViewSet(RecordViewSet):
    """Every animal on record, whether or not it is still on the farm."""

    queryset = Animal.objects.prefetch_related("identifiers").order_by("pk")
    serializer_class = serializers.AnimalSerializer
    filterset_class = filters.AnimalApiFilter
    most_counted = 1_000_000

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    @action(detail=True, parser_classes=[parsers.MultiPartParser])
    def photo(self, request: Request, pk: str) -> HttpResponse:
        return animals.photo(request._request, self.get_object().pk)

    @extend_schema(request=serializers.PhotoSerializer, responses={204: None})
    @photo.mapping.post
    def set_photo(self, request: Request, pk: str) -> Response:
        """It is kept as a small JPEG, without the place and camera details of the original."""
        self.get_object()
        try:
            jpeg = photos.shrink(validated(serializers.PhotoSerializer, request.data)["file"])
        except ValidationError as error:
            raise ValidationError({"file": error.messages}) from error
        return self._give_photo(photos.store(jpeg))

    @extend_schema(responses={204: None})
    @photo.mapping.delete
    def remove_photo(self, request: Request, pk: str) -> Response:
        return self._give_photo("")

    def _give_photo(self, stored: str) -> Response:
        with changing(sender(self.request), "", Change.Source.API) as change:
            animal = self.get_object()
            animal.photo = stored
            conclude(change, records.save(change, [animal]), lambda: f"Edited {animal}")
        return Response(status=204)


class PenViewSet(RecordViewSet):
    queryset = pens_with_head_counts().order_by("pk")
    serializer_class = serializers.PenSerializer
    filterset_fields = ["name"]


class IdentifierViewSet(RecordViewSet):
    """The numbers that animals wear or wore, each with its dates."""

    queryset = Identifier.objects.order_by("pk")
    serializer_class = serializers.IdentifierSerializer
    filterset_class = filters.IdentifierFilter


class MoveViewSet(RecordViewSet):
    """Each is the start of a stay in a pen, or in none, which lasts `until` the next."""

    queryset = Move.objects.order_by("pk")
    serializer_class = serializers.MoveSerializer
    filterset_class = filters.MoveFilter


class EventViewSet(RecordViewSet):
    """Weights, medicines, breeding, arrivals, sales, deaths and notes. Each kind has its own roles."""

    write_ability = EITHER
    # In the order of an index, so that no page sorts a farm's every weighing.
    queryset = Event.objects.prefetch_related("created_in", "partners").order_by("kind", "date", "pk")
    serializer_class = serializers.EventSerializer
    filterset_class = filters.EventFilter

    def filter_queryset(self, queryset: QuerySet[Event, Any]) -> QuerySet[Event, Any]:
        asked = {name for name, value in self.request.query_params.items() if value}
        if asked & {"date__gte", "date__lte"} and not asked & {"kind", "animal", "due_by", "changed_since"}:
            # Naming every kind lets the database seek each one's dates in that index.
            queryset = queryset.filter(kind__in=Kind.values)
        return super().filter_queryset(queryset)
