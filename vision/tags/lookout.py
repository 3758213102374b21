"""When and where to look for tags. Reading is dear, and most looks find nothing new."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import cv2
import numpy as np

from vision.detection.boxes import Detections, merge_overlaps
from vision.imaging import resize
from vision.results import Box
from vision.tags.finding import without_fragments
from vision.tags.quality import sharpness
from vision.tags.voting import Votes, wearer
from vision.tracking.matching import grown, match
from vision.tracking.subject import Subject, as_box

if TYPE_CHECKING:
    from vision.tags.reader import TagReader

SMALLEST_ANIMAL = 96  # pixels on the long side; a smaller animal's tag is a speck
TAGS_A_FRAME = 6
_LOOK_EVERY = 0.9  # seconds: every fifth sample
_LOOK_EVERY_SETTLED = 4.9
_LOOK_EVERY_TAGLESS = 1.9
_PATIENCE = 3  # looks in a row that find no tag, before they come less often
_THOROUGH_EVERY = 5  # of the looks that find nothing; the rest are quick
# The whole picture costs as much as seven animals, and is for heads too close to be found as animals.
_LOOK_AROUND_EVERY_TAGLESS = 3.9
_LOOK_AROUND_EVERY_AMONG_ANIMALS = 9.9
_BETTER_VIEW = 1.2
_LOOSE_SECONDS = 6.0
_PICTURE_SIDE = 320


@dataclass
class Reading:
    box: Box
    score: float
    number: str | None
    wearer: Subject | None
    votes: Votes  # the ballot that it went into
    lines: tuple[str, ...]
    guess: str | None
    picture: bytes


@dataclass
class LooseTag:
    """A tag on no one animal, as when a head fills the frame. Its place links its readings."""

    box: list[float]
    seen: float
    votes: Votes


@dataclass
class Lookout:
    loose: list[LooseTag] = field(default_factory=list)
    looked_around: float | None = None
    tagless_looks: int = 0  # at the whole picture, in a row

    def look(
        self, reader: TagReader, t: float, image: np.ndarray, animals: list[Subject], thorough: bool
    ) -> list[Reading]:
        """`thorough` is for a picture that gets no second chance."""
        self.loose = [tag for tag in self.loose if t - tag.seen <= _LOOSE_SECONDS]
        large = [animal for animal in animals if animal.length >= SMALLEST_ANIMAL]
        due = sorted((animal for animal in large if animal.tag_due <= t), key=lambda animal: animal.tag_due)
        searched = large if thorough else due[:1]
        regions: list[Box | None] = [as_box(animal.box) for animal in searched]
        if thorough or self._time_to_look_around(t, bool(large)):
            self.looked_around = t
            regions.append(None)
        if not regions:
            return []
        misses = [animal.tagless_looks for animal in searched] + [self.tagless_looks]
        found = [
            reader.find(image, region, thorough or count % _THOROUGH_EVERY == 0)
            for region, count in zip(regions, misses, strict=False)
        ]
        boxes, scores = [part.boxes for part in found], [part.scores for part in found]
        tags = without_fragments(
            merge_overlaps(Detections(np.concatenate(boxes), np.concatenate(scores)), 0.3)
        )
        if self.looked_around == t:
            self.tagless_looks = 0 if len(found[-1]) else self.tagless_looks + 1
        for animal, on_it in zip(searched, found, strict=False):
            animal.tagless_looks = 0 if len(on_it) else animal.tagless_looks + 1
            wait = _LOOK_EVERY if animal.tagless_looks < _PATIENCE else _LOOK_EVERY_TAGLESS
            animal.tag_due = t + (_LOOK_EVERY_SETTLED if animal.votes.settled else wait)
        readings = self._read(reader, t, image, tags if thorough else tags[:TAGS_A_FRAME], animals)
        for reading in readings:
            if reading.wearer and reading.number and reading.votes.nearly_decided:
                reading.wearer.tag_due = 0  # first in line at the next frame
        return readings

    def _time_to_look_around(self, t: float, animals_in_view: bool) -> bool:
        if self.looked_around is None:
            return True
        if any(tag.seen == self.looked_around and tag.votes.nearly_decided for tag in self.loose):
            return True
        wait = _LOOK_EVERY if self.tagless_looks < _PATIENCE else _LOOK_AROUND_EVERY_TAGLESS
        return t - self.looked_around >= (_LOOK_AROUND_EVERY_AMONG_ANIMALS if animals_in_view else wait)

    def _read(
        self, reader: TagReader, t: float, image: np.ndarray, tags: Detections, animals: list[Subject]
    ) -> list[Reading]:
        if not len(tags):
            return []
        boxes = np.array([animal.box for animal in animals]).reshape(-1, 4)
        heads = np.array([animal.keypoints()[0][:2] for animal in animals])
        readings = []
        for box, score in zip(tags.boxes, tags.scores, strict=True):
            text = reader.read(image, box)
            number = text.number
            index = wearer(box, boxes, heads)
            animal = None if index is None else animals[index]
            votes = animal.votes if animal else self._loose_votes(t, box, number is not None)
            if animal and text.guess and not votes.settled:
                view = sharpness(image, as_box(box)) * float(np.prod(box[2:] - box[:2]))
                if view > _BETTER_VIEW * animal.best_tag_view > 0:
                    animal.tag_due = 0  # the tag is turning towards the camera
                animal.best_tag_view = max(animal.best_tag_view, view)
            if number is not None:
                votes.add(number, t)
            details = text.lines, text.guess, _picture(image, box)
            readings.append(Reading(as_box(box), round(float(score), 4), number, animal, votes, *details))
        return readings

    def _loose_votes(self, t: float, box: np.ndarray, legible: bool) -> Votes:
        if not legible:
            return Votes()
        earlier = [tag for tag in self.loose if tag.seen < t]
        places = np.array([tag.box for tag in earlier]).reshape(-1, 4)
        for row, _ in match(places, box[None], 0.1, slack=1):
            earlier[row].box, earlier[row].seen = box.tolist(), t
            return earlier[row].votes
        self.loose.append(LooseTag(box.tolist(), t, Votes()))
        return self.loose[-1].votes


def _picture(image: np.ndarray, box: np.ndarray) -> bytes:
    left, top, right, foot = grown(box[None], 0.25)[0].clip(min=0).astype(int)
    part = image[top : foot + 1, left : right + 1]
    scale = min(1, _PICTURE_SIDE / max(part.shape))
    part = resize(part, max(1, round(part.shape[1] * scale)), max(1, round(part.shape[0] * scale)))
    return cv2.imencode(".jpg", part[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
