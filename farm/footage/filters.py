"""Query strings that narrow clips and results, the same on pages and in the API."""

from datetime import UTC, datetime
from typing import Any

import django_filters
from django import forms
from django.db.models import QuerySet
from django_filters.fields import IsoDateTimeField
from drf_spectacular.utils import extend_schema_field

from farm.footage.models import Clip
from farm.observations.models import Sighting

EARLIEST, LATEST = datetime(1000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


@extend_schema_field(int)
class IdFilter(django_filters.NumberFilter):
    """An id that matches nothing gives an empty list, without a query to look it up."""

    field_class = forms.IntegerField


class MomentField(IsoDateTimeField):
    def to_python(self, value: Any) -> Any:
        moment = super().to_python(value)
        # The first and last years overflow when a time zone or a duration is applied.
        return moment and min(max(moment, EARLIEST), LATEST)


class MomentFilter(django_filters.IsoDateTimeFilter):
    field_class = MomentField


def since(field: str) -> django_filters.Filter:
    return MomentFilter(field, "gte", help_text="At or after this ISO 8601 time.")


def until(field: str) -> django_filters.Filter:
    return MomentFilter(field, "lt", help_text="Before this ISO 8601 time.")


class ClipFilter(django_filters.FilterSet):
    animal = IdFilter(method="showing")
    pen, camera = IdFilter("pen__pk"), IdFilter("camera__pk")
    since = since("recorded_at")
    until = until("recorded_at")

    class Meta:
        model = Clip
        fields = ["status", "kind", "from_camera"]

    def showing(self, clips: QuerySet[Clip], name: str, animal: Any) -> QuerySet[Clip]:
        return clips.filter(pk__in=Sighting.objects.filter(animal__pk=animal).values("clip"))
