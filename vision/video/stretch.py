"""A few seconds of a camera's clip, at the frame rate that there is time for. The file may be growing."""

from collections.abc import Generator, Iterator
from contextlib import closing
from math import inf
from pathlib import Path

from vision.video.bookmarks import Bookmark, bookmark_before
from vision.video.clock import MILLISECOND, milliseconds
from vision.video.layout import survey
from vision.video.prefetch import prefetched
from vision.video.reader import Reader
from vision.video.sampling import Sample


class Stretch:
    """Iterate for the samples; `end`, `finished` and `cut_off` are set once they run out.

    Times are seconds of the clip, in which the file's first frame is at `origin`. A substream's file
    starts before the clip does, and may run past `clip_end`.
    """

    def __init__(
        self,
        path: Path,
        start: float,
        until: float,
        interval: float,
        *,
        origin: float = 0,
        clip_end: float = inf,
        aspect: float | None = None,
        bookmark: Bookmark | None = None,
    ) -> None:
        """`aspect` is the shape to give the picture, since a substream's pixels are often not square."""
        self.path, self.start, self.end = path, start, start
        self.finished = self.cut_off = False
        self._clip_end = clip_end
        self._origin, self._interval = origin, round(interval * 1000)
        self._first, self._last = round((start - origin) * 1000), round((until - origin) * 1000)
        self._layout = layout = survey(path)
        self.size = layout.width, round(layout.width / aspect) if aspect else layout.height
        self._reader = Reader(
            path, layout, bookmark or bookmark_before(path, layout, self._first * MILLISECOND)
        )

    @property
    def bookmark(self) -> Bookmark | None:
        return self._reader.bookmark

    @property
    def times_estimated(self) -> bool:
        return not self._layout.timed or self._reader.clock.jumped

    def __iter__(self) -> Iterator[Sample]:
        return prefetched(self._samples(), 2)

    def _seconds(self, time: int) -> float:
        return round(time / 1000 + self._origin, 3)

    def _samples(self) -> Generator[Sample]:
        early = min(milliseconds(self._layout.step), self._interval) // 2  # so the nearest frame is taken
        due, latest = self._first, None
        with closing(self._reader.frames()) as frames:
            for time, frame in frames:
                if self._seconds(time) >= self._clip_end:
                    self.end, self.finished = max(self._clip_end, self.start), True
                    return
                if time < due:
                    continue
                if latest is not None and time >= self._last:
                    self.end = self._seconds(time)
                    return
                due, latest = time + self._interval - early, self._seconds(time)
                yield Sample(latest, self._layout.image(frame, self.size))
        self.end = max(self._seconds(self._reader.end), self.start)
        self.finished, self.cut_off = True, self._reader.cut_off
