"""What a set of models says about one still picture, in the form that people's labels take."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from vision.behaviour.describer import Describer
from vision.detection.boxes import Detections, merge_overlaps
from vision.detection.detector import AnimalDetector
from vision.results import BEHAVIOURS, SPECIES
from vision.tags.reader import TagReader
from vision.training.coco import Label, Picture, Tag

SURE_KEYPOINT = 0.3
SAME_TAG = 0.4  # overlap, of finds on two animals that stand close


class Answerer:
    def __init__(self, **files: Path) -> None:
        """`files` are named as the pipeline's. Each model loads when it is first needed."""
        self._files = files

    @cached_property
    def detector(self) -> AnimalDetector:
        return AnimalDetector(self._files.get("detector"), depth=self._files.get("depth"))

    @cached_property
    def _describer(self) -> Describer:
        return Describer(*(self._files.get(name) for name in ("classifier", "pose", "visual")))

    @cached_property
    def _reader(self) -> TagReader:
        return TagReader(self._files.get("tags"))

    def answer(self, picture: Picture) -> Picture:
        """Everything, from the pixels alone."""
        image = picture.load()
        boxes = self.detector.detect(image).boxes
        return replace(picture, labels=self._describe(image, boxes), tags=self._read_tags(image, boxes))

    def answer_stage(self, stage: str, truth: Picture) -> Picture:
        """One stage's part, given what the stages before it should have found."""
        image, blank = truth.load(), Picture(truth.path, [])
        if stage == "detector":
            boxes = self.detector.detect(image).boxes.tolist()
            return replace(blank, labels=[Label(tuple(box)) for box in boxes])
        if stage != "tags":
            return replace(blank, labels=self._describe(image, truth.boxes()))
        if truth.exhaustive:
            return replace(blank, tags=self._read_tags(image, truth.boxes()))
        return replace(blank, tags=[Tag(t.box, self._reader.read(image, t.box).number) for t in truth.tags])

    def _describe(self, image: np.ndarray, boxes: np.ndarray) -> list[Label]:
        said, least = self._describer.describe(image, boxes), self._describer.model.card["thresholds"]
        labels = []
        for box, species, behaviours, points in zip(
            boxes, said.species, said.behaviours, said.keypoints, strict=True
        ):
            large = (box[2:] - box[:2]).max() >= least["min_box"]
            labels.append(
                Label(
                    tuple(box.tolist()),
                    _likeliest(SPECIES, species, least["species"]),
                    _likeliest(BEHAVIOURS, behaviours, least["behaviour"]) if large else None,
                    np.c_[points[:, :2], 2 * (points[:, 2] >= SURE_KEYPOINT)],
                )
            )
        return labels

    def _read_tags(self, image: np.ndarray, animals: np.ndarray) -> list[Tag]:
        finds = [self._reader.find(image, region) for region in animals.tolist() or [None]]
        found = Detections(np.vstack([each.boxes for each in finds]), np.hstack([e.scores for e in finds]))
        boxes = [tuple(box) for box in merge_overlaps(found, SAME_TAG).boxes.tolist()]
        return [Tag(box, self._reader.read(image, box).number) for box in boxes]


def _likeliest(names: tuple[str, ...], chances: np.ndarray, least: float) -> str | None:
    return names[chances.argmax()] if chances.max() >= least else None
