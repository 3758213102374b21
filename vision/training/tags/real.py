"""The real tags of a data folder: close-ups with a number, and scenes with boxes."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from vision.results import Box
from vision.tags.geometry import ALPHABET
from vision.training.coco import DataError, Picture, TagLine, read_pictures


@dataclass
class Scene:
    path: Path
    source_path: str
    is_photo: bool  # otherwise a crop that one tag fills
    boxes: list[Box]
    numbers: list[str | None]
    lines: list[list[TagLine]] = field(default_factory=list)


def read_closeups(data: Path, split: str) -> list[tuple[Path, str]]:
    table = data / "tags" / "closeups.csv"
    if not table.exists():
        return []
    with _understanding(table), table.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["split"] == split]
        return [(table.parent / row["file"], plain(row["number"])) for row in rows]


def read_scenes(data: Path, split: str) -> list[Scene]:
    file = data / "tags" / "scenes.json"
    if not file.exists() and any(data.glob("*.json")):
        labelled = data / f"{split}.json"
        return [_scene(picture) for picture in read_pictures(labelled)] if labelled.exists() else []
    with _understanding(file):
        coco, scenes = json.loads(file.read_bytes()), {}
        for image in coco["images"]:
            if image.get("split", "train") == split:
                name, is_photo = image["file_name"], image.get("kind", "photo") == "photo"
                scenes[image["id"]] = Scene(
                    file.parent / name, image.get("source_path", name), is_photo, [], []
                )
        for annotation in coco["annotations"]:
            if scene := scenes.get(annotation["image_id"]):
                x, y, width, height = annotation["bbox"]
                scene.boxes.append((x, y, x + width, y + height))
                scene.numbers.append(plain(annotation.get("number") or "") or None)
                scene.lines.append([])
    return list(scenes.values())


def _scene(picture: Picture) -> Scene:
    boxes, lines = [tag.box for tag in picture.tags], [tag.lines for tag in picture.tags]
    numbers = [plain(tag.number or "") or None for tag in picture.tags]
    return Scene(
        picture.path, picture.source_path or picture.path.name, picture.exhaustive, boxes, numbers, lines
    )


def plain(number: str) -> str:
    """As the reader would give it."""
    return "".join(character for character in number.upper() if character in ALPHABET)


@contextmanager
def _understanding(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"{file} cannot be read: {error.strerror}.") from error
    except KeyError as error:
        raise DataError(f"{file} lacks the field {error}.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise DataError(f"{file} is not laid out as docs/tags.md says; numbers go in quotes.") from error


def closeup_box(image: np.ndarray) -> Box:
    """Close-ups have no box, but each is one pale tag on black."""
    grey = cv2.GaussianBlur(image[..., 1], (5, 5), 0)
    level = cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[0]
    pale = cv2.morphologyEx((grey > level * 0.75).astype(np.uint8), cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    parts = cv2.connectedComponentsWithStats(pale)[2][1:]
    x, y, width, height, _ = parts[parts[:, 4].argmax()].tolist()
    return x, y, x + width, y + height
