"""Reads data sets in whichever layout they have, and writes them in another."""

import random
import shutil
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from vision.training.coco import DataError, Picture, read_pictures, write_pictures
from vision.training.datasets import ear_tags, labelme, yolo
from vision.training.datasets.reading import SPLITS, Splits

LAYOUTS = ("coco", "yolo", "labelme")
PAPER_SHARES = (6.0, 2.0, 2.0)  # train, val and test, as in the ear-tag paper


def read(source: Path) -> Splits:
    if not source.exists():
        raise DataError(f"There is nothing at {source}.")
    if source.is_file():
        is_yolo = source.suffix in (".yaml", ".yml")
        return yolo.read(source) if is_yolo else {SPLITS.get(source.stem): read_pictures(source)}
    coco = {
        split: file
        for name, split in SPLITS.items()
        for file in (source / f"{name}.json", source / name / "_annotations.coco.json")
        if file.exists()
    }
    if coco:
        return {split: read_pictures(file) for split, file in coco.items()}
    if settings := sorted(source.glob("*.yaml")):
        return yolo.read(source / "data.yaml" if source / "data.yaml" in settings else settings[0])
    if labelme.labelled(source):
        return labelme.read(source)
    if pair := ear_tags.folders(source):
        return ear_tags.read(*pair)
    raise DataError(f"{source} is not laid out as COCO, YOLO, Labelme, CEID-D or CEGD-R.")


def merge(sets: list[Splits], shares: tuple[float, ...] = PAPER_SHARES) -> dict[str, list[Picture]]:
    """Pictures in no split are dealt at random, the same way each time."""
    merged: dict[str, list[Picture]] = defaultdict(list)
    for splits in sets:
        for split, pictures in splits.items():
            if split:
                merged[split] += pictures
                continue
            shuffled = random.Random(0).sample(pictures, len(pictures))
            ends = [round(len(pictures) * sum(shares[:count]) / sum(shares)) for count in range(4)]
            for name, start, end in zip(("train", "val", "test"), ends, ends[1:], strict=False):
                merged[name] += shuffled[start:end]
    return {split: pictures for split, pictures in merged.items() if pictures}


def write(splits: dict[str, list[Picture]], layout: str, folder: Path) -> dict[str, list[Picture]]:
    """Copies the pictures too. Returns those that the layout could hold."""
    copies = {
        split: _copied(
            [one for one in pictures if layout != "yolo" or yolo.fits(one)], folder / "images" / split
        )
        for split, pictures in splits.items()
    }
    if layout == "coco":
        for split, pictures in copies.items():
            write_pictures(pictures, folder / f"{split}.json")
    else:
        (yolo.write if layout == "yolo" else labelme.write)(copies, folder)
    return copies


def _copied(pictures: list[Picture], folder: Path) -> list[Picture]:
    folder.mkdir(parents=True, exist_ok=True)
    taken, copies = set(), []
    for number, picture in enumerate(pictures):
        stem = picture.path.stem
        while stem.casefold() in taken:  # label files go by the stem alone
            stem += f"-{number}"
        taken.add(stem.casefold())
        copies.append(replace(picture, path=folder / (stem + picture.path.suffix)))
        shutil.copyfile(picture.path, copies[-1].path)
    return copies
