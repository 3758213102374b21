"""From frame-by-frame evidence to bouts that do not flicker. Every parameter is per second."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np

from vision.behaviour.evidence import Evidence, ground_velocities
from vision.behaviour.fusion import Fusion
from vision.results import BEHAVIOURS, Bout

LONGEST_GAP = 1.5  # seconds out of sight that a bout may bridge
# What a change of behaviour must gain, in probability times seconds. A bout between two others
# pays it twice, so even a certain one lasts most of a second.
SWITCH_COST = 0.4
_LEAST_SPEED = 0.05  # body lengths a second; anything slower is sway and measuring noise
_LABELS = (*BEHAVIOURS, None)
_REMEMBERED = 30.0  # seconds of a bout whose support carries into the next span


@dataclass
class Leaning:
    """What the evidence so far favours. With it, a camera's turns of a few seconds judge as one span does."""

    totals: list[float] = field(default_factory=lambda: [0.0] * len(_LABELS))
    support: float = 0.0  # the mean score of the leading label
    seconds: float = 0.0


def find_bouts(
    evidence: list[Evidence],
    fusion: Fusion,
    threshold: float,
    ongoing: Bout | None = None,
    leaning: Leaning | None = None,
) -> tuple[list[Bout], Leaning]:
    """Bouts covering every frame given. `ongoing` and `leaning` are what the span before left."""
    bouts: list[Bout] = []
    leaning = leaning or Leaning()
    for run in _unbroken_runs(evidence):
        before = ongoing if ongoing and not bouts and run[0].t - ongoing.end <= LONGEST_GAP else None
        scores = _scores(fusion.chances(run), threshold)
        speeds = np.linalg.norm(ground_velocities(run), axis=1)
        seconds = np.array([max(frame.until - frame.t, 1e-3) for frame in run])
        earlier = leaning if before else Leaning()
        labels, totals = _best_path(scores * seconds[:, None], earlier.totals)
        borders = [before.end if before else run[0].t, *(frame.t for frame in run[1:]), run[-1].until]
        for label, group in groupby(range(len(run)), labels.__getitem__):
            frames = list(group)
            goes_on = frames[0] == 0 and label == np.argmax(earlier.totals)
            weights = np.r_[seconds[frames], earlier.seconds * goes_on]
            support = float(np.average(np.r_[scores[frames, label], earlier.support], weights=weights))
            leaning = Leaning(totals, support, min(float(weights.sum()), _REMEMBERED))
            # Inertia must not carry an answer through frames that, taken together, do not support it.
            sure = support >= threshold
            start, end = borders[frames[0]], borders[frames[-1] + 1]
            distance = _distance(speeds[frames], end - start)
            extend(bouts, Bout(_LABELS[label] if sure else None, start, end, distance))
    return bouts, leaning


def extend(bouts: list[Bout], bout: Bout) -> None:
    """Appends a bout, or lengthens the last one if this continues it."""
    if bouts and (bouts[-1].behaviour, bouts[-1].end) == (bout.behaviour, bout.start):
        last = bouts[-1]
        last.end = bout.end
        if bout.distance is not None:
            last.distance = round((last.distance or 0) + bout.distance, 2)
    else:
        bouts.append(bout)


def _unbroken_runs(evidence: list[Evidence]) -> list[list[Evidence]]:
    runs: list[list[Evidence]] = []
    for frame in evidence:
        if not runs or frame.t - runs[-1][-1].until > LONGEST_GAP:
            runs.append([])
        runs[-1].append(frame)
    return runs


def _scores(chances: np.ndarray, threshold: float) -> np.ndarray:
    """A row a frame and a column a label. Unknown wins wherever no behaviour reaches the threshold."""
    return np.column_stack([np.nan_to_num(chances), np.where(np.isnan(chances[:, 0]), 1, threshold)])


def _distance(speeds: np.ndarray, seconds: float) -> float | None:
    """None unless the speed is known for half of the time."""
    known = speeds[~np.isnan(speeds)]
    if 2 * len(known) < len(speeds):
        return None
    return round(float(np.where(known < _LEAST_SPEED, 0, known).mean() * seconds), 2)


def _best_path(gains: np.ndarray, before: list[float]) -> tuple[list[int], list[float]]:
    """Viterbi: the labels that gain the most, less the cost of each change, and each label's last total."""
    totals = np.array(before)
    sources = []
    for gain in gains:
        switched = totals.max() - SWITCH_COST
        sources.append(np.where(totals >= switched, np.arange(len(totals)), totals.argmax()))
        totals = np.maximum(totals, switched) + gain
    path = [int(totals.argmax())]
    for source in reversed(sources[1:]):
        path.append(int(source[path[-1]]))
    return path[::-1], (totals - totals.max()).tolist()
