"""Counts stored bouts into the tallies, a few quarter hours at a time."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from math import inf

import numpy as np
from django.db.models import Q

from farm.herd.bulk import rows_in
from farm.observations.history import counting, figures, recognisers
from farm.observations.history.counting import BRIDGE_MS, QUARTER_MS, Seen
from farm.observations.history.figures import QUARTERS, STATES
from farm.observations.history.models import UNTIMED, CountedClip, Tally
from farm.observations.models import Bout
from vision.results import BEHAVIOURS

_STATE_OF = {None: counting.UNKNOWN_STATE} | {name: state for state, name in enumerate(BEHAVIOURS)}


def redo(clip: CountedClip, start: float = 0, end: float = inf) -> None:
    """For the clip's pen and animals, over these seconds of it, from every clip that shows them then."""
    if clip.end == UNTIMED or not (clip.pen_ids or clip.animal_ids):
        return
    first = int(clip.start + start * 1000) // QUARTER_MS
    # Whether a bout begins depends on what came just before it.
    last = int(min(clip.end, clip.start + end * 1000) + BRIDGE_MS) // QUARTER_MS
    for day in range(first // QUARTERS, last // QUARTERS + 1):
        quarters = range(max(first, day * QUARTERS), min(last + 1, (day + 1) * QUARTERS))
        if quarters:
            _redo_quarters(clip.pen_ids, set(clip.animal_ids), quarters)


def _redo_quarters(pen_ids: set[int], animal_ids: set[int], quarters: range) -> None:
    start, end = quarters.start * QUARTER_MS - BRIDGE_MS - 1, quarters.stop * QUARTER_MS
    clips = {
        clip.pk: clip
        for clip in CountedClip.during(start, end)
        if pen_ids & clip.pen_ids or not animal_ids.isdisjoint(clip.animal_ids)
    }
    views: dict[tuple[int | None, int | None], list[Seen]] = {(None, pen_id): [] for pen_id in pen_ids}
    views |= {(animal_id, None): [] for animal_id in animal_ids}
    for seen in _views(clips.values(), start, end):
        for subject in ((seen.animal, None), (None, seen.pen or clips[seen.clip].pen_id)):
            if subject in views:
                views[subject].append(seen)

    day, offset = divmod(quarters.start, QUARTERS)
    stored = Tally.objects.filter(Q(animal__in=animal_ids, day=day) | Q(pen__in=pen_ids, day=day))
    tallies = {(tally.animal_id, tally.pen_id): tally for tally in stored}
    recogniser_of = {pk: clip.recogniser for pk, clip in clips.items()}
    redone = slice(offset, offset + len(quarters))
    outdated, fresh = [], []
    for (animal, pen), its_views in views.items():
        tally = tallies.get((animal, pen))
        was = figures.unpack(tally.quarters) if tally else np.zeros((QUARTERS, figures.WIDTH), np.float32)
        found = was.copy()
        found[redone] = counting.count(its_views, quarters.start, len(quarters))
        judged_by = recognisers.unpack(tally.recognisers if tally else b"", was)
        judged_before = judged_by.copy()
        judged_by[redone] = recognisers.by_quarter(its_views, recogniser_of, quarters)
        if not (np.array_equal(found, was) and np.array_equal(judged_by, judged_before)):
            outdated += [tally.pk] if tally else []
            fresh += [tally_of(animal, pen, day, found, recognisers.pack(judged_by))] if found.any() else []
    Tally.objects.filter(pk__in=outdated).delete()
    Tally.objects.bulk_create(fresh)


def tally_of(
    animal_id: int | None, pen_id: int | None, day: int, quarters: figures.Array, judged_by: bytes = b""
) -> Tally:
    totals = dict(zip(STATES, quarters[:, figures.SECONDS].sum(0, dtype=float).tolist(), strict=True))
    return Tally(
        animal_id=animal_id,
        pen_id=pen_id,
        day=day,
        quarters=figures.pack(quarters),
        recognisers=judged_by,
        **totals,
    )


def _views(clips: Collection[CountedClip], start: int, end: int) -> Iterator[Seen]:
    """The clips' bouts in a period. Clips that lie wholly inside it share one query."""
    origins = {clip.pk: clip.start for clip in clips}
    parts = defaultdict(list)
    for clip in clips:
        parts[max(start - clip.start, 0), end - clip.start if end < clip.end else None].append(clip.pk)
    for (since, until), clip_ids in parts.items():
        bouts = Bout.objects.filter(track__end__gte=since / 1000, end__gte=since / 1000)
        if until is not None:
            bouts = bouts.filter(start__lt=until / 1000)
        rows = bouts.values_list(
            *("start", "end", "behaviour", "corrected", "distance"),
            *("track__clip", "track", "track__animal", "track__pen"),
        )
        for began, ended, behaviour, corrected, distance, clip_id, *who in rows_in(
            rows, "track__clip", clip_ids
        ):
            if ended > began:
                times = origins[clip_id] + round(began * 1000), origins[clip_id] + round(ended * 1000)
                speed = None if distance is None else distance / (ended - began)
                yield Seen(*times, _STATE_OF[behaviour], corrected, speed, clip_id, *who)
