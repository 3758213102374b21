"""Builds the training set of the bundled animal models from the public data.

    python -m vision.training.prepare DATA OUT

Pictures are shrunk, DETR boxes the animals that non-exhaustive ones leave out, and SAM outlines animals for
pasting. A stopped run goes on where it was.
"""

import argparse
import csv
import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from tqdm import tqdm

from vision.training import teachers
from vision.training.coco import Label, Picture, read_pictures, write_pictures
from vision.training.scenes import STRANGERS

LONG_SIDE = 640
LEAST_OUTLINED_SIDE = 90
# These film a few animals over and over, so some of their outlines are enough.
OUTLINED_EVERY = {"lk_sheep": 6, "lk_cattle": 3, "yard_cattle": 2, "pk-breeds": 2}
WITH_STRANGERS = ("lk_horse", "openimages_owl")


def training_pictures(data: Path) -> list[Picture]:
    """Every picture that is in a train split and in no val split."""
    train = read_pictures(data / "animals/train.json") + read_pictures(data / "goats/train.json")
    val = read_pictures(data / "animals/val.json") + read_pictures(data / "goats/val.json")
    scenes = json.loads((data / "tags/scenes.json").read_bytes())["images"]
    held_out = {picture.source_path for picture in val}
    held_out |= {scene["source_path"] for scene in scenes if scene["split"] == "val"}
    known = {picture.source_path for picture in train}
    train += [
        Picture(data / "tags" / scene["file_name"], [], False, "tag_scenes", scene["source_path"])
        for scene in scenes
        if scene["kind"] == "photo" and scene["source_path"] not in known
    ]
    train = [picture for picture in train if picture.source_path not in held_out]
    no_animals = _train_files(data / "depth/pairs.csv", "rgb/{}.jpg")
    no_animals += _train_files(data / "tags/closeups.csv", "{}")[::8]
    return train + [Picture(path, [], source="no_animals") for path in no_animals]


def _train_files(table: Path, pattern: str) -> list[Path]:
    rows = csv.DictReader(table.read_text(encoding="utf-8").splitlines())
    return [table.parent / pattern.format(row["file"]) for row in rows if row["split"] == "train"]


def shrink(picture: Picture, path: Path) -> tuple[Picture, np.ndarray]:
    image = picture.load()
    scale = min(1.0, LONG_SIDE / max(image.shape[:2]))
    image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    Image.fromarray(image).save(path, quality=72, method=2)
    labels = [_scaled(label, scale) for label in picture.labels]
    return replace(picture, path=path, labels=labels), image


def _scaled(label: Label, scale: float) -> Label:
    x1, y1, x2, y2 = (value * scale for value in label.box)
    keypoints = None if label.keypoints is None else label.keypoints * [scale, scale, 1]
    return replace(label, box=(x1, y1, x2, y2), keypoints=keypoints)


def add_labels(picture: Picture, image: np.ndarray, outline: bool) -> None:
    outlined = [label for label in picture.labels if _side(label) >= LEAST_OUTLINED_SIDE]
    if not picture.exhaustive:
        added = teachers.missing_boxes(image, picture.boxes())
        if not picture.labels:
            outlined = [label for label in added if not label.doubtful]
        picture.labels += added
        picture.exhaustive = True
    if outline and outlined:
        boxes = np.array([label.box for label in outlined], np.float32)
        for label, polygons in zip(outlined, teachers.outlines(image, boxes), strict=True):
            label.outline = polygons


def strangers_in(picture: Picture) -> Picture:
    """The picture again, with its horses, birds and people outlined, to be pasted as what is no livestock."""
    image = picture.load()
    copy = replace(picture, labels=teachers.stranger_boxes(image), source=STRANGERS)
    add_labels(copy, image, outline=True)
    return copy


def _side(label: Label) -> float:
    return max(label.box[2] - label.box[0], label.box[3] - label.box[1])


def prepare(data: Path, out: Path) -> None:
    (out / "images").mkdir(parents=True, exist_ok=True)
    index = out / "train.json"
    done = read_pictures(index) if index.exists() else []
    for picture in tqdm(training_pictures(data)[len(done) :], unit="picture"):
        small, image = shrink(picture, out / f"images/{len(done):05}.webp")
        add_labels(small, image, outline=len(done) % OUTLINED_EVERY.get(picture.source, 1) == 0)
        done.append(small)
        if len(done) % 25 == 0:
            write_pictures(done, index)
    if done[-1].source != STRANGERS:
        done += [strangers_in(picture) for picture in done if picture.source in WITH_STRANGERS]
    write_pictures(done, index)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    prepare(arguments.data, arguments.out)
