"""`reports/`: the printable books, in the words of their pages."""

from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.models import Farm
from farm.herd.display.periods import Period
from farm.herd.display.reports import REPORTS
from farm.herd.models import Species
from farm.herd.views.reports import period_form


class BookQuery(serializers.Serializer[Any]):
    start = serializers.DateField(required=False, help_text="By default, a year ago.")
    end = serializers.DateField(required=False, help_text="Included. By default, today.")
    species = serializers.ChoiceField(Species.choices, required=False)
    page = serializers.IntegerField(required=False, min_value=1)


class BookRowSerializer(serializers.Serializer[Any]):
    cells = serializers.DictField(child=serializers.CharField(), help_text="By the heading of each column.")


class ReportViewSet(viewsets.GenericViewSet[Any]):
    filter_backends = ()
    lookup_field, lookup_value_regex = "name", "|".join(REPORTS)

    @extend_schema(
        parameters=[OpenApiParameter("name", str, OpenApiParameter.PATH, enum=list(REPORTS)), BookQuery],
        responses=BookRowSerializer(many=True),
    )
    def retrieve(self, request: Request, name: str) -> Response:
        """The herd register, the movement record, the medicine book or the pen moves."""
        book, form = REPORTS[name], period_form(request.query_params, Farm.current().today())
        if not form.is_valid():
            raise ValidationError(form.errors.as_data())
        keys: Any = self.paginate_queryset(book.select(Period(**form.cleaned_data)))  # type: ignore[arg-type]
        rows = [{"cells": dict(zip(book.columns, row, strict=True))} for row in book.rows(keys)]
        return self.get_paginated_response(rows)
