"""Whether a fixed camera can see: a black, covered or frozen picture shows nothing of the herd."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np

from vision.imaging import resize
from vision.tracking.flow import as_text, from_text

FROZEN_AFTER = 30.0  # seconds in which no living animal stays perfectly still
_CAPTION = 0.12  # of the height, at the top and bottom, where a camera's clock ticks on whatever it sees
_EDGE = 10  # grey levels across two pixels
_LEAST_DETAIL = 0.005  # share of the picture that lies on an edge
_DARK = 40
_CODEC_NOISE = 8  # grey levels by which one picture differs from itself, encoded again


def _middle(sketch: np.ndarray) -> np.ndarray:
    margin = round(len(sketch) * _CAPTION)
    return sketch[margin : len(sketch) - margin]


def _halved(picture: np.ndarray) -> np.ndarray:
    """Evens out the grain of a sensor that is starved of light."""
    return resize(picture, picture.shape[1] // 2, picture.shape[0] // 2)


def detail(sketch: np.ndarray) -> float:
    small = _halved(_middle(sketch)).astype(np.int16)
    across, down = small[1:-1, 2:] - small[1:-1, :-2], small[2:, 1:-1] - small[:-2, 1:-1]
    return float((np.maximum(abs(across), abs(down)) > _EDGE).mean())


def change(before: np.ndarray, after: np.ndarray) -> float:
    return cv2.norm(_halved(_middle(before)), _halved(_middle(after)), cv2.NORM_INF)


@dataclass
class Sight:
    reference: np.ndarray | None = None  # the picture when it last changed
    still_since: float = 0.0
    identical: bool = True  # not even noise has changed it since
    frozen: bool = False
    verdicts: list[tuple[float, str | None]] = field(default_factory=list)  # each from its time on

    def is_blind(self, t: float, sketch: np.ndarray, animals: bool) -> bool:
        """An empty pen is rightly still, so without `animals` only the very same picture is frozen."""
        why: str | None
        if detail(sketch) < _LEAST_DETAIL:
            self.reference, self.frozen = None, False
            why = "black" if np.median(sketch) < _DARK else "covered"
        else:
            self._compare(t, sketch)
            if not self.frozen and t - self.still_since >= FROZEN_AFTER and (animals or self.identical):
                self.frozen, t = True, self.still_since
                self.verdicts = [verdict for verdict in self.verdicts if verdict[0] < t]
            why = "frozen" if self.frozen else None
        self.verdicts.append((t, why))
        return why is not None

    def _compare(self, t: float, sketch: np.ndarray) -> None:
        before = self.reference
        if before is None or before.shape != sketch.shape or change(before, sketch) > _CODEC_NOISE:
            self.reference, self.still_since, self.identical, self.frozen = sketch, t, True, False
        else:
            self.identical &= np.array_equal(_middle(before), _middle(sketch))

    def blind_stretches(self, end: float) -> list[tuple[float, float, str]]:
        found: list[tuple[float, float, str]] = []
        untils = [*(t for t, _ in self.verdicts[1:]), end]
        for (t, why), until in zip(self.verdicts, untils, strict=False):
            if why and found and found[-1][1:] == (t, why):
                found[-1] = found[-1][0], until, why
            elif why:
                found.append((t, until, why))
        return found

    def to_json(self) -> list[Any]:
        return [as_text(self.reference), self.still_since, self.identical, self.frozen]

    @classmethod
    def from_json(cls, saved: list[Any]) -> Sight:
        return cls(from_text(saved[0]), *saved[1:])
