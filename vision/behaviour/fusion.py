"""Late fusion of the visual and the kinematic stream. One with nothing to see leaves it to the other."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vision.behaviour.evidence import Evidence, ground_velocities
from vision.behaviour.kinematic import KinematicStream
from vision.results import BEHAVIOURS

WALKING_SPEED = 0.09  # body lengths a second at which motion speaks neither for walking nor against
STRIDING_SPEED = 0.25
_STANDING, _WALKING, _LYING = map(BEHAVIOURS.index, ("standing", "walking", "lying"))


@dataclass(frozen=True)
class Mix:
    visual: float
    kinematic: float
    speed_prior: bool


MIXES = {
    "visual": Mix(1, 0, False),
    "kinematic": Mix(0, 1, False),
    "fused": Mix(0.7, 0.3, False),
    "visual+speed": Mix(1, 0, True),
    "fused+speed": Mix(0.7, 0.3, True),
}
DEFAULT_MIX = "fused+speed"


class Fusion:
    def __init__(self, mix: str = DEFAULT_MIX, kinematic: Path | None = None) -> None:
        self._mix = MIXES[mix]
        self._kinematic = KinematicStream(kinematic) if self._mix.kinematic else None
        self.models = [self._kinematic.model] if self._kinematic else []

    def chances(self, run: list[Evidence]) -> np.ndarray:
        """A row of probabilities for each frame; NaN where every stream abstains."""
        visual = np.array([frame.looks or [np.nan] * len(BEHAVIOURS) for frame in run])
        streams = [(self._mix.visual, visual)]
        if self._kinematic:
            streams.append((self._mix.kinematic, self._kinematic.chances(run)))
        chances = fuse(streams)
        if self._mix.speed_prior:
            chances = with_speed(chances, np.linalg.norm(ground_velocities(run), axis=1))
        return chances


def fuse(streams: list[tuple[float, np.ndarray]]) -> np.ndarray:
    """The weighted mean of the streams that did not abstain."""
    total = np.nansum([weight * chances for weight, chances in streams], axis=0)
    weights = total.sum(axis=1, keepdims=True)
    return np.asarray(total / np.where(weights > 0, weights, np.nan))


def with_speed(chances: np.ndarray, speeds: np.ndarray) -> np.ndarray:
    """One frame hardly tells walking from standing, so speed, where known, mostly decides between them."""
    standing, walking = chances[:, _STANDING], chances[:, _WALKING]
    odds = (speeds / WALKING_SPEED).clip(0.2, 5) ** 3 * np.sqrt((walking + 0.02) / (standing + 0.02))
    # What every behaviour gets is doubt. Pooled, it would make a hidden animal stand.
    doubt = chances.min(axis=1)
    upright = standing + walking - 2 * doubt
    moved = chances.copy()
    moved[:, _STANDING] = doubt + upright / (1 + odds)
    moved[:, _WALKING] = doubt + upright * odds / (1 + odds)
    moved[:, _LYING] *= np.interp(speeds, (WALKING_SPEED, 2 * WALKING_SPEED), (1, 0))
    # Grazing animals creep forward, but one at a full walk is not eating.
    striding = np.interp(speeds, (WALKING_SPEED, STRIDING_SPEED), (0, 0.8))
    moved *= 1 - striding[:, None]
    moved[:, _WALKING] += striding
    return np.where(np.isnan(speeds)[:, None], chances, moved)
