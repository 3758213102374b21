"""From bouts, as any number of cameras saw them, to figures by quarter hour. Times are milliseconds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from farm.observations.history import figures
from farm.observations.history.figures import Array

QUARTER_MS = figures.QUARTER * 1000
UNKNOWN_STATE = len(figures.STATES) - 1
# A bout goes on across a break this short, such as the one between a camera's clips.
BRIDGE_MS = 5000


class Seen(NamedTuple):
    start: int
    end: int
    state: int  # an index into figures.STATES
    corrected: bool = False
    speed: float | None = None  # body lengths a second
    clip: int = 0
    track: int = 0
    animal: int | None = None
    pen: int | None = None  # of the zone that it stood in


def one_at_a_time(views: list[Seen]) -> list[Seen]:
    """One animal's bouts in order, with each moment once however many cameras saw it."""
    views = sorted((view for view in views if view.end > view.start), key=lambda view: view.start)
    if all(first.end <= second.start for first, second in pairwise(views)):
        return views
    waiting, merged = views[::-1], []
    current: list[Seen] = []
    for start, end in pairwise(sorted({edge for view in views for edge in (view.start, view.end)})):
        current = [view for view in current if view.end > start]
        while waiting and waiting[-1].start == start:
            current.append(waiting.pop())
        if current:
            merged.append(_agreed(current, start, end))
    return merged


def _agreed(views: list[Seen], start: int, end: int) -> Seen:
    """A person outranks a model, and a camera that can tell outranks one that cannot. A tie is unknown."""
    trusted = [view for view in views if view.corrected] or views
    states = {view.state for view in trusted} - {UNKNOWN_STATE}
    speeds = [view.speed for view in views if view.speed is not None]
    return views[0]._replace(
        start=start,
        end=end,
        state=states.pop() if len(states) == 1 else UNKNOWN_STATE,
        speed=sum(speeds) / len(speeds) if speeds else None,
    )


def _beginnings(stretches: list[Seen]) -> Iterator[tuple[Seen, bool]]:
    """The stretches that begin a bout, each with whether it was already under way."""
    before = None
    for stretch in stretches:
        if stretch.state != UNKNOWN_STATE:
            if before is None or stretch.start - before.end > BRIDGE_MS:
                yield stretch, True
            elif stretch.state != before.state:
                yield stretch, False
            before = stretch


def _handed_over(timelines: Iterable[list[Seen]]) -> set[Seen]:
    """Nameless animals that go on doing, at the start of a clip, what one did as another clip ended."""
    endings = defaultdict(list)
    openings = []
    for stretches in timelines:
        if stretches and stretches[0].animal is None:
            openings.append(stretches[0])
            endings[stretches[-1].state, stretches[-1].end // BRIDGE_MS].append(stretches[-1])
    return {
        first
        for first in openings
        if any(
            last.clip != first.clip and 0 <= first.start - last.end <= BRIDGE_MS
            for back in (0, 1)
            for last in endings.get((first.state, first.start // BRIDGE_MS - back), ())
        )
    }


def count(views: Iterable[Seen], first: int, quarters: int) -> Array:
    """The figures of `quarters` quarter hours from number `first`, for the average animal in view.

    Nothing tells whether two cameras show the same nameless animal. So a quarter hour's figures are scaled
    from the time of all the animals to the time on the clock, to which a second camera cannot add.
    """
    by_animal = defaultdict(list)
    for view in views:
        by_animal[view.animal or -view.track].append(view)
    timelines = [one_at_a_time(each) for each in by_animal.values()]
    stretches = [stretch for timeline in timelines for stretch in timeline]
    found = np.zeros((quarters, figures.WIDTH))
    if not stretches:
        return found
    on_the_clock = _spread(stretches, first, found)
    handed_over = _handed_over(timelines)
    for timeline in timelines:
        for stretch, cut in _beginnings(timeline):
            quarter = stretch.start // QUARTER_MS - first
            if 0 <= quarter < quarters and stretch not in handed_over:
                found[quarter, figures.BOUTS.start + stretch.state] += 1
                found[quarter, figures.CUT.start + stretch.state] += cut
    return found * np.nan_to_num(figures.ratio(on_the_clock, figures.observed(found)))[:, None]


def _spread(stretches: Sequence[Seen], first: int, found: Array) -> Array:
    """Add the stretches' time and distance to `found`. Returns the seconds with any animal in view."""
    borders = (first + np.arange(len(found) + 1)) * QUARTER_MS
    times = np.array([stretch[:2] for stretch in stretches]).clip(borders[0], borders[-1])
    speeds = np.array([stretch.speed for stretch in stretches], float)
    rates = np.zeros((len(stretches), figures.WIDTH))
    rates[np.arange(len(stretches)), [stretch.state for stretch in stretches]] = 1
    rates[:, figures.DISTANCE], rates[:, figures.MEASURED] = np.nan_to_num(speeds), ~np.isnan(speeds)

    edges = np.union1d(times, borders)
    steps = np.zeros((len(edges), figures.WIDTH))
    np.add.at(steps, edges.searchsorted(times[:, 0]), rates)
    np.subtract.at(steps, edges.searchsorted(times[:, 1]), rates)
    # Rounded, so that speeds which came and went leave nothing behind.
    under_way, seconds = steps.cumsum(0)[:-1].round(9), np.diff(edges) / 1000
    cuts = edges.searchsorted(borders[:-1])
    found += np.add.reduceat(under_way * seconds[:, None], cuts)
    return np.asarray(np.add.reduceat((figures.observed(under_way) > 0) * seconds, cuts))
