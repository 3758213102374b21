"""An endless stream of training scenes for the detector: zooms, mosaics and synthetic crowds."""

from collections.abc import Iterator
from functools import lru_cache

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset

from vision.detection.boxes import areas
from vision.imaging import PADDING, resize
from vision.training.coco import Picture
from vision.training.cutouts import Cutout, cut_out, draw_rails, paste_crowd, recoloured

MAX_BOXES = 64
LEAST_SIDE = 6
RAILS = 31  # their layer, in front of the largest crowd
HELD_PICTURES = 2000
HELD_SIDE = 800
CROWD_WEIGHT = 1.7
STRANGERS = "strangers"  # the source whose boxes are other creatures, which are only ever pasted
# Sources that film one scene are drawn less often, and the few crowds, close heads and other animals more.
SOURCE_WEIGHTS = {
    "lk_sheep": 0.3,
    "lk_cattle": 0.6,
    "yard_cattle": 0.7,
    "pk-breeds": 0.7,
    "openimages_sheep": 3.0,
    "web_sheep": 2.0,
    "tag_scenes": 3.0,
    "lk_horse": 3.0,
    "openimages_owl": 2.0,
    STRANGERS: 0.0,
}

Boxes = tuple[np.ndarray, np.ndarray]  # animals to find, and areas to ignore


