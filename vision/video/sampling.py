"""The frames that get analysed: five a second, a span at a time."""

from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vision.video.bookmarks import Bookmark
from vision.video.clock import milliseconds
from vision.video.layout import Layout, survey
from vision.video.photo import Photo, read_photo
from vision.video.prefetch import prefetched
from vision.video.reader import Reader

SAMPLE_MS = 200
SPAN_MS = 58_000  # with the wait for the next sample, a minute at most
LONGEST_HOLD_MS = 2_000  # after a longer wait for the next frame, the time between was not observed
_DECODED_AHEAD = 2


@dataclass
class Sample:
    t: float
    image: np.ndarray


def shown_until(t: float, following: float) -> float:
    """The end of the time that a sample stands for."""
    return following if following - t <= LONGEST_HOLD_MS / 1000 else round(t + SAMPLE_MS / 1000, 3)


class PhotoSpan:
    """One frame at time zero."""

    start = end = 0.0
    cursor = None
    times_estimated = False
    stills = True

    def __init__(self, photo: Photo) -> None:
        self._image, self.cut_off = photo.image, photo.cut_off

    def __iter__(self) -> Iterator[Sample]:
        yield Sample(0.0, self._image)


class VideoSpan:
    """Iterate for the samples; `start`, `end`, `cursor` and `cut_off` are set once they run out.

    `cursor` is JSON from which the next span starts, and None after the last one.
    """

    def __init__(self, path: Path, cursor: dict[str, Any] | None = None, span_ms: int | None = None) -> None:
        self._span_ms = span_ms or SPAN_MS
        self.layout = Layout(**cursor["layout"]) if cursor else survey(path)
        bookmark = Bookmark.from_json(cursor["bookmark"]) if cursor and cursor["bookmark"] else None
        self._reader = Reader(path, self.layout, bookmark)
        self._start: int = cursor["next"] if cursor else 0
        self.start = self.end = self._start / 1000
        self.cursor: dict[str, Any] | None = None
        self.cut_off = False

    @property
    def times_estimated(self) -> bool:
        return not self.layout.timed or self._reader.clock.jumped

    @property
    def stills(self) -> bool:
        """A time-lapse, or a clip of a few frames: each sample must be judged as a photo is."""
        return self.layout.brief or milliseconds(self.layout.step) > LONGEST_HOLD_MS

    def __iter__(self) -> Iterator[Sample]:
        return prefetched(self._samples(), _DECODED_AHEAD)

    def _samples(self) -> Generator[Sample]:
        early = min(milliseconds(self.layout.step), SAMPLE_MS) // 2  # so the nearest frame is taken
        due = latest = self._start
        with closing(self._reader.frames()) as frames:
            for time, frame in frames:
                if time < due:
                    continue
                if time >= self._start + self._span_ms:
                    self.end = shown_until(latest / 1000, time / 1000)
                    bookmark = self._reader.bookmark and asdict(self._reader.bookmark)
                    self.cursor = {"layout": asdict(self.layout), "bookmark": bookmark, "next": time}
                    return
                due, latest = ((time + early) // SAMPLE_MS + 1) * SAMPLE_MS - early, time
                yield Sample(time / 1000, self.layout.image(frame))
        self.end = max(self._reader.end, self._start) / 1000
        self.cut_off = self._reader.cut_off


def open_span(path: Path, cursor: dict[str, Any] | None, span_ms: int | None = None) -> PhotoSpan | VideoSpan:
    photo = None if cursor else read_photo(path)
    return PhotoSpan(photo) if photo else VideoSpan(path, cursor, span_ms)
