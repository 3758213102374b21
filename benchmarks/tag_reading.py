"""Measures the tag reader on the val split, and prints Markdown tables.

speed:   a close-up found and read, beside RapidOCR, which must be installed.
pixels:  how the outcome falls as a tag gets fewer pixels.
gate:    what the paper's size and sharpness gate, and its preprocessing, would change.
"""

import argparse
import statistics
import time
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from vision.results import Box
from vision.tags.quality import sharpness
from vision.tags.reader import TagReader
from vision.training.coco import load_image
from vision.training.tags.evaluation import verdict
from vision.training.tags.real import closeup_box, read_closeups, read_scenes
from workers.bench.stills import own_reader, rapid_reader

WIDTHS = (96, 64, 48, 40, 32, 24, 20)
JPEG_QUALITY = 60
PAPER_SIDE, PAPER_SHARPNESS = 40, 30
OUTCOMES = ("exact", "wrong", "unknown")


class Tag(NamedTuple):
    image: np.ndarray
    box: Box
    number: str


def legible_tags(data: Path, split: str) -> list[Tag]:
    pictures = [(load_image(path), number) for path, number in read_closeups(data, split)]
    tags = [Tag(image, closeup_box(image), number) for image, number in pictures]
    for scene in read_scenes(data, split):
        image = load_image(scene.path)
        tags += [Tag(image, box, n) for box, n in zip(scene.boxes, scene.numbers, strict=True) if n]
    return [surroundings(tag) for tag in tags]


def surroundings(tag: Tag) -> Tag:
    corners = np.reshape(tag.box, (2, 2))
    start, stop = (corners + np.ptp(corners, axis=0) * [[-1], [1]]).clip(0).astype(int)
    return Tag(
        tag.image[start[1] : stop[1], start[0] : stop[0]], tuple((corners - start).ravel()), tag.number
    )


def further_off(tags: list[Tag], width: int) -> list[Tag]:
    """Those wider than `width`, shrunk to it and compressed."""
    shrunk = []
    for image, box, number in tags:
        if (scale := width / (box[2] - box[0])) < 1:
            small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1]
            decoded = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
            shrunk.append(Tag(decoded, tuple(np.multiply(box, scale)), number))
    return shrunk


def large_enough(tag: Tag) -> bool:
    return min(tag.box[2] - tag.box[0], tag.box[3] - tag.box[1]) >= PAPER_SIDE


def sharp_enough(tag: Tag) -> bool:
    return sharpness(tag.image, tag.box) >= PAPER_SHARPNESS


def preprocessed(image: np.ndarray) -> np.ndarray:
    """Bilateral filter, sharpening and grey. The paper gives no settings, so these are the usual ones."""
    smooth = cv2.bilateralFilter(image, 5, 50, 50)
    sharp = cv2.filter2D(smooth, -1, np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]]))
    return cv2.cvtColor(cv2.cvtColor(sharp, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def row(*cells: Any) -> None:
    print("|", " | ".join(map(str, cells)), "|")


def header(*names: str) -> None:
    row(*names)
    row(*["---"] * len(names))


def tally(tags: list[Tag], numbers: list[str | None]) -> list[int]:
    counts = Counter(verdict([number], tag.number) for tag, number in zip(tags, numbers, strict=True))
    return [len(tags), *(counts[outcome] for outcome in OUTCOMES)]


def pixels(reader: TagReader, data: Path, split: str) -> None:
    tags = legible_tags(data, split)
    header("Tag width (px)", "Tags", *OUTCOMES)
    for width in WIDTHS:
        small = further_off(tags, width)
        row(width, *tally(small, [reader.read(tag.image, tag.box).number for tag in small]))


def gate(reader: TagReader, data: Path, split: str) -> None:
    tags = legible_tags(data, split)
    tags += [tag for width in (64, 40, 32) for tag in further_off(tags, width)]
    numbers = [reader.read(tag.image, tag.box).number for tag in tags]
    header("Before reading", "Views", *OUTCOMES)
    row("nothing", *tally(tags, numbers))
    for name, passes in (("size gate", large_enough), ("sharpness gate", sharp_enough)):
        row(name, *tally(tags, [n if passes(tag) else None for tag, n in zip(tags, numbers, strict=True)]))
    row("preprocessing", *tally(tags, [reader.read(preprocessed(tag.image), tag.box).number for tag in tags]))


def speed(reader: TagReader, data: Path, split: str) -> None:
    closeups = [(load_image(path), number) for path, number in read_closeups(data, split)]
    readers = {"Bellwether": own_reader(reader), "RapidOCR": rapid_reader()}
    results: dict[str, list[tuple[str, float, float]]] = {name: [] for name in readers}
    for image, number in closeups:
        for name, read in readers.items():  # in turns, so that both meet the same load
            wall, processor = time.perf_counter(), time.process_time()
            outcome = verdict(read(image), number)
            results[name].append((outcome, time.perf_counter() - wall, time.process_time() - processor))
    header("Reader", *OUTCOMES, "Median (ms)", "Median processor time (ms)")
    for name, runs in results.items():
        outcomes, *times = zip(*runs, strict=True)
        row(
            name, *map(outcomes.count, OUTCOMES), *(f"{statistics.median(each) * 1000:.1f}" for each in times)
        )


def main() -> None:
    tables = {table.__name__: table for table in (speed, pixels, gate)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", choices=tables)
    parser.add_argument("--data", type=Path, required=True, help="the folder holding tags")
    parser.add_argument("--models", type=Path, help="a folder of models to use in place of the bundled ones")
    parser.add_argument("--split", default="val")
    options = parser.parse_args()
    tables[options.table](TagReader(options.models), options.data, options.split)


if __name__ == "__main__":
    main()
