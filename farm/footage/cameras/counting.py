"""Counts a span's boxes into its camera's visits, gate crossings, head counts and heat map."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import numpy as np

from farm.footage import boxes
from farm.footage.cameras import heat, shapes
from farm.footage.cameras.models import Coverage, HeadCount, Visit, Zone
from farm.footage.models import Clip, Span
from farm.observations.models import Track
from vision.results import head_count

SHORTEST_VISIT = 3.0  # seconds; anything less is walking past
LONGEST_BREAK = 10.0  # seconds away or out of sight, within one visit
_LONGEST_HOLD = 2.0  # seconds that one picture can stand for
_LONGEST_CLIP = timedelta(hours=2)


def count(span: Span) -> bool:
    """Replaces what was counted in the span. True if a track turns out to be in another pen."""
    clip = span.clip
    every_frame = boxes.read(span.boxes_file)
    times = [frame[0] for frame in every_frame]
    gaps = np.diff([*times, span.end])
    lengths = dict(zip(times, np.where(gaps <= _LONGEST_HOLD, gaps, 0.2).clip(0).tolist(), strict=True))
    frames = span.while_seeing(every_frame)
    rows = _rows(span, frames)
    seconds = np.array([lengths[t] for t in rows[:, 0].tolist()])
    about = {"span": span, "camera_id": clip.camera_id, "at": clip.time_at(span.start)}
    about["observed"] = round(sum(lengths[frame[0]] for frame in frames), 3)
    Coverage(**about, heat=heat.pack(rows[:, 2:], seconds)).save()

    zones = list(Zone.objects.filter(camera=clip.camera_id))
    tracks = (
        {t.index: t for t in clip.tracks.filter(end__gte=span.start, start__lte=span.end)} if zones else {}
    )
    pens = np.full(len(rows), clip.pen_id or 0)
    zoned = [zone for zone in zones if zone.kind == Zone.Kind.PEN and zone.pen_id]
    for zone in zoned:
        pens[shapes.Area(zone.points).holds(rows[:, 2:])] = zone.pen_id
    HeadCount.objects.filter(span=span).delete()
    for pen_id in filter(None, {clip.pen_id, *(zone.pen_id for zone in zoned)} if frames else ()):
        in_pen = Counter(rows[pens == pen_id, 0].tolist())
        HeadCount.objects.create(**about, pen_id=pen_id, heads=head_count(in_pen[f[0]] for f in frames))

    span.visits.all().delete()
    if places := [zone for zone in zones if zone.kind not in (Zone.Kind.PEN, Zone.Kind.IGNORE)]:
        seen = np.concatenate([rows, *_rows_before(span, tracks)][::-1])
        Visit.objects.bulk_create(visit for zone in places for visit in _visits(zone, span, seen, tracks))
    return bool(zoned) and _assign_pens(span, tracks, rows[:, 1], pens)


def _rows(span: Span, frames: list[Any]) -> np.ndarray:
    """Time, track and box, in shares of the picture."""
    rows = np.array([[t, *animal[:5]] for t, animals, _ in frames for animal in animals], float)
    return rows.reshape(-1, 6) / (1, 1, *(span.clip.width, span.clip.height) * 2)


def _rows_before(span: Span, tracks: dict[int, Track]) -> Iterator[np.ndarray]:
    """What the same animals did just before the span, even in other clips, in this clip's seconds."""
    clip = span.clip
    clips = Clip.objects.filter(
        camera=clip.camera_id, recorded_at__range=(clip.recorded_at - _LONGEST_CLIP, clip.recorded_at)
    )
    lately = Span.objects.filter(clip__in=clips).exclude(clip=clip, index__gte=span.index)
    trails = {track.trail: index for index, track in tracks.items() if track.trail}
    for before in lately.select_related("clip").order_by("-clip__recorded_at", "-index")[:10]:
        lead = (before.clip.recorded_at - clip.recorded_at).total_seconds()
        if before.end + lead < span.start - LONGEST_BREAK - SHORTEST_VISIT:
            return
        rows = _rows(before, boxes.read(before.boxes_file)) + (lead, 0, 0, 0, 0, 0)
        if before.clip != clip:
            same = dict(before.clip.tracks.filter(trail__in=trails).values_list("index", "trail"))
            rows[:, 1] = [trails.get(same.get(int(index)) or 0, -1) for index in rows[:, 1]]
        yield rows[rows[:, 0] < span.start]


def _visits(zone: Zone, span: Span, rows: np.ndarray, tracks: dict[int, Track]) -> Iterator[Visit]:
    is_gate = zone.kind == Zone.Kind.GATE
    rows = rows if is_gate else rows[shapes.Area(zone.points).is_reached_by(rows[:, 2:])]
    for index in tracks.keys() & set(rows[:, 1].astype(int).tolist()):
        own = rows[rows[:, 1] == index]
        about = {"zone": zone, "span": span, "track": tracks[index]}
        if is_gate:
            for at, inwards in shapes.crossings(zone.points, own[:, 2:]):
                if own[at, 0] >= span.start:
                    direction = Visit.Direction.IN if inwards else Visit.Direction.OUT
                    yield Visit(**about, started_at=span.clip.time_at(own[at, 0]), direction=direction)
        else:
            for start, end, begins in stays(own[:, 0], span.start):
                yield Visit(**about, started_at=span.clip.time_at(start), seconds=end - start, begins=begins)


def stays(times: np.ndarray, since: float) -> Iterator[tuple[float, float, bool]]:
    """What these moments at a place add, from `since` on, to the visits counted before it."""
    for stay in np.split(times, np.flatnonzero(np.diff(times) > LONGEST_BREAK) + 1):
        if stay[-1] >= since and stay[-1] - stay[0] >= SHORTEST_VISIT:
            counted_to = float(stay[stay < since].max(initial=stay[0]))
            begins = counted_to - stay[0] < SHORTEST_VISIT
            yield float(stay[0]) if begins else counted_to, float(stay[-1]), bool(begins)


def _assign_pens(span: Span, tracks: dict[int, Track], indexes: np.ndarray, pens: np.ndarray) -> bool:
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for index, pen_id in zip(indexes.astype(int).tolist(), pens.tolist(), strict=True):
        votes[index][pen_id] += 1
    moved = False
    for index in tracks.keys() & votes.keys():
        most = votes[index].most_common(1)[0][0]
        pen_id = None if most in (0, span.clip.pen_id) else most
        if tracks[index].pen_id != pen_id:
            moved |= bool(Track.objects.filter(pk=tracks[index].pk).update(pen=pen_id))
    return moved
