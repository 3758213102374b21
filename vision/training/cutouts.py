"""Animals cut out along their outlines, and synthetic crowds layered from them."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.imaging import resize
from vision.training.coco import Label, Picture

STORED_SIDE = 224


@dataclass
class Cutout:
    pixels: np.ndarray  # RGBA
    species: str | None


def outline_mask(label: Label, shape: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(shape[:2], np.uint8)
    polygons = [np.array(polygon).reshape(-1, 2).round().astype(np.int32) for polygon in label.outline]
    return cv2.fillPoly(mask, polygons, (255,)) if polygons else mask


def cut_out(picture: Picture, image: np.ndarray) -> list[Cutout]:
    """The outlined animals that the picture's edge does not cut."""
    cutouts = []
    for label in picture.labels:
        if not label.outline:
            continue
        mask = outline_mask(label, image.shape)
        x, y, width, height = cv2.boundingRect(mask)
        if min(x, y, image.shape[1] - x - width, image.shape[0] - y - height) < 3 or min(width, height) < 16:
            continue
        soft = cv2.blur(cv2.erode(mask, np.ones((2, 2), np.uint8)), (3, 3))
        pixels = np.dstack([image, soft])[y : y + height, x : x + width]
        scale = min(1.0, STORED_SIDE / max(width, height))
        cutouts.append(Cutout(resize(pixels, round(width * scale), round(height * scale)), label.species))
    return cutouts


def recoloured(cutout: Cutout, random: np.random.Generator) -> Cutout:
    """With a coat anywhere from white to black, and a little more or less red."""
    powers = np.exp(random.normal(0.1, 0.5) + random.normal(0, 0.15) * np.array([-1, 0, 1]))
    table = 255 * np.linspace(0, 1, 256)[:, None, None] ** np.r_[powers, 1]
    return Cutout(cv2.LUT(cutout.pixels, table.round().astype(np.uint8)), cutout.species)


def paste_crowd(
    canvas: np.ndarray, herd: list[Cutout], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Paints the herd far to near. Returns who is in front at each pixel (from 1), and each one's area."""
    size = len(canvas)
    in_front = np.zeros((size, size), np.uint8)
    near_side = size * random.uniform(0.7, 1.6) / (len(herd) + 2) ** 0.38
    horizon, from_above = random.uniform(0.15, 0.6), random.random() < 0.15
    middle, spread = random.uniform(0.3, 0.7), random.uniform(0.25, 0.6)
    tint = random.uniform(0.55, 1.15) * random.uniform(0.93, 1.07, 3)
    whole_areas = []
    for number, (cutout, nearness) in enumerate(zip(herd, np.sort(random.random(len(herd))), strict=True), 1):
        side = near_side * (1 if from_above else 0.4 + 0.6 * nearness) * random.uniform(0.8, 1.2)
        sprite = _posed(cutout.pixels, side, random.normal(0, 45 if from_above else 5), random)
        centre = (middle + random.uniform(-spread, spread), horizon + nearness * (0.95 - horizon))
        left, top = (np.array(centre) * size - np.array(sprite.shape[1::-1]) / 2).astype(int)
        whole_areas.append(np.count_nonzero(sprite[..., 3] > 127))
        sprite = sprite[max(-top, 0) : max(size - top, 0), max(-left, 0) : max(size - left, 0)]
        if not sprite.size:
            continue
        where = np.s_[max(top, 0) : max(top, 0) + len(sprite), max(left, 0) : max(left, 0) + sprite.shape[1]]
        alpha = sprite[..., 3].astype(np.float32) / 255
        coat = cv2.transform(sprite, np.c_[np.diag(tint * random.uniform(0.85, 1.1)), np.zeros(3)])
        if random.random() < 0.08:
            # An animal's shape filled with scenery teaches that a pasted edge is not an animal.
            coat, number = cv2.resize(canvas[: size // 6, : size // 6], sprite.shape[1::-1]), 0
        canvas[where] = cv2.blendLinear(coat, canvas[where], alpha, 1 - alpha)
        in_front[where][alpha > 0.5] = number
    return in_front, np.array(whole_areas)


def draw_rails(canvas: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Returns a mask of the rails."""
    size = len(canvas)
    covered = np.zeros(canvas.shape[:2], np.uint8)
    colour = (random.uniform(30, 220) * random.uniform(0.8, 1.15, 3)).tolist()
    for upright in random.permutation(2)[: random.integers(1, 3)]:
        gap = int(size * random.uniform(0.07, 0.3))
        thickness = max(1, int(gap * random.uniform(0.04, 0.2)))
        slant = int(random.normal(0, size * 0.08))
        for offset in range(int(random.integers(0, size // 2)), size, gap):
            ends = [(0, offset), (size, offset + slant)]
            start, end = (point[::-1] if upright else point for point in ends)
            cv2.line(canvas, start, end, colour, thickness, cv2.LINE_AA)
            cv2.line(covered, start, end, (1,), thickness)
    return covered.view(bool)


def _posed(pixels: np.ndarray, side: float, degrees: float, random: np.random.Generator) -> np.ndarray:
    height, width = pixels.shape[:2]
    scale = side / max(height, width)
    narrowed = random.uniform(0.75, 1.1)
    width, height = max(3, round(width * scale * narrowed)), max(3, round(height * scale))
    pixels = resize(pixels, width, height)
    if random.random() < 0.5:
        pixels = cv2.flip(pixels, 1)
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    bounds = np.abs(turn[:, :2]) @ [width, height]
    turn[:, 2] += (bounds - [width, height]) / 2
    return cv2.warpAffine(pixels, turn, (int(bounds[0]) + 1, int(bounds[1]) + 1))
