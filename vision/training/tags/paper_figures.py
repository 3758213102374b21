"""The ear-tag paper's figures for each of its three stages. Needs no torch."""

from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from vision.results import Box
from vision.tags.geometry import VIEW_SPAN
from vision.tags.reader import TagReader
from vision.training.coco import Label, Picture, TagLine, load_image
from vision.training.evaluation import at_threshold, average_precision, precision_and_recall
from vision.training.tags.real import read_scenes

SAME_LINE = 0.5  # intersection over union
_CORNERS = np.array([[1, -1, -1], [1, 1, -1], [1, 1, 1], [1, -1, 1]])  # from centre, along and down


def paper_figures(data: Path, models: Path | None, split: str, curve: bool = False) -> dict[str, Any]:
    """Lines and numbers are sought in the labelled boxes, so that each stage is scored alone."""
    reader, pairs, counts = TagReader(models), [], Counter[str]()
    for scene in read_scenes(data, split):
        image = load_image(scene.path)
        if scene.is_photo:
            pairs.append((Picture(scene.path, [Label(box) for box in scene.boxes]), reader.find(image)))
        for box, number, lines in zip(scene.boxes, scene.numbers, scene.lines, strict=True):
            if number:
                text = reader.read(image, box)
                counts.update(numbers=1, guessed=text.guess == number, read=text.number == number)
            if lines:
                found = _found_lines(reader, image, box)
                counts.update(wanted=len(lines), given=len(found), right=_matching(lines, found))
    figures = {}
    if any(picture.labels for picture, _ in pairs):
        figures["tag_detection"] = average_precision(pairs, curve) | at_threshold(pairs, reader.min_score)
    if counts["wanted"]:
        figures["line_detection"] = precision_and_recall(counts["right"], counts["given"], counts["wanted"])
    if total := counts["numbers"]:
        shares = {"accuracy": counts["guessed"] / total, "accuracy_as_served": counts["read"] / total}
        figures["recognition"] = {"numbers": total} | {name: round(v, 3) for name, v in shares.items()}
    return figures


def _found_lines(reader: TagReader, image: np.ndarray, box: Box) -> list[np.ndarray]:
    low, high = np.reshape(box, (2, 2))
    lines = next(iter(reader.find_lines(image, box)), [])
    return [(low + high) / 2 + _CORNERS @ line.frame * (high - low) * VIEW_SPAN / 2 for line in lines]


def _matching(wanted: list[TagLine], found: list[np.ndarray]) -> int:
    left, right = [cv2.convexHull(corners.astype(np.float32)) for corners in found], 0
    for line in wanted:
        hull = cv2.convexHull(np.array(line.corners, np.float32))
        for index, other in enumerate(left):
            shared = cv2.intersectConvexConvex(hull, other)[0]
            if shared > SAME_LINE * (cv2.contourArea(hull) + cv2.contourArea(other) - shared):
                del left[index]
                right += 1
                break
    return right
