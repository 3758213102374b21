"""A simulated herd of housed goats, minute by minute, as a camera and the recogniser would report it.

The time budget follows published figures for dairy goats, and the recogniser's errors were measured.
How much animals vary from day to day, and how long errors and gaps last, are assumptions.
"""

from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

STANDING, EATING, WALKING, LYING, UNKNOWN, UNSEEN = range(6)
DAY = 1440
HOURS_A_DAY = np.array([6, 5.5, 1, 11.5])
BOUT_MINUTES = np.array([7, 14, 2, 26])
PACES = np.array([40, 70, 1100, 2]) / 60  # body lengths a minute
# The bundled classifier as served, on the 221 val stills. Rows are the truth; the last column is unknown.
CONFUSION = np.array([[123, 4, 7, 0, 4], [6, 22, 2, 1, 2], [5, 2, 22, 1, 1], [0, 1, 0, 14, 4]])
# The whole pipeline on real clips: right, wrong and unknown. They show no lying, so they give no such table.
ON_CLIPS = np.array([90, 11, 30])
DROP, DROP_DAYS = 0.4, 3


@dataclass(frozen=True)
class Assumptions:
    variation: float = 0.03  # of one animal's appetite and rest from day to day, beside its pen's
    # How long one answer holds for an animal that lies still. On its feet, it is a minute.
    error_minutes: int = 10
    errors: str = "clips"


@dataclass
class Herd:
    pens: np.ndarray  # by animal
    onsets: np.ndarray  # the minute when each goes off its feed, or -1
    truth: np.ndarray  # minutes × animals
    reported: np.ndarray  # the same, with errors and time out of view
    named: np.ndarray  # whether the animal's track had its name
    distances: np.ndarray
    camera_works: np.ndarray  # minutes × pens


def _drift(chance, days, count, size, memory):
    """A factor for each minute that wanders by about `size` from day to day."""
    steps = chance.normal(size=(days + 10, count)) * size * np.sqrt(1 - memory**2)
    return np.exp(lfilter([1], [1, -memory], steps, axis=0)[10:]).astype(np.float32).repeat(DAY, 0)


def _spells(chance, minutes, mean_on, mean_off):
    """True and false by turns, each for a random time."""
    turns = int(3 * minutes / (mean_on + mean_off)) + 20
    lengths = chance.exponential([mean_on, mean_off], (turns, 2)).ravel().round().astype(int)
    return np.resize(np.tile([True, False], turns).repeat(lengths), minutes)


def _rhythm(chance, days, pens):
    """Minutes × pens × behaviours. They are fed twice a day, and not always on time."""
    clock = (np.arange(days * DAY) % DAY / 60)[:, None]
    light = np.broadcast_to(1 / (1 + np.exp(np.abs(clock - 13) - 7.5)), (len(clock), pens))
    since = [clock - chance.normal(hour, 0.5, (days, pens)).repeat(DAY, 0) for hour in (7, 16.5)]
    fed = sum((after > 0) * np.exp(-np.abs(after) / 1.3) for after in since)
    eating, lying = 0.3 + light + 5 * fed, (1.6 - light) / (1 + 6 * fed)
    shapes = np.stack([0.7 + 0.5 * light, eating, 0.3 + light, lying], -1)
    return (shapes / shapes.mean(0)).astype(np.float32)


