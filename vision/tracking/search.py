"""Gives each frame its boxes and its motion, and runs the detector only where nothing cheaper will do."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from vision.detection.boxes import Detections
from vision.tracking.flow import Flow, measure_flow, sketch, too_small_to_follow, unchanged
from vision.tracking.sight import Sight
from vision.tracking.tracker import LOST_SECONDS
from vision.video.sampling import Sample

# All in seconds.
_DETECT_EVERY = 0.4
_DETECT_STILL_EVERY = 1.9
_LONGEST_CARRY = 0.3
_LONGEST_FLOW = 1.0  # between frames over which points can still be followed


@dataclass
class Searched:
    """A frame, with the animals' boxes and how things moved since the frame before."""

    t: float
    image: np.ndarray
    sketch: np.ndarray
    found: Detections
    flow: Flow
    blind: bool = False


@dataclass
class Search:
    detect: Callable[[Sequence[Sample]], list[Detections]]
    batch: int
    threshold: float  # of a confident box
    exact: bool  # report only what the detector found in that very picture
    sight: Sight | None = None

    def frames(self, samples: Iterable[Sample], t: float, before: np.ndarray | None) -> Generator[Searched]:
        """`t` and `before` are the time and the sketch of the frame before the first."""
        last: Searched | None = None  # the latest that the detector saw
        boxed_at = t  # tracks can outlast their boxes
        for sample, ready in self._with_boxes_if_batched(samples):
            frame = Searched(sample.t, sample.image, sketch(sample.image), Detections.empty(), Flow.unknown())
            animals = last is not None and len(self._confident(last.found)) > 0
            if self.sight and self.sight.is_blind(frame.t, frame.sketch, animals):
                frame.blind, before = True, None
                yield frame
                continue
            before = before if frame.t - t <= _LONGEST_FLOW else None
            if last and frame.t - last.t < _DETECT_STILL_EVERY and unchanged(last.sketch, frame.sketch):
                frame.found = last.found
            elif not (last and last.t == t and animals and self._carry(last, frame)):
                frame.found, last = self.detect([sample])[0] if ready is None else ready, frame
            boxed_at = frame.t if len(frame.found) else boxed_at
            if frame.flow.camera is None and before is not None and t - boxed_at <= LOST_SECONDS:
                frame.flow = self._flow(before, frame, frame.found)
            t, before = frame.t, frame.sketch
            yield frame

    def _with_boxes_if_batched(self, samples: Iterable[Sample]) -> Iterator[tuple[Sample, Detections | None]]:
        """A GPU takes a batch in about the time of one picture, so it detects ahead, needed or not."""
        for some in batched(samples, self.batch, strict=False):
            yield from zip(some, self.detect(some) if self.batch > 1 else [None], strict=True)

    def _confident(self, found: Detections) -> np.ndarray:
        return found.boxes[found.scores >= self.threshold]

    def _flow(self, before: np.ndarray, frame: Searched, found: Detections) -> Flow:
        size = frame.image.shape[1], frame.image.shape[0]
        return measure_flow(before, frame.sketch, size, self._confident(found))

    def _carry(self, last: Searched, frame: Searched) -> bool:
        """Between two detections, boxes move with the coats in them. False if one cannot be followed."""
        if self.exact or frame.t - last.t > _LONGEST_CARRY or _turn(frame.t) != _turn(last.t):
            return False
        flow = frame.flow = self._flow(last.sketch, frame, last.found)
        if flow.camera is None:
            return False
        boxes = []
        for box, score in zip(last.found.boxes, last.found.scores, strict=True):
            moved = flow.follow(box)
            if moved is None and score >= self.threshold and not too_small_to_follow(box, frame.image.shape):
                return False
            boxes.append(flow.carry(box) if moved is None else moved)
        limits = frame.image.shape[1::-1] * 2
        carried = Detections(np.array(boxes, np.float32).clip(0, limits), last.found.scores)
        frame.found = carried[(carried.boxes[:, 2:] > carried.boxes[:, :2]).all(axis=1)]
        return True


def _turn(t: float) -> int:
    """By the clock and not by count, so that it does not matter where a span begins."""
    return int(t / _DETECT_EVERY + 0.25)
