"""Carries tracks from one stretch of a camera's video to the next, across the borders of its clips.

The scene keeps a clock of its own that runs on through the clips, and works in the pixels of the stream that
is analysed. Results leave in the seconds and pixels of the clip.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from vision.detection.boxes import Detections
from vision.results import AnimalSeen, Box, FrameResult, SpanResult, TagSeen, TrackResult
from vision.tracking.scene import Scene
from vision.tracking.sight import Sight
from vision.tracking.subject import as_box
from vision.video.sampling import LONGEST_HOLD_MS, Sample
from vision.video.stretch import Stretch

Polygon = Sequence[Sequence[float]]  # corners, from 0 to 1 across and down
_SEAMLESS = 0.25  # seconds; clips are cut between two frames, whose spacing is not quite even
_LONGEST_GAP = LONGEST_HOLD_MS / 1000


class Watch:
    def __init__(
        self,
        stretch: Stretch,
        state: dict[str, Any] | None,
        *,
        clip_start: float,
        clip_width: int,
        last_id: int = 0,
        ignored: Sequence[Polygon] = (),
    ) -> None:
        """`clip_start` is in seconds since 1970, and `last_id` the highest track number in the clip."""
        self._clip_start, self._size, self._scale = clip_start, stretch.size, clip_width / stretch.size[0]
        self._ignored = [(np.array(polygon) * stretch.size).astype(np.float32) for polygon in ignored]
        self.picture: np.ndarray | None = None  # the latest
        self.scene, self.sight, self._offset = Scene(), Sight(), 0.0
        gap = clip_start + stretch.start - state["at"] if state else 0
        if state and gap > -_LONGEST_GAP:
            self._offset = round(state["end"] + (gap if gap > _SEAMLESS else 0) - stretch.start, 3)
            self.sight = Sight.from_json(state["sight"])
            if gap <= _LONGEST_GAP and tuple(state["size"]) == stretch.size:
                self.scene = Scene.from_json(state["scene"])
            elif not self.sight.frozen:
                self.sight = Sight()
        # With nobody in view, the numbers of a new clip can start again.
        self.scene.last_id = max(last_id, self.scene.last_id if self.scene.tracker.tracks else 0)

    def time(self, in_clip: float) -> float:
        return round(in_clip + self._offset, 3)

    def samples(self, stretch: Stretch) -> Iterator[Sample]:
        for sample in stretch:
            self.picture = sample.image
            yield Sample(self.time(sample.t), sample.image)

    def heeded(self, found: Detections) -> Detections:
        return found[np.array([not self._is_ignored(box) for box in found.boxes], bool)]

    def _is_ignored(self, box: Sequence[float]) -> bool:
        centre = float(box[0] + box[2]) / 2, float(box[1] + box[3]) / 2
        return any(cv2.pointPolygonTest(polygon, centre, False) >= 0 for polygon in self._ignored)

    def report(
        self, stretch: Stretch, frames: list[FrameResult], tracks: list[TrackResult], models: dict[str, str]
    ) -> SpanResult:
        end = self.time(stretch.end)
        state = {"at": self._clip_start + stretch.end, "end": end, "size": self._size}
        return SpanResult(
            stretch.start,
            stretch.end,
            [self._frame(frame) for frame in frames],
            [self._track(track) for track in tracks],
            models,
            state | {"scene": self.scene.to_json(), "sight": self.sight.to_json()},
            stretch.cut_off,
            stretch.times_estimated,
            [(self._in_clip(a), self._in_clip(b), why) for a, b, why in self.sight.blind_stretches(end)],
        )

    def _in_clip(self, t: float) -> float:
        return round(t - self._offset, 3)

    def _frame(self, frame: FrameResult) -> FrameResult:
        tags: list[TagSeen] = [
            replace(tag, box=self._box(tag.box))
            for tag in frame.tags
            if tag.track is not None or not self._is_ignored(tag.box)
        ]
        return FrameResult(self._in_clip(frame.t), [self._animal(seen) for seen in frame.animals], tags)

    def _animal(self, seen: AnimalSeen) -> AnimalSeen:
        points = seen.keypoints and [(x * self._scale, y * self._scale, s) for x, y, s in seen.keypoints]
        return replace(seen, box=self._box(seen.box), keypoints=points)

    def _box(self, box: Box) -> Box:
        return as_box(edge * self._scale for edge in box)

    def _track(self, track: TrackResult) -> TrackResult:
        bouts = [
            replace(bout, start=max(self._in_clip(bout.start), 0), end=self._in_clip(bout.end))
            for bout in track.bouts
        ]
        return replace(track, start=self._in_clip(track.start), end=self._in_clip(track.end), bouts=bouts)
