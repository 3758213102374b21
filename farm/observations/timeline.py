"""A stretch of one clip's tracks and bouts, laid out for its page."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

from farm.footage import boxes
from farm.footage.models import Clip
from farm.observations import budgets
from farm.observations.models import Bout, Track

WINDOW = 300  # seconds on one timeline, so that ten hours make a page no heavier than five minutes


def asked_moment(request: HttpRequest) -> float:
    """The seconds in `?t=`, or the start of the clip if they make no sense."""
    with suppress(ValueError):
        if 0 <= (t := float(request.GET.get("t", ""))) < 1e9:
            return t
    return 0


@dataclass
class Bar:
    name: str
    start: float
    end: float
    left: float  # percent of the window
    width: float


@dataclass
class Row:
    track: Track
    start: float
    bars: list[Bar]
    shares: list[budgets.Share]


class Timeline:
    """The window of the clip that holds `t`."""

    def __init__(self, clip: Clip, t: float) -> None:
        self.clip = clip
        self.length = max(clip.duration or 0, clip.analysed_to)
        windows = max(round(self.length / WINDOW), 1)  # the last takes up the remainder
        index = min(int(t // WINDOW), windows - 1)
        self.start = index * WINDOW
        self.end = self.length if index == windows - 1 else self.start + WINDOW
        self.earlier = self.start - WINDOW if index else None
        self.later = self.end if index < windows - 1 else None

    def bar(self, name: str, start: float, end: float) -> Bar:
        start, end = max(start, self.start), min(end, self.end)
        if self.end <= self.start:
            return Bar(name, start, end, 0, 100)
        scale = 100 / (self.end - self.start)
        return Bar(name, start, end, (start - self.start) * scale, (end - start) * scale)

    def analysed(self) -> list[Bar]:
        spans = self.clip.spans.filter(end__gte=self.start, start__lte=self.end)
        return [self.bar("analysed", span.start, span.end) for span in spans]

    def blind(self) -> list[list[Any]]:
        """The first few stretches in which its camera could not see."""
        spans = self.clip.spans.filter(end__gte=self.start, start__lte=self.end).order_by("index")
        found = spans.values_list("blind", flat=True) if self.clip.from_camera else ()
        return [stretch for stretches in found for stretch in stretches][:3]

    def rows(self) -> list[Row]:
        """Recognised animals first."""
        rows = []
        for track, bouts in _tracks_with_bouts(self.clip, self.start, self.end):
            bars = [self.bar(bout.behaviour or budgets.UNKNOWN, bout.start, bout.end) for bout in bouts]
            shares = budgets.shares((bar.name, bar.end - bar.start) for bar in bars)
            rows.append(Row(track, max(track.start, self.start), bars, shares))
        return sorted(rows, key=lambda row: (not row.track.animal_id, not row.track.number, row.track.index))


def _tracks_with_bouts(clip: Clip, start: float, end: float) -> list[tuple[Track, list[Bout]]]:
    during = {"end__gte": start, "start__lte": end}
    tracks: QuerySet[Track] = clip.tracks.filter(**during)
    bouts = defaultdict(list)
    for bout in Bout.objects.filter(track__in=tracks, **during).order_by("start"):
        bouts[bout.track_id].append(bout)
    return [(track, bouts[track.pk]) for track in tracks.select_related("animal")]


def overlay(clip: Clip, t: float) -> dict[str, Any]:
    """The boxes of the span that holds `t`, labelled as things now stand. The last span has no `end`."""
    span = clip.spans.filter(start__lte=t).order_by("-index").first()
    following = clip.spans.filter(start__gt=t).order_by("index").first()
    found = {"start": span.start if span else 0, "end": following.start if following else None}
    if span is None:
        return found | {"frames": [], "tracks": {}}
    tracks = {
        track.index: {
            "label": f"{track.number}? {track}" if track.number and not track.animal else str(track),
            "bouts": [[bout.start, bout.end, bout.behaviour] for bout in bouts],
        }
        for track, bouts in _tracks_with_bouts(clip, span.start, span.end)
    }
    return found | {"frames": boxes.read(span.boxes_file), "tracks": tracks}
