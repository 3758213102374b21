"""The figures of the history pages, and the corrections and notes that people add to them."""

from dataclasses import asdict
from typing import Any, cast

import django_filters
import numpy as np
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, routers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.models import Farm, User
from farm.footage.filters import IdFilter
from farm.herd.kinds import EITHER
from farm.herd.models import Animal, Pen
from farm.observations.history import corrections, exporting, marks, notes, reading, tables
from farm.observations.history.figures import STATES
from farm.observations.history.forms import PeriodForm
from farm.observations.history.models import Correction, PenNote
from farm.observations.history.period import Period
from farm.observations.history.reading import History, Subject
from farm.observations.models import Bout

_DAYS = [
    OpenApiParameter(name, {"type": "string", "format": "date"}, description=text)
    for name, text in (
        ("from", "The first day, in the farm's time zone. By default 14 days are given."),
        ("to", "The last day, included."),
    )
]


def _figures(**options: Any) -> serializers.DictField:
    return serializers.DictField(
        help_text="Named figures; null is not observed. See docs/histories.md.", **options
    )


class PeriodSerializer(serializers.Serializer[Any]):
    time_zone = serializers.CharField()
    first_day = serializers.DateField()
    last_day = serializers.DateField()
    simulated = serializers.BooleanField()


class MarkSerializer(serializers.Serializer[Any]):
    date = serializers.DateField()
    group = serializers.CharField(help_text="health, move, birth or note")
    text = serializers.CharField()


class HistorySerializer(PeriodSerializer):
    total = _figures()
    days = serializers.ListField(child=_figures())
    events = MarkSerializer(many=True)


class HistoryRowsSerializer(PeriodSerializer):
    results = serializers.ListField(child=_figures())


class HistoryViewSet(viewsets.GenericViewSet[Any]):
    filter_backends = ()
    pagination_class = None

    def _asked(self) -> tuple[Subject, Period, dict[str, Any]]:
        subject, farm = self.get_object(), Farm.current()
        form = PeriodForm(self.request.query_params, farm, [subject])
        if not form.is_valid():
            raise ValidationError(form.errors.as_data())
        days = {"first_day": form.period.first, "last_day": form.period.last}
        return subject, form.period, {"time_zone": farm.time_zone, **days, "simulated": farm.simulated}

    @extend_schema(parameters=_DAYS, responses=HistorySerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        """Time budgets, bouts and activity for the period and for each day, beside their baselines."""
        subject, period, about = self._asked()
        history = History(subject, period)
        found = {
            "total": tables.rows(tables.whole(history))[0],
            "days": tables.rows(tables.by_day(history)),
            "events": [asdict(mark) for mark in marks.marks_of(subject, period)],
        }
        return Response(about | found)

    @extend_schema(parameters=_DAYS, responses=HistoryRowsSerializer)
    @action(detail=True)
    def hours(self, request: Request, pk: str) -> Response:
        """The ethogram: the seconds spent on each behaviour in every hour."""
        subject, period, about = self._asked()
        return Response(about | {"results": tables.rows(tables.by_hour(subject, period))})

    @extend_schema(
        parameters=[*_DAYS, OpenApiParameter("by", str, enum=list(exporting.ROWS), default="day")],
        responses={(200, "text/csv"): OpenApiTypes.STR},
    )
    @action(detail=True)
    def csv(self, request: Request, pk: str) -> HttpResponse:
        """The history as a spreadsheet, with a row for each day, hour or bout."""
        (subject, period, about), by = self._asked(), request.query_params.get("by", "day")
        if by not in exporting.ROWS:
            raise ValidationError({"by": "An export is by day, hour or bout."})
        content = exporting.as_csv([subject], period, by, about["simulated"])
        return HttpResponse(content, content_type="text/csv; charset=utf-8")


class AnimalHistoryViewSet(HistoryViewSet):
    queryset = Animal.objects.all()


class PenHistoryViewSet(HistoryViewSet):
    queryset = Pen.objects.all()

    @extend_schema(parameters=_DAYS, responses=HistoryRowsSerializer)
    @action(detail=True)
    def animals(self, request: Request, pk: str) -> Response:
        """The seconds of each animal that stayed in the pen during the period."""
        pen, period, about = self._asked()
        members = reading.members(cast(Pen, pen), period)
        spent = {
            animal: tables.rows(tables.time_spent(seconds))[0]
            for animal, seconds in reading.recognised(members, period).items()
        }
        unseen = tables.rows(tables.time_spent(np.zeros(len(STATES))))[0]
        rows = [{"animal": one.pk, "number": one.number, **spent.get(one, unseen)} for one in members]
        return Response(about | {"results": rows})


class CorrectionSerializer(serializers.ModelSerializer[Correction]):
    bout = serializers.PrimaryKeyRelatedField(
        queryset=Bout.objects.all(), write_only=True, help_text="The id of a behaviour event."
    )
    author: Any = serializers.StringRelatedField()

    class Meta:
        model = Correction
        fields = ["id", "bout", "behaviour", "start", "end", "note", "clip", "tracks", "author", "made_at"]
        read_only_fields = ["clip", "tracks", "made_at"]
        extra_kwargs = {
            "behaviour": {"required": True},
            "start": {"required": False},
            "end": {"required": False},
        }

    def create(self, validated_data: dict[str, Any]) -> Correction:
        return corrections.correct(self.context["request"].user, **validated_data)


class CorrectionFilter(django_filters.FilterSet):
    clip, animal, pen = (
        IdFilter("clip__pk"),
        IdFilter("tracks__animal__pk", distinct=True),
        IdFilter("clip__pen__pk"),
    )


class CorrectionViewSet(
    mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Correction]
):
    """What people say an animal did. Without `start` and `end`, a correction covers the whole bout."""

    queryset = (
        Correction.objects.defer("path").select_related("author").prefetch_related("tracks").order_by("pk")
    )
    serializer_class = CorrectionSerializer
    filterset_class = CorrectionFilter
    write_ability = corrections.ABILITIES

    def perform_destroy(self, instance: Correction) -> None:
        corrections.withdraw(cast(User, self.request.user), instance)


class PenNoteSerializer(serializers.ModelSerializer[PenNote]):
    author: Any = serializers.StringRelatedField()

    class Meta:
        model = PenNote
        fields = ["id", "pen", "date", "text", "author"]

    def create(self, validated_data: dict[str, Any]) -> PenNote:
        pen, day, text = (validated_data[name] for name in ("pen", "date", "text"))
        return notes.note_pen(self.context["request"].user, pen, day, text)


class PenNoteFilter(django_filters.FilterSet):
    pen = IdFilter("pen__pk")


class PenNoteViewSet(
    mixins.CreateModelMixin, mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[PenNote]
):
    """Notes on a pen's days. An animal's notes are among its events."""

    queryset = PenNote.objects.select_related("author").order_by("pk")
    serializer_class = PenNoteSerializer
    filterset_class = PenNoteFilter
    write_ability = EITHER

    def perform_destroy(self, instance: PenNote) -> None:
        notes.delete(cast(User, self.request.user), instance)


def register(router: routers.BaseRouter) -> None:
    router.register("animal-histories", AnimalHistoryViewSet, basename="animal-history")
    router.register("pen-histories", PenHistoryViewSet, basename="pen-history")
    router.register("bout-corrections", CorrectionViewSet, basename="bout-correction")
    router.register("pen-notes", PenNoteViewSet, basename="pen-note")
