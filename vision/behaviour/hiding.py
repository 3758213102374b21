"""An animal whose legs cannot be seen looks as if it lay, and one whose head cannot, as if it ate."""

import numpy as np

from vision.detection.boxes import areas, intersections, iou
from vision.results import BEHAVIOURS

_EDGE = 0.03  # of the picture
_LEGS = 0.35  # of a box's height
_COVERED = 0.6
_HEAD_SEEN = 0.3
_EATING, _LYING = BEHAVIOURS.index("eating"), BEHAVIOURS.index("lying")


def discount_hidden(
    chances: np.ndarray, heads: np.ndarray, boxes: np.ndarray, crowd: np.ndarray, shape: tuple[int, ...]
) -> np.ndarray:
    """Eating and lying keep their lead on a partly hidden animal only if it is a long one.

    `heads` is how sure each one's head keypoint is, and `crowd` every box in the picture. What the two lose
    goes to all behaviours alike, as doubt.
    """
    height, width = shape[:2]
    legs_hidden = (boxes[:, 3] > (1 - _EDGE) * height) | _legs_covered(boxes, crowd)
    cut = (boxes[:, 0] < _EDGE * width) | (boxes[:, 2] > (1 - _EDGE) * width)
    kept = chances.copy()
    kept[:, _EATING] **= np.where(legs_hidden | cut, np.where(heads < _HEAD_SEEN, 20, 3), 1)
    kept[legs_hidden, _LYING] **= 20
    return np.asarray(kept + (1 - kept.sum(axis=1, keepdims=True)) / len(BEHAVIOURS))


def _legs_covered(boxes: np.ndarray, crowd: np.ndarray) -> np.ndarray:
    """By other animals that stand nearer, and so reach further down the picture."""
    reach = _LEGS * (boxes[:, 3:] - boxes[:, 1:2])
    legs = np.hstack([boxes[:, :1], boxes[:, 3:] - reach, boxes[:, 2:]])
    nearer = (crowd[:, 3] > boxes[:, 3:] + reach) & (iou(boxes, crowd) < 0.4)
    return np.asarray((intersections(legs, crowd) * nearer).sum(axis=1) > _COVERED * areas(legs))
