"""What the herd's pages show of the footage."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django import template
from django.db.models import Exists, F, OuterRef, Q, Sum

from farm.footage import wording
from farm.footage.models import Span
from farm.herd.models import Animal, Pen
from farm.observations import budgets
from farm.observations.models import Bout, Sighting, Track

register = template.Library()


def _seconds_by(bouts: Any, *fields: str) -> list[tuple[Any, ...]]:
    return list(bouts.values_list(*fields).annotate(seconds=Sum(F("end") - F("start"))).order_by())


@register.simple_tag
def sightings_of(animal: Animal, most: int) -> list[tuple[Sighting, list[budgets.Share]]]:
    """A trail through a camera's clips is one sighting, at its latest minute."""
    goes_on = Exists(
        Track.objects.filter(trail=OuterRef("track__trail"), started_at__gt=OuterRef("track__started_at"))
    )
    sightings = animal.sightings.filter(~goes_on).select_related("clip__pen", "track__pen")
    latest = list(sightings.order_by("-seen_at")[:most])
    followed = {sighting.clip_id for sighting in latest if sighting.track_id}
    tracks = Track.along_trails([sighting.track for sighting in latest if sighting.track])
    times = defaultdict(list)
    for trail, track, *spent in _seconds_by(
        Bout.objects.filter(track__in=tracks), "track__trail", "track", "behaviour"
    ):
        times[trail or track].append(tuple(spent))
    return [
        (sighting, budgets.shares(times[sighting.track and (sighting.track.trail or sighting.track.pk)]))
        for sighting in latest
        if sighting.track_id or sighting.clip_id not in followed
    ]


@register.simple_tag
def glance_at(pen: Pen) -> dict[str, Any] | None:
    """The latest footage in which the pen could be seen, and its behaviour over the day that led up to it."""
    uploads = pen.clips.filter(from_camera=False)
    clip = uploads.filter(spans__index=0).order_by("-recorded_at").first()
    count = pen.head_counts.select_related("span__clip").order_by("-at").first()
    if count and (clip is None or count.at > clip.recorded_at):
        clip, heads = count.span.clip, count.heads
    elif clip:
        heads = clip.spans.latest("index").head_count
    else:
        return None
    since = clip.recorded_at - timedelta(days=1)
    day, counts = (
        uploads.filter(recorded_at__gt=since, kind=clip.Kind.VIDEO),
        pen.head_counts.filter(at__gt=since),
    )
    uploaded = Span.objects.filter(clip__in=day).aggregate(all=Sum(F("end") - F("start"), default=0.0))["all"]
    in_the_pen = Q(track__pen=pen) | Q(track__pen=None, track__clip__pen=pen)
    clips = day.values("pk").union(counts.values("span__clip"))
    return {
        "clip": clip,
        "heads": heads,
        "watched": uploaded + counts.aggregate(all=Sum("observed", default=0.0))["all"],
        "shares": budgets.shares(
            _seconds_by(Bout.objects.filter(in_the_pen, track__clip__in=clips), "behaviour")
        ),
    }


@register.filter
def spent(shares: list[budgets.Share]) -> str:
    """As in "Eating 12 s, behaviour unknown 3 s"."""
    parts = [
        share.behaviour.replace(budgets.UNKNOWN, "behaviour unknown")
        + (f" {wording.length(share.seconds)}" if share.seconds else "")
        for share in shares
    ]
    return ", ".join(parts).capitalize() or "Behaviour unknown"
