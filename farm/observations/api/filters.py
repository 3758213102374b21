"""Filters on results. Each also picks an order that an index has, so that a page never sorts them all."""

from datetime import timedelta
from typing import Any

import django_filters
from django.db.models import BigIntegerField, F, Q, QuerySet
from django.db.models.expressions import RawSQL

from farm.footage.filters import IdFilter, since, until
from farm.footage.models import Clip
from farm.observations.models import Bout, Sighting, TagReading, Track

_ROUNDING = 1.0


class ResultFilter(django_filters.FilterSet):
    pen = IdFilter(method="in_pen")
    # The paths from a row to its track and its clip, and the column that says when it starts.
    to_track, to_clip, start = "track__", "clip", "seen_at"
    order_in_pen: tuple[str, ...] = ("clip__id", "pk")

    def in_pen(self, rows: QuerySet[Any], _: str, pen: int) -> QuerySet[Any]:
        in_zone, in_no_zone = Q((f"{self.to_track}pen__pk", pen)), Q((f"{self.to_track}pen", None))
        return rows.filter(in_zone | (in_no_zone & Q((f"{self.to_clip}__pen__pk", pen))))

    def filter_queryset(self, queryset: QuerySet[Any]) -> QuerySet[Any]:
        rows: QuerySet[Any] = super().filter_queryset(queryset)
        asked = {name: value for name, value in self.form.cleaned_data.items() if value not in (None, "")}
        if asked.keys() & {"clip", "track", "trail", "number"}:
            return rows  # few
        if asked.keys() & {"since", "until"}:
            return self.in_time_order(rows, asked)
        if "animal" in asked:
            return self.of_animal(rows)
        if "pen" in asked:
            zoned = Track.objects.filter(pen__pk=asked["pen"]).values("clip")
            clips = Clip.objects.filter(pen__pk=asked["pen"]).values("pk").union(zoned, all=True)
            return rows.filter((f"{self.to_clip}__in", clips)).order_by(*self.order_in_pen)
        return rows

    def in_time_order(self, rows: QuerySet[Any], asked: dict[str, Any]) -> QuerySet[Any]:
        return rows.order_by(self.start, "pk")

    def of_animal(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows


class StretchFilter(ResultFilter):
    """`since` and `until` keep whatever overlaps the period."""

    since, until = since("ended_at"), until("started_at")
    start = "started_at"

    def in_time_order(self, rows: QuerySet[Any], asked: dict[str, Any]) -> QuerySet[Any]:
        if "since" in asked:
            # Only starts have an index. Nothing that overlaps began earlier than the longest row is long.
            lengths = rows.model.objects.annotate(length=F("end") - F("start"))
            longest = lengths.order_by("-length").values_list("length", flat=True).first() or 0
            rows = rows.filter(started_at__gte=asked["since"] - timedelta(seconds=longest + _ROUNDING))
        return super().in_time_order(rows, asked)


class TrackFilter(StretchFilter):
    clip, animal, trail = IdFilter("clip__pk"), IdFilter("animal__pk"), IdFilter("trail")
    to_track, order_in_pen = "", ("clip__id", "index", "pk")

    class Meta:
        model = Track
        fields = ["species", "number", "named_by"]


class BoutFilter(StretchFilter):
    clip, track, animal = IdFilter("track__clip__pk"), IdFilter("track__pk"), IdFilter("track__animal__pk")
    to_clip, order_in_pen = "track__clip", ("track__clip__id", "track__index", "pk")

    class Meta:
        model = Bout
        fields = ["behaviour"]

    def of_animal(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        # Django would name the bout's own column, which SQLite does not see is in order already.
        return rows.order_by(RawSQL('"observations_track"."id"', [], BigIntegerField()).asc(), "pk")


class TagReadingFilter(ResultFilter):
    clip, track, animal = IdFilter("clip__pk"), IdFilter("track__pk"), IdFilter("animal__pk")
    since, until = since("seen_at"), until("seen_at")

    class Meta:
        model = TagReading
        fields = ["number", "match", "waiting"]


class SightingFilter(TagReadingFilter):
    class Meta:
        model = Sighting
        fields = ["named_by"]

    def of_animal(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows.order_by("seen_at", "pk")
