"""Write a span's tracks, bouts and tag readings, joining them to what earlier spans left."""

from datetime import timedelta

from django.db.models import F

from farm.footage.cameras.models import Coverage, HeadCount, Visit
from farm.footage.models import Clip, Span
from farm.observations import readings
from farm.observations.models import Bout, Track
from vision.results import SpanResult

_SAME_MOMENT = 0.001
_OUT_OF_SIGHT = timedelta(seconds=10)  # longer than the tracker waits for an animal


def store(span: Span, result: SpanResult, trailed: bool = False) -> list[Track]:
    """`trailed` tracks come from a tracker that goes on from one of a camera's clips to the next."""
    tracks = _store_tracks(span, result)
    if trailed:
        _join_trails(span.clip, result, tracks)
    _store_bouts(span, result, tracks)
    readings.store(span, result, tracks)
    return list(tracks.values())


def shift_times(clip: Clip, by: timedelta) -> None:
    for rows in (clip.tracks.all(), Bout.objects.filter(track__clip=clip)):
        rows.update(started_at=F("started_at") + by, ended_at=F("ended_at") + by)
    for moments in (clip.readings, clip.sightings):
        moments.update(seen_at=F("seen_at") + by)
    Visit.objects.filter(span__clip=clip).update(started_at=F("started_at") + by)
    for counts in (Coverage, HeadCount):
        counts.objects.filter(span__clip=clip).update(at=F("at") + by)


def _store_tracks(span: Span, result: SpanResult) -> dict[int, Track]:
    clip = span.clip
    tracks = {track.index: track for track in clip.tracks.filter(index__in=[t.id for t in result.tracks])}
    for seen in result.tracks:
        if seen.id not in tracks:
            start = max(seen.start, 0)
            tracks[seen.id] = Track(clip=clip, index=seen.id, start=start, started_at=clip.time_at(start))
        track = tracks[seen.id]
        track.span, track.species, track.number = span, seen.species, seen.number
        track.end, track.ended_at = seen.end, clip.time_at(seen.end)
        track.save()
    return tracks


def _join_trails(clip: Clip, result: SpanResult, tracks: dict[int, Track]) -> None:
    new = [seen for seen in result.tracks if tracks[seen.id].trail is None]
    trails: dict[int, int | None] = {}
    if carried := [seen.id for seen in new if seen.start < 0]:
        earlier = Clip.objects.filter(camera=clip.camera_id or 0, recorded_at__lt=clip.recorded_at)
        if before := earlier.order_by("-recorded_at").first():
            lately = before.tracks.filter(index__in=carried, ended_at__gte=clip.recorded_at - _OUT_OF_SIGHT)
            trails = dict(lately.values_list("index", "trail"))
    for seen in new:
        track = tracks[seen.id]
        track.trail = trails.get(seen.id) or track.pk
        track.save(update_fields=["trail"])


def _store_bouts(span: Span, result: SpanResult, tracks: dict[int, Track]) -> None:
    clip = span.clip
    earliest = min((seen.bouts[0].start for seen in result.tracks if seen.bouts), default=span.start)
    recent = Bout.objects.filter(track__in=tracks.values(), end__gte=earliest - _SAME_MOMENT)
    last = {bout.track_id: bout for bout in recent.select_related("span").order_by("end")}
    new = []
    for seen in result.tracks:
        track = tracks[seen.id]
        bouts = [
            Bout(
                track=track,
                span=span,
                behaviour=bout.behaviour,
                start=bout.start,
                end=bout.end,
                started_at=clip.time_at(bout.start),
                ended_at=clip.time_at(bout.end),
                distance=bout.distance,
            )
            for bout in seen.bouts
        ]
        if bouts and (before := last.get(track.pk)) and _goes_on(before, bouts[0]):
            rest = bouts.pop(0)
            measured = [bout.distance for bout in (before, rest) if bout.distance is not None]
            Bout.objects.filter(pk=before.pk).update(
                span=span, end=rest.end, ended_at=rest.ended_at, distance=sum(measured) if measured else None
            )
        new += bouts
    Bout.objects.bulk_create(new)


def _goes_on(before: Bout, after: Bout) -> bool:
    """A change of model ends a bout, so that each bout names the versions that made it."""
    return (
        before.behaviour == after.behaviour
        and not before.corrected
        and abs(after.start - before.end) <= _SAME_MOMENT
        and before.span.model_versions == after.span.model_versions
    )
