"""Where animals' boxes are in relation to zones. Everything is in shares of the picture, from 0 to 1."""

from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image, ImageDraw

Points = Sequence[Sequence[float]]
_SIDE = 200  # cells across the picture
_AT_THE_PLACE = 0.2  # of the animal's box or the zone, whichever is smaller
_CLEAR_OF_THE_GATE = 0.15  # of the animal's size, so that one standing in the gateway is not counted twice


def feet(boxes: np.ndarray) -> np.ndarray:
    return np.column_stack([(boxes[:, 0] + boxes[:, 2]) / 2, boxes[:, 3]])


class Area:
    def __init__(self, points: Points) -> None:
        drawing = Image.new("1", (_SIDE, _SIDE))
        ImageDraw.Draw(drawing).polygon([(x * _SIDE, y * _SIDE) for x, y in points], 1)
        self._inside = np.array(drawing)
        self._sums = np.pad(self._inside.cumsum(0).cumsum(1), ((1, 0), (1, 0)))

    def holds(self, boxes: np.ndarray) -> np.ndarray:
        """Whether each animal stands in it."""
        x, y = (feet(boxes) * _SIDE).astype(int).clip(0, _SIDE - 1).T
        return np.asarray(self._inside[y, x])

    def is_reached_by(self, boxes: np.ndarray) -> np.ndarray:
        """An animal at a trough stands beside it, with only its head over it."""
        x1, y1, x2, y2 = (boxes * _SIDE).round().astype(int).clip(0, _SIDE).T
        shared = self._sums[y2, x2] - self._sums[y1, x2] - self._sums[y2, x1] + self._sums[y1, x1]
        smaller = np.minimum((x2 - x1) * (y2 - y1), self._sums[-1, -1])
        return np.asarray((shared > 0) & (shared >= _AT_THE_PLACE * smaller))


def crossings(gate: Points, boxes: np.ndarray) -> Iterator[tuple[int, bool]]:
    """Each box at which one animal's feet have come through, and whether inwards.

    Inwards is to the right of someone who walks from the gate's first point to its second.
    """
    post, other_post = np.array(gate)
    width = np.linalg.norm(other_post - post)
    along, places = (other_post - post) / width, feet(boxes) - post
    depths, reaches = places @ (-along[1], along[0]), places @ along
    margins = _CLEAR_OF_THE_GATE * (boxes[:, 2:] - boxes[:, :2]).max(axis=1)
    clear = np.flatnonzero(abs(depths) > margins)
    turned = np.flatnonzero(np.diff(depths[clear] > 0))
    for before, after in zip(clear[turned], clear[turned + 1], strict=True):
        share = depths[before] / (depths[before] - depths[after])
        if 0 <= reaches[before] + share * (reaches[after] - reaches[before]) <= width:
            yield int(after), bool(depths[after] > 0)
