"""A trail is one animal followed through a camera's clips, with a track in each. All its tracks agree."""

from collections.abc import Collection
from copy import copy
from datetime import datetime

from django.db.models import Max, Min

from farm.footage.models import Clip
from farm.observations.models import Track


def _extents(tracks: Collection[Track]) -> dict[int | None, tuple[datetime, datetime]]:
    rows = Track.objects.filter(trail__in={track.trail for track in tracks} - {None}).values_list("trail")
    return {trail: (start, end) for trail, start, end in rows.annotate(Min("started_at"), Max("ended_at"))}


def rivals(clip: Clip, tracks: Collection[Track], animal_ids: Collection[int | None]) -> list[Track]:
    """A track of each other trail that claims one of these animals while one of these trails goes on."""
    extents = _extents(tracks) if animal_ids else {}
    if not extents:
        return []
    starts, ends = zip(*extents.values(), strict=True)
    first = Track.objects.filter(trail__in=extents).aggregate(first=Min("clip__recorded_at"))["first"]
    clips = Clip.objects.filter(camera=clip.camera_id or 0, recorded_at__range=(first, max(ends)))
    found = Track.objects.filter(clip__in=clips, claimed__in=animal_ids, ended_at__gt=min(starts))
    return list(
        {track.trail: track for track in found.exclude(trail=None).exclude(trail__in=extents)}.values()
    )


def whole(clip: Clip, tracks: list[Track]) -> list[Track]:
    """The tracks, each as long as its trail in this clip's seconds. They are for comparing, not saving."""
    extents, stretched = _extents(tracks), list(map(copy, tracks))
    for track in stretched:
        if track.trail in extents:
            track.start, track.end = ((at - clip.recorded_at).total_seconds() for at in extents[track.trail])
    return stretched


def hand_on_claims(tracks: list[Track]) -> list[Track]:
    """Give the rest of each trail its track's claim. Returns those that have yet to follow it."""
    settled: dict[int | None, Track] = {track.trail: track for track in tracks if track.trail}
    kinds = Track.objects.filter(trail__in=settled).values_list("trail", "claimed", "animal", "named_by")
    behind: list[Track] = []
    for trail, claimed, animal, named_by in list(kinds.distinct()):
        due = settled[trail]
        if (claimed, animal, named_by) != (due.claimed_id, due.animal_id, due.named_by):
            rows = Track.objects.filter(trail=trail, claimed=claimed, animal=animal, named_by=named_by)
            behind += rows.select_related("clip")
            rows.update(claimed=due.claimed_id)
    return behind


def bequeath(clip: Clip) -> list[Track]:
    """Before a clip's results go: the numbers read in it pass to each trail's first track in another clip."""
    others = Track.objects.filter(trail__in=clip.tracks.exclude(trail=None).values("trail")).exclude(
        clip=clip
    )
    firsts = others.values("trail").annotate(first=Min("pk")).values("first")
    heirs = list(Track.objects.filter(pk__in=firsts).select_related("clip"))
    for heir in heirs:
        clip.readings.filter(track__trail=heir.trail, stands=True).update(
            clip=heir.clip, span=heir.span_id, track=heir, t=heir.start, seen_at=heir.started_at, box=None
        )
    return heirs
