"""Reads labelled pictures from a folder that holds `train.json` and `val.json` in COCO format."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps

from vision.results import BEHAVIOURS, KEYPOINTS, SPECIES, Box
from vision.training.json_lines import line_of

EAR_TAG = "ear_tag"
CATEGORIES = (*SPECIES, "animal", EAR_TAG)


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
class TagLine:
    corners: list[list[float]]  # x and y of four, clockwise from the top left of the text
    text: str


@dataclass
class Tag:
    box: Box
    number: str | None = None  # None: it cannot be read
    lines: list[TagLine] = field(default_factory=list)  # where labelled; the number's comes first


@dataclass
class Picture:
    path: Path
    labels: list[Label]
    exhaustive: bool = True  # False: unboxed areas may hold animals
    source: str = ""
    source_path: str = ""
    tags: list[Tag] = field(default_factory=list)

    @property
    def marks(self) -> list[Label | Tag]:
        return [*self.labels, *self.tags]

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


class JsonFile:
    """Reads the lists of a JSON file, so that a bad entry is refused with its line."""

    def __init__(self, file: Path, kind: str) -> None:
        self._file, self._kind = file, kind
        try:
            self._content = file.read_bytes()
            self.data = json.loads(self._content)
        except OSError as error:
            raise DataError(f"{file} cannot be read: {error.strerror}.") from error
        except (ValueError, RecursionError) as error:
            raise DataError(f"{file} is not a {kind} file: {error}.") from error

    def each[Entry](self, key: str, read: Callable[[Any], Entry]) -> list[Entry]:
        if not (isinstance(self.data, dict) and isinstance(self.data.get(key), list)):
            raise DataError(f"{self._file} is not a {self._kind} file: '{key}' is missing.")
        entries: list[Entry] = []
        try:
            for entry in self.data[key]:
                entries.append(read(entry))
        except (LookupError, ValueError, TypeError, AttributeError, OverflowError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            line = line_of(self._content, key, len(entries))
            raise DataError(f"{self._file}, line {line} ({key}[{len(entries)}]): {cause}.") from error
        return entries


def read_pictures(file: Path) -> list[Picture]:
    coco = JsonFile(file, "COCO")
    names = dict(coco.each("categories", lambda category: (category["id"], category["name"].lower())))
    marks: dict[Any, list[Label | Tag]] = defaultdict(list)
    coco.each("annotations", lambda note: marks[note["image_id"]].append(_mark(note, names)))

    def picture(image: dict[str, Any]) -> Picture:
        if not (path := file.parent / image["file_name"]).is_file():
            raise ValueError(f"{path} does not exist")
        found = marked(path, marks[image["id"]])
        found.exhaustive = image.get("exhaustive", True)
        found.source, found.source_path = image.get("source", ""), image.get("source_path", "")
        return found

    return coco.each("images", picture)


def marked(path: Path, marks: Iterable[Label | Tag]) -> Picture:
    picture = Picture(path, [])
    for mark in marks:
        if isinstance(mark, Tag):
            picture.tags.append(mark)
        else:
            picture.labels.append(mark)
    return picture


def write_pictures(pictures: list[Picture], file: Path) -> None:
    """The pictures must lie below the file's folder."""
    images = []
    annotations: list[dict[str, Any]] = []
    for number, picture in enumerate(pictures):
        width, height = image_size(picture.path)
        images.append(
            {"id": number, "file_name": picture.path.relative_to(file.parent).as_posix()}
            | {"width": width, "height": height, "exhaustive": picture.exhaustive, "source": picture.source}
        )
        for mark in picture.marks:
            annotations.append({"id": len(annotations) + 1, "image_id": number, **_annotation(mark)})
    categories = [
        {"id": number, "name": name} | ({} if name == EAR_TAG else {"keypoints": KEYPOINTS})
        for number, name in enumerate(CATEGORIES)
    ]
    file.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))


def image_size(path: Path) -> tuple[int, int]:
    """Width and height as displayed, without decoding it."""
    try:
        with Image.open(path) as image:
            on_its_side = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            return (image.height, image.width) if on_its_side else image.size
    except (OSError, Image.DecompressionBombError) as error:
        raise DataError(f"{path} cannot be read as a picture.") from error


def finite(values: Iterable[Any]) -> list[float]:
    numbers = [float(value) for value in values]
    if not all(map(math.isfinite, numbers)):
        raise ValueError("a coordinate is not a finite number")
    return numbers


def box_of(x1: float, y1: float, x2: float, y2: float) -> Box:
    if not (x2 > x1 and y2 > y1):
        raise ValueError("the box is empty")
    return x1, y1, x2, y2


def category_of(mark: Label | Tag) -> int:
    return CATEGORIES.index(EAR_TAG if isinstance(mark, Tag) else mark.species or "animal")


def _mark(annotation: dict[str, Any], names: dict[int, str]) -> Label | Tag:
    if len(bbox := finite(annotation["bbox"])) != 4:
        raise ValueError("a bbox is x, y, width and height")
    box = box_of(bbox[0], bbox[1], bbox[0] + bbox[2], bbox[1] + bbox[3])
    if (name := names.get(annotation["category_id"])) is None:
        raise ValueError(f"there is no category {annotation['category_id']}")
    if name == EAR_TAG:
        if not isinstance(number := annotation.get("number"), str | None):
            raise ValueError("a tag's number goes in quotes, or its leading zeros are lost")
        return Tag(box, number or None, [_tag_line(line) for line in annotation.get("lines") or ()])
    if (behaviour := annotation.get("behaviour") or None) not in (*BEHAVIOURS, None):
        raise ValueError(f"the behaviour {behaviour!r} is none of {', '.join(BEHAVIOURS)}")
    keypoints = None
    if any(points := finite(annotation.get("keypoints") or ())):
        if len(points) != 3 * len(KEYPOINTS):
            raise ValueError(f"keypoints are x, y and visibility for each of {len(KEYPOINTS)} points")
        keypoints = np.array(points, np.float32).reshape(-1, 3)
    outline = annotation.get("segmentation")
    return Label(
        box,
        name if name in SPECIES else None,
        behaviour,
        keypoints,
        outline if isinstance(outline, list) else [],
        bool(annotation.get("iscrowd")),
    )


def _tag_line(line: dict[str, Any]) -> TagLine:
    return TagLine(np.reshape(finite(np.ravel(line["corners"])), (4, 2)).tolist(), str(line["text"]))


def _annotation(mark: Label | Tag) -> dict[str, Any]:
    x1, y1, x2, y2 = mark.box
    bbox = [round(float(value), 1) for value in (x1, y1, max(x2 - x1, 0.1), max(y2 - y1, 0.1))]
    common = {"bbox": bbox, "area": round(bbox[2] * bbox[3], 1), "category_id": category_of(mark)}
    if isinstance(mark, Tag):
        return common | {"iscrowd": 0, "number": mark.number, "lines": [asdict(line) for line in mark.lines]}
    points = np.zeros((len(KEYPOINTS), 3)) if mark.keypoints is None else mark.keypoints
    return common | {
        "behaviour": mark.behaviour,
        "keypoints": points.round().astype(int).ravel().tolist(),
        "num_keypoints": int((points[:, 2] > 0).sum()),
        "segmentation": mark.outline,
        "iscrowd": int(mark.doubtful),
    }
