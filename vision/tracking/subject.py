"""What is known about one followed animal."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vision.behaviour.bouts import Leaning
from vision.results import SPECIES, Bout, Box, Keypoint
from vision.tags.voting import Votes

# Seconds between looks: posture changes more slowly than position, and mostly not at all.
DESCRIBE_EVERY, _DESCRIBE_STEADY_EVERY, _DESCRIBE_DISTANT_EVERY = 0.5, 1.5, 3.0
_STEADY_LOOKS = 0.2  # the most that any behaviour's probability moves from one look to the next
_STEADY_SIZE = 0.15  # the share by which the box's width or height may change
_ROUNDING = np.array([10, 10, 100])  # a tenth of a pixel, and a hundredth of confidence


def as_box(values: Iterable[float]) -> Box:
    x1, y1, x2, y2 = (round(float(value), 1) for value in values)
    return x1, y1, x2, y2


@dataclass
class Subject:
    start: float
    end: float = 0.0
    id: int | None = None  # given once the track is more than a flicker
    box: list[float] = field(default_factory=list)
    described: float | None = None  # when the classifier last saw it
    steady_size: list[float] | None = None  # the box then, if that look agreed with the one before
    tag_due: float = 0.0
    tagless_looks: int = 0  # in a row
    best_tag_view: float = 0.0  # sharpness times area
    species_votes: list[float] = field(default_factory=lambda: [0.0] * len(SPECIES))
    looks: list[float] = field(default_factory=list)  # the latest behaviour probabilities
    pose: list[list[float]] = field(default_factory=list)  # the latest keypoints, as shares of the box
    votes: Votes = field(default_factory=Votes)
    ongoing: Bout | None = None  # the bout that was open when the last span ended
    leaning: Leaning = field(default_factory=Leaning)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Subject:
        ongoing = Bout(**saved["ongoing"]) if saved["ongoing"] else None
        leaning = Leaning(**saved.get("leaning", {}))
        return cls(**{**saved, "votes": Votes(**saved["votes"]), "ongoing": ongoing, "leaning": leaning})

    @property
    def length(self) -> float:
        return max(self.box[2] - self.box[0], self.box[3] - self.box[1], 1.0)

    def description_due(self, t: float, least_length: float) -> bool:
        """Below `least_length` its behaviour is not judged, so a look only adds to the species."""
        if self.described is None:
            return True
        if self.length < least_length:
            return t >= self.described + _DESCRIBE_DISTANT_EVERY
        steady = self.steady_size and abs(self._frame()[1] / self.steady_size - 1).max() < _STEADY_SIZE
        return t >= self.described + (_DESCRIBE_STEADY_EVERY if steady else DESCRIBE_EVERY)

    def describe(self, t: float, species: np.ndarray, behaviours: np.ndarray, keypoints: np.ndarray) -> None:
        self.described = t
        # A close view says more about the species than a distant one.
        self.species_votes = (self.species_votes + species * np.sqrt(self.length)).tolist()
        corner, size = self._frame()
        agrees = self.looks and abs(behaviours - self.looks).max() < _STEADY_LOOKS
        self.looks, self.steady_size = behaviours.tolist(), size.tolist() if agrees else None
        self.pose = ((keypoints - corner) / size).tolist()

    def keypoints(self) -> list[Keypoint]:
        """The latest pose, carried along with the box."""
        corner, size = self._frame()
        points = ((self.pose * size + corner) * _ROUNDING).round() / _ROUNDING
        return list(map(tuple, points.tolist()))

    def shape(self) -> np.ndarray:
        """The latest pose, in body lengths from the box's centre."""
        return np.asarray(
            (np.array(self.pose) - (0.5, 0.5, 0)) * self._frame()[1] / (self.length, self.length, 1)
        )

    def successor(self, start: float) -> Subject:
        """The same box from `start` on, when it may hold another animal: how it looks, but not who it is."""
        total = sum(self.species_votes)
        # Worth one distant view, so that it only serves until the next.
        species = [votes / total for votes in self.species_votes]
        return Subject(start, box=self.box, species_votes=species, looks=self.looks, pose=self.pose)

    def species(self, threshold: float) -> str | None:
        most = max(self.species_votes)
        return (
            SPECIES[self.species_votes.index(most)] if most >= threshold * sum(self.species_votes) else None
        )

    def _frame(self) -> tuple[np.ndarray, np.ndarray]:
        x1, y1, x2, y2 = self.box
        return np.array([x1, y1, 0]), np.array([max(x2 - x1, 1), max(y2 - y1, 1), 1])
