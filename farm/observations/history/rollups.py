"""Keeps the tallies true to the bouts. Whatever changes a clip's results calls `follow` afterwards."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from math import inf

from django.db import connection, transaction
from django.db.models import Min

from farm.footage.models import Clip
from farm.observations.history.models import UNTIMED, CountedClip
from farm.observations.models import Bout, Track

_TALLY_LOCK = 0x74616C6C


def milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)


@transaction.atomic
def follow(clip_id: int, start: float = 0, end: float = inf) -> None:
    """Redo the tallies that these seconds of the clip count in, or counted in. The clip may be gone."""
    from farm.observations.history import tallying  # it brings NumPy, which most commands do without

    if connection.vendor == "postgresql":
        # Two cameras' workers share a pen's tallies, so they take turns, as SQLite's do anyway.
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_TALLY_LOCK])
    before, now = CountedClip.objects.filter(pk=clip_id).first(), _as_it_stands(clip_id)
    if now:
        now.save(force_insert=before is None)
    elif before:
        CountedClip.objects.filter(pk=clip_id).delete()

    if before and now and (before.start, before.pen_id) == (now.start, now.pen_id):
        gone = CountedClip(start=before.start, end=before.end)
        gone.animal_ids = list({*before.animal_ids} - {*now.animal_ids})
        gone.zone_pen_ids = list(before.pen_ids - now.pen_ids)
        tallying.redo(gone)
        now.end = max(before.end, now.end)
        tallying.redo(now, _start_of_bouts_under_way(clip_id, start), end)
    else:
        for counted in filter(None, (before, now)):
            tallying.redo(counted)


def follow_tracks(tracks: Iterable[Track]) -> None:
    """After these tracks were given another animal, or none."""
    by_clip = defaultdict(list)
    for track in tracks:
        by_clip[track.clip_id].append(track)
    for clip_id, its in by_clip.items():
        follow(clip_id, min(track.start for track in its), max(track.end for track in its))


def _as_it_stands(clip_id: int) -> CountedClip | None:
    """None while the clip holds no stretch of time, as a photo never does."""
    from farm.observations.history import recognisers

    clip = Clip.objects.filter(pk=clip_id).first()
    if clip is None or clip.is_photo or not clip.analysed_to:
        return None
    tracks = list(Track.objects.filter(clip=clip).values_list("animal", "pen").distinct())
    versions = clip.spans.order_by("index").values_list("model_versions", flat=True)
    counted = CountedClip(
        clip_id=clip_id,
        pen_id=clip.pen_id,
        zone_pen_ids=sorted({pen for _, pen in tracks if pen}),
        animal_ids=sorted({animal for animal, _ in tracks if animal}),
        recogniser=recognisers.of_versions(versions.first(), versions.last()),
        start=UNTIMED,
        end=UNTIMED,
    )
    if clip.time_known:
        counted.start = milliseconds(clip.recorded_at)
        counted.end = counted.start + round(clip.analysed_to * 1000)
    return counted


def _start_of_bouts_under_way(clip_id: int, t: float) -> float:
    """A bout's distance is spread over all of it, so one that has grown changes its earlier part too."""
    grown = Bout.objects.filter(track__clip=clip_id, track__end__gt=t, start__lt=t, end__gt=t, distance__gt=0)
    earliest = grown.aggregate(start=Min("start"))["start"] if t else None
    return t if earliest is None else earliest
