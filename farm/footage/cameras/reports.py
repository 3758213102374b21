"""What a camera counted and recorded over a period, for its pages and the API."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum

from farm.footage.cameras.models import Camera, Coverage, Visit, Zone
from farm.footage.models import Clip, Span

_LONGEST_CLIP = timedelta(hours=12)
_SEAMLESS = 2.0  # seconds


def _coverage(camera: Camera, since: datetime, until: datetime) -> QuerySet[Coverage]:
    return Coverage.objects.filter(camera=camera, at__gte=since, at__lt=until)


def observed_seconds(camera: Camera, since: datetime, until: datetime) -> float:
    return _coverage(camera, since, until).aggregate(seconds=Sum("observed"))["seconds"] or 0


def heat_cells(camera: Camera, since: datetime, until: datetime) -> Any:
    from farm.footage.cameras import heat  # it brings NumPy, which other pages do without

    return heat.total(_coverage(camera, since, until).values_list("heat", flat=True).iterator())


def zone_totals(camera: Camera, since: datetime, until: datetime) -> list[dict[str, Any]]:
    """For each feeder, water and gate."""
    totals = []
    for zone in camera.zones.exclude(kind__in=[Zone.Kind.PEN, Zone.Kind.IGNORE]):
        counts = zone.visits.filter(started_at__gte=since, started_at__lt=until).aggregate(
            visits=Count("pk", filter=Q(begins=True, direction=None)),
            seconds=Sum("seconds", default=0.0),
            inwards=Count("pk", filter=Q(direction=Visit.Direction.IN)),
            outwards=Count("pk", filter=Q(direction=Visit.Direction.OUT)),
        )
        totals.append({"zone": zone, **counts})
    return totals


def latest_visits(camera: Camera, since: datetime, until: datetime, count: int) -> list[Visit]:
    visits = Visit.objects.filter(
        zone__camera=camera, started_at__gte=since, started_at__lt=until, begins=True
    )
    return list(visits.select_related("zone", "track__animal", "track__clip").order_by("-started_at")[:count])


class Recordings:
    """A camera's clips in a period, in seconds from its start."""

    def __init__(self, camera: Camera, since: datetime, until: datetime) -> None:
        self._since, self.length = since, (until - since).total_seconds()
        near = camera.clips.filter(recorded_at__gt=since - _LONGEST_CLIP, recorded_at__lt=until)
        self._clips = [
            clip for clip in near.order_by("recorded_at") if self._start(clip) + (clip.duration or 0) > 0
        ]
        self._blind = Span.objects.filter(clip__in=near).exclude(blind=[]).values_list("clip", "blind")

    def _start(self, clip: Clip) -> float:
        return round((clip.recorded_at - self._since).total_seconds(), 3)

    def playlist(self) -> list[list[Any]]:
        return [
            [clip.pk, self._start(clip), clip.duration or 0, clip.width, clip.height, bool(clip.expired_at)]
            for clip in self._clips
        ]

    def stretches(self) -> list[dict[str, Any]]:
        """Those that come later are drawn over those before."""
        starts = {clip.pk: self._start(clip) for clip in self._clips}
        found: dict[str, list[tuple[float, float]]] = {
            name: [] for name in ("unanalysed", "observed", "blind", "expired")
        }
        for clip in self._clips:
            start = starts[clip.pk]
            found["expired" if clip.expired_at else "unanalysed"].append(
                (start, start + (clip.duration or 0))
            )
            if clip.analysed_to:
                found["observed"].append((start, start + clip.analysed_to))
        for pk, blind in self._blind:
            found["blind"] += [(starts[pk] + a, starts[pk] + b) for a, b, _ in blind if pk in starts]
        return [
            {"name": name, "start": start, "seconds": end - start}
            for name, parts in found.items()
            for start, end in _joined(parts)
        ]


def _joined(parts: list[tuple[float, float]]) -> list[list[float]]:
    joined: list[list[float]] = []
    for start, end in sorted(parts):
        if joined and start - joined[-1][1] <= _SEAMLESS:
            joined[-1][1] = max(end, joined[-1][1])
        else:
            joined.append([start, end])
    return joined