class Scenes(IterableDataset[tuple[torch.Tensor, ...]]):
    """Yields a picture (size x size x 3 bytes), its animals and its ignored areas (MAX_BOXES x 4 each)."""

    def __init__(self, pictures: list[Picture], size: int) -> None:
        self.pictures, self.size = pictures, size
        weights = np.array([SOURCE_WEIGHTS.get(picture.source, 1.0) for picture in pictures])
        weights *= [CROWD_WEIGHT if len(picture.boxes()) >= 4 else 1 for picture in pictures]
        self.chances = weights / weights.sum()
        self.image = lru_cache(HELD_PICTURES)(self._load)
        outlined = [picture for picture in pictures if any(label.outline for label in picture.labels)]
        self.cutouts: list[Cutout] = []
        self.strangers: list[Cutout] = []
        for picture in outlined:
            kept = self.strangers if picture.source == STRANGERS else self.cutouts
            kept += cut_out(picture, picture.load())
        self.random = np.random.default_rng(0)
        # The last scene's depth order: 0 is the backdrop, and pasted animals count up from the farthest.
        self.layers = np.zeros((size, size), np.uint8)

    def __iter__(self) -> Iterator[tuple[torch.Tensor, ...]]:
        self.random = np.random.default_rng(torch.initial_seed())  # differs in each loader process
        while True:
            canvas, boxes = self.scene()
            yield torch.from_numpy(canvas), *(_padded(part) for part in boxes)

    def loader(self, batch: int, workers: int) -> DataLoader[tuple[torch.Tensor, ...]]:
        if not workers:
            return DataLoader(self, batch)
        cv2.setNumThreads(1)
        # Forked, the workers share the cut-outs; the cache of pictures could not be pickled.
        pinned = torch.cuda.is_available()
        return DataLoader(self, batch, num_workers=workers, pin_memory=pinned, multiprocessing_context="fork")

    def scene(self) -> tuple[np.ndarray, Boxes]:
        size, random = self.size, self.random
        canvas = np.full((size, size, 3), PADDING, np.uint8)
        self.layers = np.zeros((size, size), np.uint8)
        kind = random.random()
        crowd = kind < 0.3 and bool(self.cutouts)
        if kind < 0.68:
            zoom = random.uniform(1.1, 2.2) if crowd else np.exp(random.normal(0.1, 0.35))
            animals, ignored = self._place(canvas, (0, 0, size, size), min(zoom, 2.6))
        else:
            x, y = random.integers(size * 3 // 10, size * 7 // 10, 2).tolist()
            tiles = [(0, 0, x, y), (x, 0, size, y), (0, y, x, size), (x, y, size, size)]
            placed = [self._place(canvas, tile, random.uniform(0.35, 1.1)) for tile in tiles]
            animals, ignored = (np.concatenate(part) for part in zip(*placed, strict=True))
        if crowd:
            animals, hidden = self._crowd(canvas, animals)
            ignored = np.concatenate([ignored, hidden])
        elif self.strangers and random.random() < 0.2:
            animals, hidden = self._strangers(canvas, animals)
            ignored = np.concatenate([ignored, hidden])
        if random.random() < 0.15:
            self.layers[draw_rails(canvas, random)] = RAILS
        if random.random() < 0.25:
            _, packed = cv2.imencode(".jpg", canvas, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(15, 60))])
            canvas = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
        return canvas, (animals[:MAX_BOXES], np.concatenate([animals[MAX_BOXES:], ignored]))

    def _load(self, index: int) -> tuple[np.ndarray, float]:
        image = self.pictures[index].load()
        scale = min(1.0, HELD_SIDE / max(image.shape[:2]))
        return resize(image, round(image.shape[1] * scale), round(image.shape[0] * scale)), scale

    def _place(self, canvas: np.ndarray, tile: tuple[int, int, int, int], zoom: float) -> Boxes:
        """Draws a random picture into a tile, with its long side `zoom` times the canvas's."""
        random = self.random
        index = int(random.choice(len(self.pictures), p=self.chances))
        picture, (image, held_scale) = self.pictures[index], self.image(index)
        room, extent = np.subtract(tile[2:], tile[:2]), np.array(image.shape[1::-1])
        scale = zoom * self.size / extent.max() * np.exp(random.normal(0, 0.08, 2))
        if scale.max() < 0.6:
            image = resize(image, *np.maximum(extent * scale, 1).astype(int))
        shift = (room - extent * scale) * random.random(2)
        if random.random() < 0.5:
            shift[0], scale[0] = room[0] - shift[0], -scale[0]
        matrix = np.c_[np.diag(scale * extent / image.shape[1::-1]), shift]
        canvas[tile[1] : tile[3], tile[0] : tile[2]] = cv2.warpAffine(
            image, matrix, room.tolist(), borderValue=(PADDING,) * 3
        )

        def moved(boxes: np.ndarray) -> np.ndarray:
            return np.sort(boxes.reshape(-1, 2, 2) * held_scale * scale + shift, axis=1).reshape(-1, 4)

        whole = moved(picture.boxes())
        seen = whole.clip(0, np.tile(room, 2))
        enough = (areas(seen) > 0.25 * areas(whole)) | (areas(seen) > 0.2 * self.size**2)
        enough &= (seen[:, 2:] - seen[:, :2]).min(axis=1) >= LEAST_SIDE
        unsure = moved(picture.boxes(doubtful=True)) if picture.exhaustive else np.r_[0, 0, room][None]
        ignored = np.concatenate([seen[~enough], unsure.clip(0, np.tile(room, 2))])
        origin = np.tile(tile[:2], 2)
        return seen[enough] + origin, ignored[areas(ignored) > 0] + origin

    def _crowd(self, canvas: np.ndarray, behind: np.ndarray) -> Boxes:
        random = self.random
        species = self.cutouts[random.integers(len(self.cutouts))].species
        species = "sheep" if random.random() < 0.3 else species  # they crowd the most
        kin = [cutout for cutout in self.cutouts if cutout.species == species] or self.cutouts
        # A few coats, repeated: in a real flock the neighbours look alike.
        coats = random.choice(len(kin), random.integers(1, 12))
        herd = [kin[index] for index in random.choice(coats, random.integers(2, 26))]
        in_front, whole_areas = paste_crowd(canvas, herd, random)
        self.layers = in_front
        seen_areas = np.bincount(in_front.ravel(), minlength=len(herd) + 1)[1:]
        boxes = [cv2.boundingRect((in_front == number + 1).view(np.uint8)) for number in range(len(herd))]
        pasted = np.array([(x, y, x + width, y + height) for x, y, width, height in boxes])
        clear = np.r_[_still_clear(behind, in_front), seen_areas > 0.3 * whole_areas]
        everyone = np.concatenate([behind, pasted])
        return everyone[clear], everyone[~clear & (areas(everyone) > 0)]

    def _strangers(self, canvas: np.ndarray, behind: np.ndarray) -> Boxes:
        """The few horses come from one stable, which would otherwise be all that tells them from cattle."""
        chosen = self.random.choice(len(self.strangers), self.random.integers(1, 3))
        visitors = [recoloured(self.strangers[index], self.random) for index in chosen]
        self.layers, _ = paste_crowd(canvas, visitors, self.random)
        clear = _still_clear(behind, self.layers)
        return behind[clear], behind[~clear]


def _still_clear(boxes: np.ndarray, in_front: np.ndarray) -> np.ndarray:
    return np.array([(in_front[y1:y2, x1:x2] == 0).mean() for x1, y1, x2, y2 in boxes.astype(int)]) > 0.45


def _padded(boxes: np.ndarray) -> torch.Tensor:
    padded = torch.zeros(MAX_BOXES, 4)
    padded[: len(boxes)] = torch.from_numpy(boxes[:MAX_BOXES])
    return padded
