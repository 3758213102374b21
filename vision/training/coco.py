"""Reads labelled pictures from a folder that holds `train.json` and `val.json` in COCO format."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from vision.results import BEHAVIOURS, KEYPOINTS, SPECIES, Box


class DataError(Exception):
    """A data set that cannot be used; the message is one line for the user."""


@dataclass
class Label:
    box: Box
    species: str | None = None
    behaviour: str | None = None
    keypoints: np.ndarray | None = None  # x, y and COCO visibility for each of KEYPOINTS
    outline: list[list[float]] = field(default_factory=list)  # COCO polygons
    doubtful: bool = False  # COCO's iscrowd: neither an animal to find nor background


@dataclass
class Tag:
    box: Box
    number: str | None = None  # None: it cannot be read
    line: list[list[float]] | None = None  # the corners of the number, clockwise from its top left


@dataclass
class Picture:
    path: Path
    labels: list[Label]
    exhaustive: bool = True  # False: unboxed areas may hold animals
    source: str = ""
    source_path: str = ""
    tags: list[Tag] = field(default_factory=list)

    def load(self) -> np.ndarray:
        return load_image(self.path)

    def boxes(self, doubtful: bool = False) -> np.ndarray:
        chosen = [label.box for label in self.labels if label.doubtful == doubtful]
        return np.array(chosen, np.float32).reshape(-1, 4)


def load_image(path: Path) -> np.ndarray:
    try:
        with Image.open(path) as image:
            return np.array(ImageOps.exif_transpose(image).convert("RGB"))
    except OSError as error:
        raise DataError(f"{path} cannot be read as a picture.") from error


def read_pictures(file: Path) -> list[Picture]:
    try:
        data = json.loads(file.read_bytes())
        species = {category["id"]: category["name"].lower() for category in data["categories"]}
        labels = defaultdict(list)
        for annotation in data["annotations"]:
            labels[annotation["image_id"]].append(_label(annotation, species))
        pictures = [
            Picture(
                file.parent / image["file_name"],
                labels[image["id"]],
                image.get("exhaustive", True),
                image.get("source", ""),
                image.get("source_path", ""),
            )
            for image in data["images"]
        ]
    except OSError as error:
        raise DataError(f"{file} cannot be read: {error.strerror}.") from error
    except KeyError as error:
        raise DataError(f"{file} is not a COCO file: {error} is missing.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise DataError(f"{file} is not a COCO file: {error}.") from error
    for picture in pictures:
        if not picture.path.is_file():
            raise DataError(f"{file} lists {picture.path}, which does not exist.")
    return pictures


def write_pictures(pictures: list[Picture], file: Path) -> None:
    """The pictures must lie below the file's folder."""
    images, annotations = [], []
    for number, picture in enumerate(pictures):
        name = picture.path.relative_to(file.parent).as_posix()
        images.append(
            {"id": number, "file_name": name, "exhaustive": picture.exhaustive, "source": picture.source}
        )
        annotations += [{"image_id": number, **_annotation(label)} for label in picture.labels]
    categories = [{"id": number, "name": name} for number, name in enumerate((*SPECIES, "animal"))]
    file.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))


def _label(annotation: dict[str, Any], species: dict[int, str]) -> Label:
    x, y, width, height = (float(value) for value in annotation["bbox"])
    if not (width > 0 and height > 0):
        raise ValueError(f"annotation {annotation.get('id')} has an empty box")
    name = species[annotation["category_id"]]
    behaviour = annotation.get("behaviour")
    keypoints = None
    if any(annotation.get("keypoints") or ()):
        keypoints = np.array(annotation["keypoints"], np.float32).reshape(len(KEYPOINTS), 3)
    outline = annotation.get("segmentation")
    return Label(
        (x, y, x + width, y + height),
        name if name in SPECIES else None,
        behaviour if behaviour in BEHAVIOURS else None,
        keypoints,
        outline if isinstance(outline, list) else [],
        bool(annotation.get("iscrowd")),
    )


def _annotation(label: Label) -> dict[str, Any]:
    x1, y1, x2, y2 = label.box
    return {
        "bbox": [round(float(value), 1) for value in (x1, y1, x2 - x1, y2 - y1)],
        "category_id": SPECIES.index(label.species) if label.species else len(SPECIES),
        "behaviour": label.behaviour,
        "keypoints": None if label.keypoints is None else label.keypoints.round().ravel().tolist(),
        "segmentation": label.outline,
        "iscrowd": int(label.doubtful),
    }
