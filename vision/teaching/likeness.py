"""Near-duplicate frames, found as the DRG-LiteStar-YOLO paper finds them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from vision.imaging import resize
from vision.tags.quality import sharpness

MOST_DISTANCE = 6
# A fixed camera's hash is mostly of walls, so frames far apart in time count as different whatever it says.
MOST_SECONDS = 600


@dataclass(frozen=True)
class Look:
    moment: float  # seconds, on a clock that all looks from its source share
    hash: int
    sharpness: float = 0

    @classmethod
    def of(cls, image: np.ndarray, moment: float) -> Self:
        return cls(moment, perceptual_hash(image), sharpness(image, (0, 0, image.shape[1], len(image))))

    def repeats(self, other: Look) -> bool:
        near = abs(self.moment - other.moment) <= MOST_SECONDS
        return near and (self.hash ^ other.hash).bit_count() <= MOST_DISTANCE


def perceptual_hash(image: np.ndarray) -> int:
    """64-bit pHash: which of the lowest 8 x 8 frequencies are above their median."""
    grey = cv2.cvtColor(resize(image, 32, 32), cv2.COLOR_RGB2GRAY).astype(np.float32)
    low = cv2.dct(grey)[:8, :8]
    return int.from_bytes(np.packbits(low > np.median(low)).tobytes())


def groups(looks: Iterable[Look]) -> list[list[Look]]:
    """One source's looks in order of time. A group lasts while they repeat its first. Sharpest first."""
    found: list[list[Look]] = []
    for look in sorted(looks, key=lambda look: look.moment):
        if found and look.repeats(found[-1][0]):
            found[-1].append(look)
        else:
            found.append([look])
    return [sorted(group, key=lambda look: -look.sharpness) for group in found]
