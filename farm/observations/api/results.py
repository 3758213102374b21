"""Tracks, bouts, tag readings and sightings."""

from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from farm.observations.api.filters import BoutFilter, SightingFilter, TagReadingFilter, TrackFilter
from farm.observations.identity import suggestions
from farm.observations.identity.decisions import Question
from farm.observations.models import Bout, Match, Sighting, TagReading, Track


def _model_versions() -> serializers.DictField:
    return serializers.DictField(source="span.model_versions", child=serializers.CharField(), read_only=True)


def _id(source: str, **options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(source=source, read_only=True, **options)


class PenField(serializers.IntegerField):
    """The pen of the zone that the animal stood in, or else its clip's."""

    def __init__(self) -> None:
        super().__init__(read_only=True, allow_null=True)

    def get_attribute(self, row: Any) -> int | None:
        track = row if isinstance(row, Track) else row.track
        clip = track.clip if isinstance(row, Bout) else row.clip
        pen: int | None = (track and track.pen_id) or clip.pen_id
        return pen


class SuggestionSerializer(serializers.Serializer[Any]):
    animal = serializers.IntegerField(source="animal.pk")
    name = serializers.CharField(source="animal")
    number = serializers.CharField(help_text="What its tag would show, if that can be told.")
    why = serializers.CharField()


def _suggested(question: Question) -> Response:
    return Response(SuggestionSerializer(suggestions.for_question(question), many=True).data)


class TrackSerializer(serializers.ModelSerializer[Track]):
    pen = PenField()
    model_versions = _model_versions()

    class Meta:
        model = Track
        fields = read_only_fields = [
            *("id", "clip", "index", "trail", "pen", "species", "number", "animal", "named_by"),
            *("start", "end", "started_at", "ended_at", "model_versions"),
        ]


class BehaviourEventSerializer(serializers.ModelSerializer[Bout]):
    clip = _id("track.clip_id")
    pen = PenField()
    animal = _id("track.animal_id", allow_null=True)
    model_versions = _model_versions()

    class Meta:
        model = Bout
        fields = read_only_fields = [
            *(
                "id",
                "clip",
                "track",
                "pen",
                "animal",
                "behaviour",
                "corrected",
                "model_behaviour",
                "distance",
            ),
            *("start", "end", "started_at", "ended_at", "model_versions"),
        ]


class TagReadingSerializer(serializers.ModelSerializer[TagReading]):
    pen = PenField()
    box = serializers.ListField(child=serializers.IntegerField(), allow_null=True, read_only=True)
    lines = serializers.ListField(child=serializers.CharField(), read_only=True)
    model_versions = _model_versions()

    class Meta:
        model = TagReading
        fields = read_only_fields = [
            *("id", "clip", "track", "pen", "number", "lines", "match", "animal", "waiting"),
            *("t", "seen_at", "frames", "box", "model_versions"),
        ]


class SightingSerializer(serializers.ModelSerializer[Sighting]):
    pen = PenField()
    page = serializers.CharField(source="get_absolute_url", read_only=True)
    model_versions = _model_versions()

    class Meta:
        model = Sighting
        fields = read_only_fields = [
            *("id", "clip", "track", "pen", "animal", "named_by", "number"),
            *("t", "seen_at", "page", "model_versions"),
        ]


class TrackViewSet(viewsets.ReadOnlyModelViewSet[Track]):
    """Animals as they were followed through clips."""

    queryset = Track.objects.select_related("clip", "span").order_by("pk")
    serializer_class = TrackSerializer
    filterset_class = TrackFilter

    @extend_schema(responses=SuggestionSerializer(many=True), filters=False)
    @action(detail=True, pagination_class=None)
    def suggestions(self, request: Request, pk: str) -> Response:
        """The animals that it is likely to be. Only a person's decision acts on these."""
        return _suggested(Question.of_track(self.get_object()))


class BehaviourEventViewSet(viewsets.ReadOnlyModelViewSet[Bout]):
    """Bouts of behaviour. A null behaviour was seen but is unknown; time with no bout was not observed."""

    queryset = Bout.objects.select_related("track__clip", "span").order_by("pk")
    serializer_class = BehaviourEventSerializer
    filterset_class = BoutFilter


class TagReadingViewSet(viewsets.ReadOnlyModelViewSet[TagReading]):
    """Tag numbers read, one for each track and number. `?match=unread` lists tags that could not be read."""

    queryset = TagReading.objects.select_related("clip", "span", "track").order_by("pk")
    serializer_class = TagReadingSerializer
    filterset_class = TagReadingFilter

    def filter_queryset(self, queryset: QuerySet[TagReading, Any]) -> QuerySet[TagReading, Any]:
        if self.action == "list" and self.request.query_params.get("match") != Match.UNREAD:
            queryset = queryset.exclude(number="")
        return super().filter_queryset(queryset)

    @extend_schema(responses=SuggestionSerializer(many=True), filters=False)
    @action(detail=True, pagination_class=None)
    def suggestions(self, request: Request, pk: str) -> Response:
        """The animals that this tag is likely to belong to."""
        return _suggested(Question.of_reading(self.get_object()))

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    @action(detail=True)
    def picture(self, request: Request, pk: str) -> HttpResponse:
        """The best view of the tag."""
        if not (picture := self.get_object().pictures.first()):
            raise Http404("No picture of this tag was kept.")
        return HttpResponse(bytes(picture.jpeg), content_type="image/jpeg")


class SightingViewSet(viewsets.ReadOnlyModelViewSet[Sighting]):
    """Each track or close-up that is a known animal, and what named it."""

    queryset = Sighting.objects.select_related("clip", "span", "track").order_by("pk")
    serializer_class = SightingSerializer
    filterset_class = SightingFilter
