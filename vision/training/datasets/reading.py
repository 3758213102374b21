"""What the readers of every layout share."""

import re
from collections.abc import Callable
from pathlib import Path

from vision.results import BEHAVIOURS, Box
from vision.training.coco import DataError, Label, Picture, Tag

Splits = dict[str | None, list[Picture]]  # None holds pictures that are in no split yet

SPLITS = {"train": "train", "val": "val", "valid": "val", "validation": "val", "test": "test"}
SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"}
_SPECIES = {
    "goat": "goat",
    "goats": "goat",
    "sheep": "sheep",
    "cattle": "cattle",
    "cow": "cattle",
    "cows": "cattle",
}


def pictures_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() in SUFFIXES)
    return sorted(path for path in found if not path.name.startswith("."))


def named(name: str, box: Box) -> Label | Tag:
    """By the words of a class's name, such as goat, sheep_eating, lying or ear tag."""
    words = re.findall("[a-z]+", name.lower())
    if {"tag", "tags", "eartag", "eartags"} & set(words):
        return Tag(box)
    species = next((_SPECIES[word] for word in words if word in _SPECIES), None)
    return Label(box, species, next((word for word in words if word in BEHAVIOURS), None))


def each_line[Entry](file: Path, read: Callable[[str], Entry]) -> list[Entry]:
    try:
        content = file.read_bytes()
    except OSError as error:
        raise DataError(f"{file} cannot be read: {error.strerror}.") from error
    if content[:2] in (b"\xff\xfe", b"\xfe\xff"):
        content = content.decode("utf-16", "replace").encode()
    entries = []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                entries.append(read(text))
        except ValueError as error:
            raise DataError(f"{file}, line {number}: {error}.") from error
    return entries
