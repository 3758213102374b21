"""How the camera and each animal moved between two frames, from corners followed across them."""

import base64
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.imaging import resize
from vision.results import Box

SKETCH_SIDE = 320
_CELL = 14  # sketch pixels between the points followed
_ENOUGH_BACKGROUND = 12
_ENOUGH_LOCAL = 3
_NOISE = 8  # grey levels
_STILL = 0.15  # sketch pixels
_STILL_SHARE = 0.4  # of the background; the rest may be shadows, people, and animals that were missed


def sketch(image: np.ndarray) -> np.ndarray:
    """The small grey picture on which motion is measured."""
    height, width = image.shape[:2]
    scale = SKETCH_SIDE / max(height, width)
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
    return resize(grey, max(_CELL, round(width * scale)), max(_CELL, round(height * scale)))


def as_text(sketch: np.ndarray | None) -> str | None:
    return None if sketch is None else base64.b64encode(cv2.imencode(".png", sketch)[1].tobytes()).decode()


def from_text(text: str | None) -> np.ndarray | None:
    if text is None:
        return None
    return cv2.imdecode(np.frombuffer(base64.b64decode(text), np.uint8), cv2.IMREAD_GRAYSCALE)


def unchanged(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether two sketches differ by no more than a camera's noise, anywhere."""
    return bool(cv2.norm(before, after, cv2.NORM_INF) <= _NOISE)


def too_small_to_follow(box: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Whether a box in a picture of this shape may well hold too few points."""
    cell = _CELL * max(shape) / SKETCH_SIDE
    return bool((box[2] - box[0]) * (box[3] - box[1]) < 12 * cell**2)


@dataclass
class Flow:
    then: np.ndarray  # where each followed point was, in picture pixels
    now: np.ndarray
    background: np.ndarray  # whether it lies on no animal
    camera: np.ndarray | None  # 2 x 3, from the frame before to this one
    fixed: bool = False  # the camera did not move

    @classmethod
    def unknown(cls) -> Flow:
        return cls(np.zeros((0, 2)), np.zeros((0, 2)), np.zeros(0, bool), None)

    def carry(self, box: np.ndarray) -> np.ndarray:
        """Where a box of the frame before is now, if only the camera moved."""
        if self.camera is None:
            return box
        centre = self.camera[:, :2] @ (box[:2] + box[2:]) / 2 + self.camera[:, 2]
        half = (box[2:] - box[:2]) / 2 * np.hypot(*self.camera[0, :2])
        return np.concatenate([centre - half, centre + half])

    def follow(self, box: np.ndarray) -> np.ndarray | None:
        """Where what a box showed in the frame before is now; None if too little of it could be followed."""
        inside = _inside(self.then, _part(box, 0.2, 0.15, 0.8, 0.75))
        if inside.sum() < _ENOUGH_LOCAL:
            return None
        return np.ravel(box.reshape(2, 2) + _median(self.now[inside] - self.then[inside]))

    def stride(self, box: np.ndarray, before: np.ndarray | None) -> np.ndarray | None:
        """How far the animal in a box moved over the ground, in pixels; None if that cannot be told.

        `before` is its box in the frame before, which serves when its coat gave too few points to follow.
        """
        if self.camera is None:
            return None
        drift = self._drift
        body = _inside(self.now, _part(box, 0.15, 0.1, 0.85, 0.7))
        if body.sum() >= _ENOUGH_LOCAL:
            moved = _median(drift[body])
        elif before is not None:
            moved = box_shift(self.carry(before), box)
        else:
            return None
        # Near things slide past a moving camera faster than far ones, so compare with the ground underfoot.
        if not self.fixed:
            ground = self.background & _inside(self.now, _part(box, -0.4, 0.7, 1.4, 1.25))
            if ground.sum() >= _ENOUGH_LOCAL:
                moved = moved - _median(drift[ground])
        return np.asarray(moved)

    @cached_property
    def _drift(self) -> np.ndarray:
        """Each point's motion, less the camera's."""
        assert self.camera is not None
        return np.asarray(self.now - (self.then @ self.camera[:, :2].T + self.camera[:, 2]))


def box_shift(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """A box that grows on one side, as when an animal comes out from behind another, has not moved."""
    first, second = (after - before).reshape(2, 2)
    return np.asarray(np.clip(0, np.minimum(first, second), np.maximum(first, second)))


def measure_flow(before: np.ndarray, after: np.ndarray, size: tuple[int, int], animals: np.ndarray) -> Flow:
    """Between two sketches of pictures of `size`; `animals` are the boxes in the later one."""
    now = _corners(after)
    if len(now) < _ENOUGH_BACKGROUND or before.shape != after.shape:
        return Flow.unknown()
    then, followed = _follow(after, before, now)
    back, returned = _follow(before, after, then)
    sound = followed & returned & (np.linalg.norm(back - now, axis=1) < 1)
    if sound.sum() < _ENOUGH_BACKGROUND:
        return Flow.unknown()
    still = np.linalg.norm(now - then, axis=1)[sound] < _STILL
    scale = np.array(size, np.float32) / np.array(after.shape[::-1], np.float32)
    now, then = now[sound] * scale, then[sound] * scale
    background = ~((now >= animals[:, None, :2]) & (now <= animals[:, None, 2:])).all(axis=2).any(axis=0)
    # In a packed pen no ground shows, and the crowd as a whole stands for it.
    anchors = background if background.sum() >= _ENOUGH_BACKGROUND else np.ones_like(background)
    if still[anchors].mean() > _STILL_SHARE:
        return Flow(then, now, background, np.eye(2, 3), fixed=True)
    camera, _ = cv2.estimateAffinePartial2D(
        then[anchors], now[anchors], ransacReprojThreshold=2 * float(scale[0])
    )
    if camera is None or not 0.7 < np.hypot(*camera[0, :2]) < 1.4:
        return Flow.unknown()
    return Flow(then, now, background, camera)


def _corners(grey: np.ndarray) -> np.ndarray:
    """The best corner of each cell, so that smooth animals get points as well as rough ground."""
    rows, columns = grey.shape[0] // _CELL, grey.shape[1] // _CELL
    strength = cv2.cornerMinEigenVal(grey, 3)[: rows * _CELL, : columns * _CELL]
    cells = strength.reshape(rows, _CELL, columns, _CELL).swapaxes(1, 2).reshape(rows, columns, -1)
    best = cells.argmax(axis=2)
    row, column = np.indices(best.shape)
    points = np.stack([column * _CELL + best % _CELL, row * _CELL + best // _CELL], axis=2)
    return np.asarray(points[cells.max(axis=2) > 1e-5], np.float32)


def _follow(source: np.ndarray, target: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        source, target, points, points.copy(), winSize=(11, 11), maxLevel=3, criteria=stop
    )
    return moved, found.ravel() == 1


# These run several times for each animal in each frame, where NumPy's general forms cost the most.


def _median(points: np.ndarray) -> np.ndarray:
    ordered = np.sort(points, axis=0)
    return np.asarray((ordered[(len(points) - 1) // 2] + ordered[len(points) // 2]) / 2)


def _part(box: np.ndarray, left: float, top: float, right: float, foot: float) -> Box:
    x, y, x2, y2 = box.tolist()
    width, height = x2 - x, y2 - y
    return x + width * left, y + height * top, x + width * right, y + height * foot


def _inside(points: np.ndarray, box: Box) -> np.ndarray:
    x, y = points.T
    return np.asarray((x >= box[0]) & (y >= box[1]) & (x <= box[2]) & (y <= box[3]))
