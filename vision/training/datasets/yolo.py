"""Ultralytics' layout: data.yaml, and a text file of normalised boxes for each picture."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from vision.results import KEYPOINTS
from vision.training.coco import (
    CATEGORIES,
    DataError,
    Label,
    Picture,
    Tag,
    box_of,
    category_of,
    finite,
    image_size,
    marked,
)
from vision.training.datasets.reading import SPLITS, Splits, each_line, named, pictures_in

OVERHANG = 0.01  # that rounding may cause
MIRRORED = [
    KEYPOINTS.index(n.replace("left", "right") if "left" in n else n.replace("right", "left"))
    for n in KEYPOINTS
]


def read(file: Path) -> Splits:
    try:
        settings = yaml.safe_load(file.read_bytes())
        given = settings["names"]
        names = {
            int(n): str(name) for n, name in (given.items() if isinstance(given, dict) else enumerate(given))
        }
        points, numbers = map(int, settings.get("kpt_shape") or (0, 3))
    except yaml.YAMLError as error:
        raise DataError(f"{file} is not YAML: {' '.join(str(error).split())}") from error
    except (KeyError, TypeError, ValueError) as error:
        raise DataError(f"{file} needs `names`, a list of the classes.") from error
    if points not in (0, len(KEYPOINTS)) or numbers not in (2, 3):
        raise DataError(f"{file}: kpt_shape must be for Bellwether's {len(KEYPOINTS)} keypoints.")
    splits: Splits = {}
    for key, split in SPLITS.items():
        for path in _listed(file, settings, key):
            splits.setdefault(split, []).append(
                read_picture(path, _label_file(path), names, points * numbers)
            )
    return splits


def _listed(file: Path, settings: dict[str, Any], key: str) -> Iterator[Path]:
    places = settings.get(key) or []
    for place in map(str, places if isinstance(places, list) else [places]):
        # Roboflow writes ../train/images for what lies beside the file.
        tried = [
            file.parent / str(settings.get("path") or "") / place,
            file.parent / place.removeprefix("../"),
        ]
        if (found := next((path for path in tried if path.exists()), None)) is None:
            raise DataError(f"{file}: there is no {tried[-1]} for `{key}`.")
        yield from pictures_in(found) if found.is_dir() else each_line(found, found.parent.joinpath)


def _label_file(picture: Path) -> Path:
    before, found, after = picture.absolute().as_posix().rpartition("/images/")
    return (Path(before, "labels", after) if found else picture).with_suffix(".txt")


def read_picture(path: Path, labels: Path, names: dict[int, str], point_numbers: int = 0) -> Picture:
    """With no label file it shows nothing, as Ultralytics takes it."""
    size = np.array(image_size(path))

    def mark(line: str) -> Label | Tag:
        kind, *numbers = finite(line.split())
        if kind not in names:
            raise ValueError(f"there is no class {kind:g}")
        outlined = not point_numbers and len(numbers) >= 6 and len(numbers) % 2 == 0
        if not outlined and len(numbers) != 4 + point_numbers:
            raise ValueError(f"{5 + point_numbers} numbers are needed, not {len(numbers) + 1}")
        pairs = np.reshape(numbers if outlined else numbers[:4], (-1, 2))
        if np.abs(pairs - 0.5).max() > 0.5 + OVERHANG:
            raise ValueError("positions must be shares of the picture, from 0 to 1")
        corners = (
            [pairs.min(0), pairs.max(0)] if outlined else [pairs[0] - pairs[1] / 2, pairs[0] + pairs[1] / 2]
        )
        found = named(names[int(kind)], box_of(*(np.clip(corners, 0, 1) * size).ravel().tolist()))
        if isinstance(found, Label) and outlined:
            found.outline = [(pairs * size).ravel().tolist()]
        elif isinstance(found, Label) and any(numbers[4:]):
            points = np.reshape(numbers[4:], (len(KEYPOINTS), -1))
            seen = points[:, 2] if points.shape[1] == 3 else 2 * points.any(1)
            found.keypoints = np.c_[points[:, :2] * size, seen].astype(np.float32)
        return found

    return marked(path, each_line(labels, mark) if labels.exists() else [])


def fits(picture: Picture) -> bool:
    """The layout cannot say that an area is not background."""
    return picture.exhaustive and not any(label.doubtful for label in picture.labels)


def write(splits: dict[str, list[Picture]], folder: Path) -> None:
    posed = any(
        label.keypoints is not None for part in splits.values() for one in part for label in one.labels
    )
    for pictures in splits.values():
        for picture in pictures:
            size = np.array(image_size(picture.path))
            rows = [_row(mark, size, posed) for mark in picture.marks]
            (file := _label_file(picture.path)).parent.mkdir(parents=True, exist_ok=True)
            file.write_text("".join(" ".join(f"{round(value, 6):g}" for value in row) + "\n" for row in rows))
    settings: dict[str, Any] = {split: f"images/{split}" for split in splits}
    settings["names"] = dict(enumerate(CATEGORIES))
    settings |= {"kpt_shape": [len(KEYPOINTS), 3], "flip_idx": MIRRORED} if posed else {}
    (folder / "data.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))


def _row(mark: Label | Tag, size: np.ndarray, posed: bool) -> list[float]:
    low, high = (np.reshape(mark.box, (2, 2)) / size).clip(0, 1)
    points = np.zeros((len(KEYPOINTS) * posed, 3))
    if isinstance(mark, Label) and mark.keypoints is not None:
        places, seen = mark.keypoints[:, :2] / size, mark.keypoints[:, 2:]
        points = np.c_[places.clip(0, 1), seen] * (seen > 0)
    return [category_of(mark), *(low + high) / 2, *(high - low), *points.ravel()]
