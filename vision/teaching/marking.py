"""Counts what a model's answers get right and wrong in one labelled picture."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from vision.detection.boxes import areas, intersections, iou
from vision.training.coco import Label, Picture, Tag

SAME_BOX = 0.5  # intersection over union
KEYPOINT_TOLERANCE = 0.1  # of the box's long side

Marks = Counter[str]


def mark(truth: Picture, answers: Picture) -> Marks:
    animals = [label for label in truth.labels if not label.doubtful]
    marks, spare = Marks(animals=len(animals), tags=len(truth.tags)), dict(enumerate(answers.labels))
    for wanted, index in _matches(animals, answers.labels):
        marks["found"] += 1
        marks += _mark_animal(wanted, spare.pop(index))
    if truth.exhaustive:
        boxes = _boxes(list(spare.values()))
        excused = intersections(boxes, truth.boxes(doubtful=True)).max(1, initial=0) > areas(boxes) / 2
        marks["extra"] = int((~excused).sum())
    marks["legible"] = sum(bool(tag.number) for tag in truth.tags)
    marks["numbers_wrong"] = sum(bool(tag.number) for tag in answers.tags)
    for tag, index in _matches(truth.tags, answers.tags):
        number = answers.tags[index].number
        marks["tags_found"] += 1
        marks["numbers_right"] += bool(number) and number == tag.number
        # A number for a tag that a person could not read is neither right nor wrong.
        marks["numbers_wrong"] -= bool(number) and tag.number in (number, None)
    return marks


def _mark_animal(wanted: Label, given: Label) -> Marks:
    marks = Marks()
    for name in ("species", "behaviour"):
        if truth := getattr(wanted, name):
            answer = getattr(given, name)
            outcome = "right" if answer == truth else "wrong" if answer else "unknown"
            marks.update([name, f"{name}_{outcome}", truth, f"{truth}_{outcome}"])
    if wanted.keypoints is not None and given.keypoints is not None:
        misses = np.linalg.norm(given.keypoints[:, :2] - wanted.keypoints[:, :2], axis=1)
        side = max(wanted.box[2] - wanted.box[0], wanted.box[3] - wanted.box[1])
        near = misses[wanted.keypoints[:, 2] > 0] <= KEYPOINT_TOLERANCE * side
        marks.update(keypoints=len(near), keypoints_right=int(near.sum()))
    return marks


def _matches[Boxed: (Label, Tag)](
    wanted: Sequence[Boxed], given: Sequence[Boxed]
) -> Iterator[tuple[Boxed, int]]:
    """Each wanted thing with the index of its answer, closest pairs first."""
    overlaps = iou(_boxes(wanted), _boxes(given))
    while overlaps.max(initial=0) >= SAME_BOX:
        row, column = np.unravel_index(overlaps.argmax(), overlaps.shape)
        overlaps[row], overlaps[:, column] = 0, 0
        yield wanted[int(row)], int(column)


def _boxes(things: Sequence[Label | Tag]) -> np.ndarray:
    return np.array([thing.box for thing in things], np.float32).reshape(-1, 4)