def _behave(chance, days, pens, onsets, variation):
    """Each next bout leans towards what the animal is short of, as appetite and tiredness do."""
    count, minutes = len(pens), days * DAY
    wanted = _rhythm(chance, days, pens.max() + 1)[:, pens]
    wanted *= HOURS_A_DAY * chance.lognormal(0, [0.1, 0.18, 0.25, 0.1], (count, 4))
    heat = _drift(chance, days, 1, 0.08, 0.6)  # the weather, which every pen shares
    for state, felt in ((EATING, -1), (WALKING, -1.5), (LYING, -0.5)):
        wanted[..., state] *= heat**felt * _drift(chance, days, pens.max() + 1, 0.04, 0.3)[:, pens]
        wanted[..., state] *= _drift(chance, days, count, variation * (2 if state == WALKING else 1), 0.3)
    wanted /= wanted.sum(-1, keepdims=True)
    for animal in np.flatnonzero(onsets >= 0):
        ill = wanted[onsets[animal] : onsets[animal] + DROP_DAYS * DAY, animal]
        ill += DROP * ill[:, [EATING]] * [0.5, -1, 0, 0.5]

    truth, owed = np.zeros((minutes, count), np.int8), np.zeros((count, 4))
    state, left, everyone = np.zeros(count, int), np.zeros(count), np.arange(count)
    for minute in range(minutes):
        if len(done := np.flatnonzero(left <= 0)):
            odds = (wanted[minute, done] / BOUT_MINUTES * np.exp(owed[done] / BOUT_MINUTES)).cumsum(1)
            state[done] = (odds < chance.random((len(done), 1)) * odds[:, -1:]).sum(1)
            left[done] = np.maximum(chance.gamma(3, BOUT_MINUTES[state[done]] / 3).round(), 1)
        truth[minute] = state
        left -= 1
        owed += wanted[minute]
        owed[everyone, state] -= 1
    return truth


def answer_odds(errors):
    """For "clips", the stills' pattern of mistakes is scaled to the pipeline's rates on real clips."""
    counts, right = CONFUSION.astype(float), np.eye(4, 5, dtype=bool)
    if errors == "clips":
        unknown = np.broadcast_to(np.arange(5) == UNKNOWN, right.shape)
        for cells, total in zip((right, ~right & ~unknown, unknown), ON_CLIPS, strict=True):
            counts[cells] *= total / counts[cells].sum()
    return counts / counts.sum(1, keepdims=True)


def _recognise(chance, truth, pens, assumed):
    """Some animals are harder than others, some days are too, and at night more is unknown."""
    minutes, count = truth.shape
    days, clock = minutes // DAY, np.arange(minutes) % DAY / 60
    light, dark = _drift(chance, days, pens.max() + 1, 0.15, 0.3), (clock < 5.5) | (clock > 20.5)
    reported = np.empty_like(truth)
    for animal, doing in enumerate(truth.T):
        odds = answer_odds(assumed.errors)[doing]
        right = odds[np.arange(minutes), doing]
        odds *= chance.lognormal(0, 0.25) * light[:, [pens[animal]]]
        odds[dark, UNKNOWN] *= 2
        odds[np.arange(minutes), doing] = right
        luck = chance.random(minutes)
        holds = np.where(doing == LYING, assumed.error_minutes, 1)
        bout_began = np.maximum.accumulate(np.arange(minutes) * (np.diff(doing, prepend=-1) != 0))
        luck = luck[bout_began + (np.arange(minutes) - bout_began) // holds * holds]
        odds = odds.cumsum(1)
        reported[:, animal] = (odds < luck[:, None] * odds[:, -1:]).sum(1)
    return reported


def simulate(seed, days, pen_sizes, first_onset_day, assumed):
    chance, minutes = np.random.default_rng(seed), days * DAY
    pens = np.arange(len(pen_sizes)).repeat(pen_sizes)
    onsets = chance.integers(first_onset_day * DAY, minutes - 2 * DAY, len(pens))
    onsets[chance.random(len(pens)) < 0.2] = -1
    truth = _behave(chance, days, pens, onsets, assumed.variation)
    reported = _recognise(chance, truth, pens, assumed)

    # A camera fails for about an hour twice a week, and each animal is hidden for a tenth of the time.
    camera_works = np.stack([_spells(chance, minutes, 3.5 * DAY, 60) for _ in pen_sizes], 1)
    reported[~camera_works[:, pens] | (chance.random(truth.shape) < 0.1)] = UNSEEN
    # A track that loses its name goes without for about 20 minutes. Some tags are read far less often.
    named_share = np.where(
        chance.random(len(pens)) < 0.6, chance.uniform(0.9, 1, len(pens)), chance.uniform(0.2, 0.9, len(pens))
    )
    named = np.stack([_spells(chance, minutes, 20 * share / (1 - share), 20) for share in named_share], 1)
    distances = (PACES[truth] * chance.lognormal(0, 0.5, truth.shape)).astype(np.float32)
    return Herd(pens, onsets, truth, reported, named, distances, camera_works)
