"""The ear-tag paper's two public sets, each a folder of pictures beside a folder of text files.

CEID-D boxes tags in whole pictures, as YOLO does. CEGD-R has one tag a picture, and its lines as ICDAR does.
"""

from pathlib import Path

import numpy as np

from vision.training.coco import EAR_TAG, DataError, Picture, Tag, TagLine, finite, image_size
from vision.training.datasets import yolo
from vision.training.datasets.reading import Splits, each_line, pictures_in
from vision.training.tags.real import plain

UNREADABLE = "###"


def folders(root: Path) -> tuple[Path, Path] | None:
    inside = {path.name.lower().removesuffix("s"): path for path in root.iterdir() if path.is_dir()}
    return (inside["image"], inside["label"]) if {"image", "label"} <= inside.keys() else None


def read(images: Path, labels: Path) -> Splits:
    names = dict(enumerate(each_line(file, str))) if (file := labels / "classes.txt").exists() else {}
    if len(names) <= 1 and any(path.stem.startswith("cow") for path in pictures_in(images)):
        names = {0: EAR_TAG}
    pictures = []
    for path in pictures_in(images):
        beside = labels / path.relative_to(images).with_suffix(".txt")
        if (lines := beside.with_stem(f"gt_{path.stem}")).exists():
            pictures.append(_tag_picture(path, lines))
        elif not names:
            raise DataError(f"{path} has no {lines.name}, and there is no data.yaml or classes.txt.")
        else:
            pictures.append(yolo.read_picture(path, beside, names))
    return {None: pictures}


def _tag_picture(path: Path, file: Path) -> Picture:
    """The set does not say which line is the number. It is taken to be the tallest."""
    lines = sorted(each_line(file, _line), key=_height, reverse=True)
    number = plain(lines[0].text) if lines and lines[0].text != UNREADABLE else ""
    return Picture(path, [], exhaustive=False, tags=[Tag((0, 0, *image_size(path)), number or None, lines)])


def _line(text: str) -> TagLine:
    fields = text.split(",", 8)
    if len(fields) != 9:
        raise ValueError("four corners and a text are needed, with commas between")
    return TagLine(np.reshape(finite(fields[:8]), (4, 2)).tolist(), fields[8].strip())


def _height(line: TagLine) -> float:
    a, b, c, d = np.array(line.corners)
    return float(np.linalg.norm(c + d - a - b))
