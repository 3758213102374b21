"""Single pictures, with the models loaded: beside the papers' networks, and beside RapidOCR."""

from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np

from vision.behaviour.describer import Describer
from vision.detection.detector import AnimalDetector
from vision.tags.reader import TagReader
from vision.video import still
from workers.bench import footage
from workers.bench.rows import Row
from workers.bench.running import PEERS, require, timed

ANIMALS = 10
_REPEATS = 9
_TAG = 72  # pixels

ReadTags = Callable[[np.ndarray], list[str | None]]


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    began = perf_counter()
    work(*arguments)
    return 1000 * (perf_counter() - began)


def beside_the_papers(clip: Path | None) -> Iterator[Row]:
    """Both sides are handed ten boxes and ten tags, since untrained networks would find none."""
    require("torch", "timm", "ultralytics")
    image = next(footage.pictures(clip, 720))
    corners = np.array([(256 * (n % 5), 360 * (n // 5)) * 2 for n in range(ANIMALS)], np.float32)
    boxes, tags = corners + (8, 60, 248, 260), corners + (40, 80, 40 + _TAG, 80 + _TAG)
    for number, (left, top, right, foot) in enumerate(tags.astype(int)):
        image[top:foot, left:right] = footage.drawn_tag(number, _TAG)
    detector, describer, reader = AnimalDetector(), Describer(), TagReader()

    def every_stage() -> None:
        detector.detect(image)
        describer.describe(image, boxes)
        for box, tag in zip(boxes.tolist(), tags.tolist(), strict=True):
            reader.find(image, box)
            reader.read(image, tag)

    ours = median(milliseconds(every_stage) for _ in range(_REPEATS))
    theirs = float(timed(*PEERS, "papers", ANIMALS).output.split()[-1])
    yield Row("One frame with ten tagged animals, beside the papers' networks", ours, theirs, "ms", most=0.1)


def own_reader(reader: TagReader) -> ReadTags:
    return lambda image: [reader.read(image, box).number for box in reader.find(image).boxes]


def rapid_reader() -> ReadTags:
    require("rapidocr")
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"Global.log_level": "error"})

    def read(image: np.ndarray) -> list[str | None]:
        """The tallest line that has digits and no letters."""
        found: Any = engine(np.ascontiguousarray(image[..., ::-1]))
        heights = (np.linalg.norm(box[3] - box[0]) for box in (found.boxes if found.txts else ()))
        texts = ("".join(filter(str.isalnum, text)) for text in found.txts or ())
        numbers = [text for _, text in sorted(zip(heights, texts, strict=True)) if text.isdigit()]
        return [*numbers[-1:]]

    return read


def beside_rapidocr(photos: list[Path]) -> Iterator[Row]:
    readers = own_reader(TagReader()), rapid_reader()
    images = [still(path, 0) for path in photos] or [footage.drawn_tag(n, 200) for n in range(_REPEATS)]
    # In turns, so that both meet the same load.
    times = [[milliseconds(read, image) for read in readers] for image in images]
    ours, theirs = np.median(times, axis=0).tolist()
    yield Row(f"Reading a {'' if photos else 'synthetic '}tag, beside RapidOCR", ours, theirs, "ms", most=0.2)
