"""`herd-changes/`: who changed what, and undoing it."""

from typing import Any

import django_filters
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.api_access import sender
from farm.footage.filters import IdFilter, since, until
from farm.herd import removal
from farm.herd.kinds import EITHER
from farm.herd.lookup import touching
from farm.herd.models import Animal, Change, Revision


class HerdChangeSerializer(serializers.ModelSerializer[Change]):
    author = serializers.CharField(source="author_name", read_only=True)

    class Meta:
        model = Change
        fields = read_only_fields = ["id", "at", "author", "source", "summary", "undone_in"]


class RevisionSerializer(serializers.ModelSerializer[Revision]):
    values = serializers.DictField(source="fields", help_text="Each field's value before and after.")

    class Meta:
        model = Revision
        fields = ["id", "action", "record_type", "record_id", "animal", "values"]


class ChangeFilter(django_filters.FilterSet):
    animal = IdFilter(method="about")
    since, until = since("at"), until("at")

    class Meta:
        model = Change
        fields = ["source"]

    def about(self, changes: QuerySet[Change], _: str, pk: int) -> QuerySet[Change]:
        animal = Animal.with_deleted.filter(pk=pk).first()
        return changes.filter(touching(animal)) if animal else changes.none()


class ChangeViewSet(viewsets.ReadOnlyModelViewSet[Change]):
    """Changes to the herd's records, newest first. Each is one action by one author."""

    queryset = Change.objects.order_by("-pk")
    serializer_class = HerdChangeSerializer
    filterset_class: Any = ChangeFilter
    # An undo needs the rights to each kind of record that it touches.
    write_ability = EITHER

    @extend_schema(responses=RevisionSerializer(many=True))
    @action(detail=True, filter_backends=())
    def revisions(self, request: Request, pk: str) -> Response:
        """What it did to records that already existed."""
        page: Any = self.paginate_queryset(self.get_object().revisions.order_by("pk"))  # type: ignore[arg-type]
        return self.get_paginated_response(RevisionSerializer(page, many=True).data)

    @extend_schema(request=None, responses={201: HerdChangeSerializer})
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Undo it, unless later records rest on it. The reply is the change that does so."""
        change = removal.undo_as(sender(request), self.get_object(), Change.Source.API)
        return Response(HerdChangeSerializer(change).data, status=201)
