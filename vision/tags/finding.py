"""Finds ear tags: a search at several sizes, then a closer look at whatever it turns up."""

import numpy as np

from vision.detection.boxes import Detections, areas, intersections, merge_overlaps
from vision.detection.dense import find_boxes
from vision.results import Box
from vision.runtime import Model
from vision.tags.geometry import cut_view

EAR_MARGIN = 0.06  # of an animal's box: ears stick out of it
MAX_ENLARGEMENT = 1.6
QUICK_ENLARGEMENT = 0.6  # finds nearly all tags of 48 pixels, at a fraction of the cost
CLOSE_UP = 0.4  # a picture that a tag fills this much of needs no finer search
LEGIBLE = 48  # pixels; nor does an animal with such a tag, since its other one is about as large
LOOK_SIDE, LOOK_SPAN = 128, 2.4  # a closer look is this many pixels, over this many times the tag
MAX_LOOKS = 40  # at each size


def find_tags(finder: Model, image: np.ndarray, region: Box | None, thorough: bool) -> Detections:
    """The finder knows tags of about 10 to 90 px, so it searches coarsely and then finely."""
    limits = finder.card["thresholds"]
    sides = finder.card["input"]["picture_long_sides" if region is None else "animal_long_sides"]
    left, top, right, foot = _with_ears(region, image) if region is not None else (0, 0, *image.shape[1::-1])
    part, found = image[top:foot, left:right], Detections.empty()
    if min(part.shape[:2]) < 8:
        return found
    longest = max(part.shape[:2])
    largest = round(longest * (MAX_ENLARGEMENT if thorough else QUICK_ENLARGEMENT))
    for side in sorted({min(side, largest) for side in sides}):
        boxes = find_boxes(finder, part, side, limits["candidate"], limits["max_iou"]).boxes + [left, top] * 2
        new = boxes[~_within(boxes, found.boxes).any(axis=1)][:MAX_LOOKS]
        looks = [found, *(_look_closer(finder, image, box) for box in new)]
        found = Detections(
            np.vstack([each.boxes for each in looks]), np.hstack([each.scores for each in looks])
        )
        enough = CLOSE_UP * longest if region is None else min(CLOSE_UP * longest, LEGIBLE)
        if (found.boxes[:, 2:] - found.boxes[:, :2] > enough).any():
            break
    return without_fragments(merge_overlaps(found, limits["max_iou"]))


def _with_ears(region: Box, image: np.ndarray) -> list[int]:
    corners = np.reshape(region, (2, 2))
    corners = corners + np.array([[-1], [1]]) * np.ptp(corners, axis=0).max() * EAR_MARGIN
    return list(corners.clip(0, image.shape[1::-1]).round().astype(int).ravel())


def _look_closer(finder: Model, image: np.ndarray, box: np.ndarray, again: bool = True) -> Detections:
    """The tag at `box`, if there is one, seen at full resolution and at the size the finder knows best."""
    centre, half = (box[:2] + box[2:]) / 2, (box[2:] - box[:2]).max() / 2
    view = cut_view(image, (*(centre - half), *(centre + half)), LOOK_SPAN, LOOK_SIDE)
    limits = finder.card["thresholds"]
    seen = find_boxes(finder, view, LOOK_SIDE, limits["candidate"], limits["max_iou"])
    boxes = (seen.boxes * 2 / LOOK_SIDE - 1) * half * LOOK_SPAN + np.tile(centre, 2)
    seen = Detections(boxes.clip(0, image.shape[1::-1] * 2), seen.scores)
    best = seen[intersections(seen.boxes, box[None])[:, 0] > 0.2 * areas(box[None])][:1]
    if again and len(best) and np.abs(best.boxes - box).max() > half / 2:
        return _look_closer(finder, image, best.boxes[0], False)
    return best[best.scores >= limits["score"]]


def _within(inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    return intersections(inner, outer) > 0.7 * areas(inner)[:, None]


def without_fragments(found: Detections) -> Detections:
    """Drops a box that lies within another: a part of a large tag, whose reading would lack characters."""
    sizes = areas(found.boxes)
    within = _within(found.boxes, found.boxes) & (sizes[:, None] < sizes)
    # Unless the larger box is far less sure: then it is the one to go.
    fragment = within & (found.scores > found.scores[:, None] - 0.15)
    return found[~(fragment.any(axis=1) | (within & ~fragment).any(axis=0))]
