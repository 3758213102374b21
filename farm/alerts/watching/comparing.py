"""How far each row's last hours lie from the same hours of its own earlier days."""

from typing import NamedTuple

import numpy as np

from farm.alerts.watching import group as columns
from farm.alerts.watching.group import PEN, Flags, Group
from farm.observations.history.figures import HOUR, Array, ratio

_MAD_TO_DEVIATION = 1.4826


class Measure(NamedTuple):
    """`part` over `whole`, in the last `hours` of each day."""

    part: int
    whole: int
    hours: int
    least_hours: float  # observed, for a day to count
    least_expected: float  # of `part`: hours when it never eats say nothing of its appetite
    least_spread: float  # a few calm days must not make a small change look extraordinary


EATING = Measure(columns.EATING, columns.KNOWN, 24, 4, HOUR / 2, 0.05)
LYING = Measure(columns.LYING, columns.KNOWN, 24, 4, HOUR, 0.05)
MOVING = Measure(columns.DISTANCE, columns.MEASURED, 24, 4, 50, 0.1)
LYING_DOWN = Measure(columns.LIE_DOWNS, columns.KNOWN, 6, 3, 1, 0.2)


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


class Comparison:
    """Arrays are by row, or rows × days with the day being judged last. NaN is no verdict."""

    def __init__(self, group: Group, end: int, measure: Measure, baseline_days: int) -> None:
        days = group.comparable(end)[:, :, -measure.hours :]
        part, whole = days[..., measure.part], days[..., measure.whole]
        known_before = _other_days(whole)
        # A glimpse of an hour is no baseline for the whole of one.
        matched = known_before >= np.maximum(whole, 60)
        profile = _other_days(part) / np.maximum(known_before, 1)
        weights = whole * matched

        self.observed = whole.sum(2)
        self.excess = np.where(weights > 0, part - whole * profile, np.nan)[:, -1]  # by hour of the last day
        seen, expected = weights.sum(2), (weights * profile).sum(2)
        counts = (seen >= measure.least_hours * HOUR) & (expected >= measure.least_expected)
        self.shares = ratio((part * matched).sum(2), seen * counts)
        plain = ratio(self.shares * seen, expected)
        others = _rest_of_pen(plain, weights, part[PEN], profile[PEN], group.recorded[end])
        own = plain / others
        own[PEN, ~group.same_animals(end)] = np.nan

        self.baseline_days = (~np.isnan(own[:, :-1])).sum(1)
        self.judged: Flags = (
            (self.baseline_days >= baseline_days) & ~np.isnan(own[:, -1]) & group.here[:, end]
        )
        centre = median(own[:, :-1])[:, None]
        changes = ratio(own, centre) - 1
        self.usual = ratio(expected, seen * counts) * others * centre
        self.change = np.where(self.judged, changes[:, -1], np.nan)
        self.plain_change = ratio(plain[:, -1], median(plain[:, :-1])) - 1
        self.level = profile[:, -1].mean(1) * median(plain[:, :-1])

        spread = _spread(changes, expected * others, self.baseline_days, measure)
        if measure.part == columns.LIE_DOWNS:  # a count of a few varies by its square root
            spread = np.maximum(spread, np.maximum(expected[:, -1], 1) ** -0.5)
        self.deviations = self.change / spread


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


def _spread(changes: Array, amounts: Array, days: Array, measure: Measure) -> Array:
    """One robust deviation of the last day's change. The less there was to see, the wider it is."""
    typical = median(np.where(np.isnan(changes), np.nan, amounts)[:, :-1])
    thinness = np.sqrt(np.fmax(ratio(typical[:, None], amounts), 1))
    misses = np.abs(changes / thinness)[:, :-1] * (days / np.maximum(days - 1, 1))[:, None]
    spread = np.fmax(_MAD_TO_DEVIATION * median(misses), measure.least_spread)
    if len(changes) > 1:
        # A fortnight says little of how much one animal varies, so it varies at least as its pen mates do.
        pooled = _MAD_TO_DEVIATION * median(misses[1:].ravel())
        spread[1:] = np.fmax(
            spread[1:], pooled * np.sqrt(np.fmax(ratio(median(typical[1:]), typical[1:]), 1))
        )
    return np.asarray(spread * thinness[:, -1])
