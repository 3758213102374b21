"""Labelme's layout: a JSON file of shapes beside each picture. A group ties points to their box."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from vision.results import BEHAVIOURS, KEYPOINTS
from vision.training.coco import (
    CATEGORIES,
    DataError,
    JsonFile,
    Label,
    Picture,
    Tag,
    box_of,
    category_of,
    finite,
    image_size,
    marked,
)
from vision.training.datasets.reading import SPLITS, Splits, named, pictures_in


def labelled(folder: Path) -> list[Path]:
    return [path for path in pictures_in(folder) if path.with_suffix(".json").is_file()]


def read(folder: Path) -> Splits:
    splits: Splits = {}
    for path in labelled(folder):
        parts = [SPLITS[part] for part in path.relative_to(folder).parts if part in SPLITS]
        splits.setdefault(parts[0] if parts else None, []).append(_picture(path))
    return splits


def _picture(path: Path) -> Picture:
    file, groups = JsonFile(path.with_suffix(".json"), "Labelme"), {}

    def box(shape: dict[str, Any]) -> Label | Tag | None:
        if shape.get("shape_type") == "point":
            return None
        mark = groups[shape.get("group_id")] = _mark(shape)
        return mark

    def point(shape: dict[str, Any]) -> None:
        if shape.get("shape_type") != "point":
            return
        if shape["label"] not in KEYPOINTS:
            raise ValueError(f"the point {shape['label']!r} is none of {', '.join(KEYPOINTS)}")
        animal = groups.get(shape.get("group_id"))
        if not isinstance(animal, Label) or (shape.get("group_id") is None and len(marks) > 1):
            raise ValueError("a point needs the group_id of its animal's box")
        if animal.keypoints is None:
            animal.keypoints = np.zeros((len(KEYPOINTS), 3), np.float32)
        hidden = (shape.get("flags") or {}).get("hidden")
        animal.keypoints[KEYPOINTS.index(shape["label"])] = *finite(shape["points"][0]), 1 if hidden else 2

    marks = [mark for mark in file.each("shapes", box) if mark]
    file.each("shapes", point)
    if not isinstance(flags := file.data.get("flags") or {}, dict):
        raise DataError(f"{path.with_suffix('.json')} is not a Labelme file: its flags are not named.")
    picture = marked(path, marks)
    picture.exhaustive = not flags.get("partial")
    return picture


def _mark(shape: dict[str, Any]) -> Label | Tag:
    kind, flags = shape.get("shape_type") or "polygon", shape.get("flags") or {}
    if kind not in ("rectangle", "polygon"):
        raise ValueError(f"a {kind} is neither a rectangle, a polygon nor a point")
    points = np.array([finite((x, y)) for x, y in shape["points"]]).reshape(-1, 2)
    mark = named(shape["label"], box_of(*points.min(0).tolist(), *points.max(0).tolist()))
    if isinstance(mark, Tag):
        mark.number = (shape.get("description") or "").strip() or None
    else:
        mark.behaviour = next((name for name in BEHAVIOURS if flags.get(name)), mark.behaviour)
        mark.outline = [points.ravel().tolist()] if kind == "polygon" else []
        mark.doubtful = bool(flags.get("crowd"))
    return mark


def write(splits: dict[str, list[Picture]], folder: Path) -> None:
    for picture in (picture for pictures in splits.values() for picture in pictures):
        width, height = image_size(picture.path)
        content = {
            "version": "5.0.1",
            "flags": {"partial": not picture.exhaustive},
            "shapes": [
                shape for group, mark in enumerate(picture.marks, 1) for shape in _shapes(mark, group)
            ],
            "imagePath": picture.path.name,
            "imageData": None,
            "imageHeight": height,
            "imageWidth": width,
        }
        picture.path.with_suffix(".json").write_text(json.dumps(content, indent=1))


def _shapes(mark: Label | Tag, group: int) -> list[dict[str, Any]]:
    def shape(kind: str, label: str, points: Any, flags: dict[str, bool], text: str = "") -> dict[str, Any]:
        places = np.array(points, float).reshape(-1, 2).round(1).tolist()
        return {"label": label, "points": places, "group_id": group, "shape_type": kind} | {
            "flags": flags,
            "description": text,
        }

    name = CATEGORIES[category_of(mark)]
    if isinstance(mark, Tag):
        return [shape("rectangle", name, mark.box, {}, mark.number or "")]
    flags = {behaviour: behaviour == mark.behaviour for behaviour in BEHAVIOURS} | {"crowd": mark.doubtful}
    points = [] if mark.keypoints is None else zip(KEYPOINTS, mark.keypoints.tolist(), strict=True)
    return [
        shape("rectangle", name, mark.box, flags),
        *(shape("point", part, (x, y), {"hidden": seen == 1}) for part, (x, y, seen) in points if seen),
    ]
