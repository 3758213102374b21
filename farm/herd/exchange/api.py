"""`imports/` and `exports/`: CSV and Excel files."""

from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import parsers, routers, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.api_access import sender
from farm.accounts.models import Farm
from farm.accounts.roles import Ability
from farm.herd.exchange.errors import UnreadableFile
from farm.herd.exchange.importing import import_file
from farm.herd.exchange.options import Options
from farm.herd.exchange.reading.columns import IGNORE, Column
from farm.herd.exchange.reading.files import check_size
from farm.herd.exchange.report import Report
from farm.herd.exchange.views import exported
from farm.herd.exchange.writing import XLSX_TYPE
from farm.herd.models import Animal, Species
from farm.herd.search import AnimalFilter, animal_filter
from farm.rest import validated


def _one_of(*values: str) -> serializers.ChoiceField:
    return serializers.ChoiceField(values, required=False)


class ImportSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    preview = serializers.BooleanField(default=False, help_text="Say what it would do, and save nothing.")
    fingerprint = serializers.CharField(required=False, help_text="A preview's: save only those changes.")
    columns = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Each as `Heading=visual` or `3=ignore`."
    )
    date_order, decimal = _one_of("dmy", "mdy"), _one_of("point", "comma")
    stored_dates = _one_of("keep", "swap")
    unit, species = _one_of(*Farm.WeightUnit.values), _one_of(*Species.values)
    weighed_on = serializers.DateField(required=False)
    sheet = serializers.CharField(required=False, trim_whitespace=False)

    def validate_columns(self, given: list[str]) -> dict[str, str]:
        columns = {heading: use for heading, _, use in (text.rpartition("=") for text in given)}
        if "" in columns or set(columns.values()) - {IGNORE, *Column}:
            raise serializers.ValidationError(
                f"Write Heading=USE, with one of: {', '.join([*Column, IGNORE])}."
            )
        return columns


class ImportEntrySerializer(serializers.Serializer[Any]):
    row = serializers.IntegerField()
    animal = serializers.CharField()
    is_new = serializers.BooleanField()
    changes = serializers.ListField(child=serializers.CharField())


class ImportReportSerializer(serializers.Serializer[Any]):
    saved = serializers.BooleanField()
    change = serializers.IntegerField(source="change_id", allow_null=True, help_text="For undoing it.")
    summary = serializers.CharField()
    fingerprint = serializers.CharField()
    notes = serializers.ListField(child=serializers.CharField())
    entries = ImportEntrySerializer(many=True)


class ImportViewSet(viewsets.ViewSet):
    parser_classes = [parsers.MultiPartParser]
    write_ability = Ability.RECORD

    @extend_schema(request=ImportSerializer, responses={200: ImportReportSerializer})
    def create(self, request: Request) -> Response:
        """Import all of a file or none. A 400 has its bad rows under `file`, and asks what it leaves open."""
        given = validated(ImportSerializer, request.data)
        file, save, expected = given.pop("file"), not given.pop("preview"), given.pop("fingerprint", None)
        try:
            check_size(file.size)
            options = Options(**given)
            report = import_file(
                file.read(), file.name, options, sender(request), save=save, expected=expected
            )
        except UnreadableFile as error:
            raise ValidationError({"file": str(error)}) from error
        if report.blocked:
            raise ValidationError(_obstacles(report))
        if save and not report.saved:
            raise ValidationError({"fingerprint": "The herd or the file has changed since that preview."})
        return Response(ImportReportSerializer(report).data)


def _obstacles(report: Report) -> dict[str, list[str]]:
    found = {"file": [str(problem) for problem in report.problems]} if report.problems else {}
    for option in sorted(report.unanswered):
        question = report.questions[option]
        found[option] = [question.text, *(f"{value}: {label}" for value, label in question.choices)]
    return found


class ExportViewSet(viewsets.GenericViewSet[Animal]):
    queryset = Animal.objects.none()
    filterset_class = AnimalFilter
    lookup_field, lookup_value_regex = "what", "animals|weights"

    @extend_schema(
        parameters=[
            OpenApiParameter("what", str, OpenApiParameter.PATH, enum=["animals", "weights"]),
            OpenApiParameter("type", str, enum=["csv", "xlsx"], default="csv"),
        ],
        filters=True,
        responses={(200, "text/csv"): OpenApiTypes.STR, (200, XLSX_TYPE): OpenApiTypes.BINARY},
    )
    def retrieve(self, request: Request, what: str) -> HttpResponse:
        """The animals on the farm, or those that fit the filters, or their weights, as a file."""
        chosen, file_type = animal_filter(request.query_params), request.query_params.get("type", "csv")
        if not chosen.is_valid():
            raise ValidationError(chosen.form.errors.as_data())
        if file_type not in ("csv", "xlsx"):
            raise ValidationError({"type": "Choose csv or xlsx."})
        return exported(chosen.qs, what, file_type)


def register(router: routers.BaseRouter) -> None:
    router.register("imports", ImportViewSet, basename="import")
    router.register("exports", ExportViewSet, basename="export")
