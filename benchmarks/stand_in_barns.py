"""Stand-ins for a new barn, cut from the sample clips, which no bundled model has learnt from.

Boxes are DETR's, on the untouched frames, and behaviours are those of clip_labels.json: all model-labelled.
Night, the turned camera and the tags are simulated.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from benchmarks.clip_accuracy import CLIPS, LABELS
from vision.training.coco import Label, Picture, Tag, read_pictures, write_pictures
from vision.video import probe, still

SHEDS = ("sheep_shed", "sheep_crowded_pen")
PARTS = {"train": (0.02, 0.58), "val": (0.7, 0.98)}  # of each clip's length
COUNTS = {"train": (20, 6), "val": (10, 5)}  # frames from each shed, and from each other clip
SEGMENTS = {"a": (0, 0, 1, 0), "b": (1, 0, 1, 1), "c": (1, 1, 1, 2), "d": (0, 2, 1, 2)}
SEGMENTS |= {"e": (0, 1, 0, 2), "f": (0, 0, 0, 1), "g": (0, 1, 1, 1)}
DIGITS = ("abcdef", "bc", "abged", "abgcd", "fgbc", "afgcd", "afgecd", "abc", "abcdefg", "abcdfg")

Change = Callable[[np.ndarray, Picture, np.random.Generator], tuple[np.ndarray, Picture]]


def frames(data: Path, folder: Path, split: str) -> list[Picture]:
    """Labelled once, and kept in `folder`."""
    pictures = []
    folder.mkdir(parents=True, exist_ok=True)
    for name in CLIPS:
        clip = data / name
        count = COUNTS[split][clip.stem not in SHEDS]
        for number, t in enumerate(np.linspace(*PARTS[split], count) * probe(clip).duration):
            file = folder / f"{clip.stem}-{split}-{number}.json"
            if not file.exists():
                write_pictures([_labelled(name, clip, t, file.with_suffix(".jpg"))], file)
            pictures += read_pictures(file)
    return pictures


def _labelled(name: str, clip: Path, t: float, path: Path) -> Picture:
    from vision.training.teachers import missing_boxes

    image = still(clip, t)
    Image.fromarray(image).save(path, quality=92)
    labels = missing_boxes(image, np.zeros((0, 4), np.float32))
    sure = [label for label in labels if not label.doubtful]
    boxes = np.reshape([label.box for label in sure], (-1, 2, 2))
    for behaviour, start, spots in LABELS[name]["spots"]:
        if sure and -0.3 <= t - start <= len(spots) - 0.7:
            spot = [np.interp(t - start, range(len(spots)), axis) for axis in np.transpose(spots)]
            off = np.abs(
                (np.multiply(spot, image.shape[1::-1]) / 100 - boxes.mean(1)) / np.ptp(boxes, axis=1)
            )
            if off.max(1).min() < 0.4:
                sure[off.max(1).argmin()].behaviour = behaviour
    return Picture(path, labels, source=clip.stem)


def sheds(pictures: list[Picture]) -> list[Picture]:
    return [picture for picture in pictures if picture.source in SHEDS]


def all_clips(pictures: list[Picture], split: str) -> list[Picture]:
    """Forty to learn from, as for the sheds."""
    others = [picture for picture in pictures if picture.source not in SHEDS]
    return others + sheds(pictures)[:: 4 if split == "train" else 1]


def changed(pictures: list[Picture], change: Change, folder: Path) -> list[Picture]:
    folder.mkdir(parents=True, exist_ok=True)
    random, made = np.random.default_rng(list(folder.name.encode())), []
    for number, picture in enumerate(pictures):
        image, picture = change(picture.load(), picture, random)
        made.append(replace(picture, path=folder / f"{number}.jpg"))
        Image.fromarray(image).save(made[-1].path, quality=80)
    return made


def night(image: np.ndarray, picture: Picture, random: np.random.Generator) -> tuple[np.ndarray, Picture]:
    """Grey with pale plants, lit by a lamp at the lens, soft and grainy."""
    height, width = image.shape[:2]
    grey = image @ np.float32([0.55, 0.6, -0.15]) / 255
    y, x = np.ogrid[-1.3 : 0.7 : height * 1j, -1 : 1 : width * 1j]
    lit = grey.clip(0, 1) ** 0.7 * (0.1 + 0.75 * np.exp(-1.6 * (x**2 + y**2)))
    soft = cv2.GaussianBlur(lit.astype(np.float32), (0, 0), max(width, height) / 450)
    grain = cv2.resize(random.normal(0, 0.04, (height // 2, width // 2)), (width, height))
    return np.dstack([((soft + grain).clip(0, 1) * 255).astype(np.uint8)] * 3), picture


def turned(image: np.ndarray, picture: Picture, random: np.random.Generator) -> tuple[np.ndarray, Picture]:
    """A camera on its side, which keeps the boxes exact."""
    width = image.shape[1]

    def turn(label: Label) -> Label:
        x1, y1, x2, y2 = label.box
        return Label(
            (y1, width - x2, y2, width - x1), label.species, label.behaviour, doubtful=label.doubtful
        )

    return np.ascontiguousarray(np.rot90(image)), replace(picture, labels=list(map(turn, picture.labels)))


def tagged(image: np.ndarray, picture: Picture, random: np.random.Generator) -> tuple[np.ndarray, Picture]:
    """A dark, six-sided tag with four pale seven-segment digits, on the largest animal."""
    number, face = f"{random.integers(10_000):04}", np.zeros((200, 200, 4), np.uint8)
    outline = np.array([[100, 8], [192, 55], [192, 150], [100, 192], [8, 150], [8, 55]])
    cv2.fillConvexPoly(face, outline, (120, 25, 60, 255))
    for place, digit in enumerate(number):
        for segment in DIGITS[int(digit)]:
            ends = np.reshape(SEGMENTS[segment], (2, 2)) * [24, 32] + [26 + 41 * place, 72]
            start, stop = (ends * 0.82 + ends[::-1] * 0.18).astype(int).tolist()
            cv2.line(face, start, stop, (235, 235, 225, 255), 7, cv2.LINE_AA)
    side = int(random.integers(52, 90))
    face = cv2.warpAffine(face, cv2.getRotationMatrix2D((100, 100), random.normal(0, 10), 0.9), (200, 200))
    face = cv2.GaussianBlur(cv2.resize(face, (side, side), interpolation=cv2.INTER_AREA), (0, 0), 0.6)
    animal = max(picture.boxes(), key=lambda box: (box[2:] - box[:2]).prod())
    centre = animal[:2] + (animal[2:] - animal[:2]) * random.uniform(0.3, 0.7, 2)
    left, top = (centre - side / 2).clip(0, np.subtract(image.shape[1::-1], side)).astype(int).tolist()
    under = image[top : top + side, left : left + side]
    under[:] = under * (1 - face[..., 3:] / 255) + face[..., :3] * random.uniform(0.6, 1)
    x, y, wide, tall = cv2.boundingRect(face[..., 3] // 128)
    return image, replace(picture, tags=[Tag((left + x, top + y, left + x + wide, top + y + tall), number)])
