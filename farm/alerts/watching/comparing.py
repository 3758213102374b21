"""How far each row's last hours lie from the same hours of its own earlier days."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from farm.alerts.watching import group as columns
from farm.alerts.watching.group import PEN, Flags, Group
from farm.observations.history.figures import HOUR, Array, ratio

_MAD_TO_DEVIATION = 1.4826
# A spread leans on the pen mates' as if that were this many more days, and theirs on a cautious guess.
_MATES_DAYS, _CAUTION_DAYS, _CAUTION = 40, 15, 1.2
_INDEPENDENT_HEADS = 4  # a pen's average is steadier than one animal, but its animals act together
_LEAST_OWN = 0.7  # an erratic animal is not held to its pen mates' steadiness


class Measure(NamedTuple):
    """`part` over `whole`, in the last `hours` of each day."""

    part: int
    whole: int
    hours: int
    least_hours: float  # observed, for a day to count
    least_expected: float  # of `part`: hours when it never eats say nothing of its appetite
    noise: float  # how much a wholly observed day is taken to vary, until the days show otherwise
    bouts: float  # roughly, in the hours judged
    sharpened: bool = False  # for its deviations; the change that people are shown never is


EATING = Measure(columns.EATING, columns.KNOWN, 24, 4, HOUR / 2, 0.06, 30, sharpened=True)
LYING = Measure(columns.LYING, columns.KNOWN, 24, 4, HOUR, 0.06, 100)
MOVING = Measure(columns.DISTANCE, columns.MEASURED, 24, 4, 50, 0.1, 50)
LYING_DOWN = Measure(columns.LIE_DOWNS, columns.KNOWN, 6, 3, 1, 0.3, 6)


def median(values: Array) -> Array:
    """Along the last axis, without the NaNs. NumPy's own is many times slower, and warns."""
    ordered, count = np.sort(values, -1), (~np.isnan(values)).sum(-1, keepdims=True)
    middle = np.concatenate([np.maximum(count - 1, 0) // 2, count // 2], -1)
    return np.asarray(np.take_along_axis(ordered, middle, -1).mean(-1))


def _other_days(hours: Array) -> Array:
    """Each day is set against a baseline that it is no part of, as the day being judged is."""
    others = hours[:, :-1].sum(1, keepdims=True) - hours
    others[:, -1] += hours[:, -1]
    return np.asarray(others)


class _Days:
    """Each day's `part` against what the row's other days lead one to expect in the hours that were seen.

    Sharpened, it leaves out two kinds of noise. Hours count as far as the pen is usually at it then, since
    eating seen at night is often a resting animal misread. And time of unknown behaviour, which is seldom
    eating, stays in the whole.
    """

    def __init__(self, group: Group, end: int, measure: Measure, sharpened: bool = False) -> None:
        days = group.comparable(end)[:, :, -measure.hours :]
        part, whole = days[..., measure.part], days[..., columns.OBSERVED if sharpened else measure.whole]
        known_before = _other_days(whole)
        # A glimpse of an hour is no baseline for the whole of one.
        matched = known_before >= np.maximum(whole, 60)
        self.profile = _other_days(part) / np.maximum(known_before, 1)
        part, weights = part * matched, whole * matched
        self.observed, self.seen = whole.sum(2), weights.sum(2)
        self.excess = np.where(weights[:, -1] > 0, part[:, -1] - weights[:, -1] * self.profile[:, -1], np.nan)
        counts = self.seen >= measure.least_hours * HOUR
        counts &= (weights * self.profile).sum(2) >= measure.least_expected
        emphasis: Any = 1
        if sharpened:
            emphasis = np.sqrt(np.where(known_before[PEN] > 0, self.profile[PEN], self.profile) + 0.01)
            part, weights = part * emphasis, weights * emphasis

        got, expected = part.sum(2), (weights * self.profile).sum(2)
        plain = ratio(got, expected * counts)
        others = _rest_of_pen(plain, weights, part[PEN], self.profile[PEN], group.recorded[end])
        own = plain / others
        own[PEN, ~group.same_animals(end)] = np.nan
        centre, self.plain_centre = _centre(own[:, :-1], measure), _centre(plain[:, :-1], measure)
        self.changes = ratio(own, centre[:, None]) - 1
        self.plain_change = ratio(plain[:, -1], self.plain_centre) - 1
        self.covered = ratio(expected, HOUR * (self.profile * emphasis * (known_before > 0)).sum(2))
        self.usually_in_view = (known_before > 0).mean(2)
        self.shares = ratio(got, self.seen * counts)
        self.usual = ratio(expected, self.seen * counts) * others * centre[:, None]


class Comparison:
    """Arrays are by row, or rows × days with the day being judged last. NaN is no verdict."""

    def __init__(self, group: Group, end: int, measure: Measure, baseline_days: int) -> None:
        self.days = days = _Days(group, end, measure)
        self.baseline_days = (~np.isnan(days.changes[:, :-1])).sum(1)
        self.judged: Flags = (self.baseline_days >= baseline_days) & group.here[:, end]
        self.judged &= ~np.isnan(days.changes[:, -1])
        self.change = np.where(self.judged, days.changes[:, -1], np.nan)
        self.plain_change = days.plain_change
        self.level = days.profile[:, -1].mean(1) * days.plain_centre
        self._asked = group, end, measure

    @cached_property
    def deviations(self) -> Array:
        group, end, measure = self._asked
        tested = _Days(group, end, measure, sharpened=True) if measure.sharpened else self.days
        return np.asarray(tested.changes[:, -1] / _spread(tested, measure, group.recorded[end]))


def _centre(days: Array, measure: Measure) -> Array:
    """A mean in which no odd day counts for more than a little."""
    middle = median(days)[:, None]
    tamed = days.clip(middle * (1 - 2 * measure.noise), middle * (1 + 2 * measure.noise))
    return ratio(np.nansum(tamed, 1), (~np.isnan(days)).sum(1))


def _rest_of_pen(plain: Array, weights: Array, pen_part: Array, pen_profile: Array, heads: int) -> Array:
    """What the other animals did, as a multiple of their usual, in just the hours when each was seen."""
    if heads < 2:
        return np.ones_like(plain)
    shared = weights * (weights[PEN] > 0)
    pen_shares = pen_part / np.maximum(weights[PEN], 1)
    pen = ratio((shared * pen_shares).sum(2), (shared * pen_profile).sum(2))
    # The pen's figures hold the animal's own, which in a small pen would hide its change.
    others = ((heads * pen - plain) / (heads - 1)).clip(0.25, 4)
    others[np.isnan(others) | (2 * shared.sum(2) < weights.sum(2))] = 1
    others[PEN] = 1
    return np.asarray(others)


def _spread(of: _Days, measure: Measure, heads: int) -> Array:
    """One robust deviation of the last day's change."""
    # A day seen in part catches more or fewer bouts by chance, so it says less, as baseline or as news.
    missed = 1 / of.covered.clip(0.01, 1) - 1
    missed[PEN] /= min(max(heads, 1), _INDEPENDENT_HEADS)
    noise = np.sqrt(ratio(measure.noise**2 + missed / measure.bouts, of.usually_in_view))
    misses, days = np.abs(of.changes / noise)[:, :-1], (~np.isnan(of.changes[:, :-1])).sum(1)
    misses *= _MAD_TO_DEVIATION * (days / np.maximum(days - 1, 1))[:, None]
    own = np.nan_to_num(median(misses))
    # A fortnight says little of how much one animal varies, so its pen mates' days count too.
    mates = np.full(len(own), _CAUTION)
    if len(own) > 1:
        mates[1:] = _blend(np.nan_to_num(median(misses[1:].ravel())), days[1:].sum(), _CAUTION, _CAUTION_DAYS)
    scale = np.maximum(_blend(own, days, mates, _MATES_DAYS), _LEAST_OWN * own)
    # A short baseline is itself uncertain.
    return np.asarray(noise[:, -1] * scale * np.sqrt(1 + 2 / np.maximum(days, 1) - 2 / misses.shape[1]))


def _blend(one: Any, its_days: Any, other: Any, other_days: float) -> Array:
    return np.asarray(np.sqrt((its_days * one**2 + other_days * other**2) / (its_days + other_days)))
