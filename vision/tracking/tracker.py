"""Follows boxes from frame to frame, after ByteTrack: confident ones first, then weak ones.

Its state is plain numbers, so that it can cross from one span to the next as JSON.
"""

from dataclasses import dataclass, field

import numpy as np

from vision.detection.boxes import Detections, areas, intersections, iou
from vision.tracking.flow import Flow, box_shift
from vision.tracking.matching import match

WEAK_SHARE = 0.6  # of the detector's threshold: a box this good can continue a track, but not start one
CONFIRMING_HITS = 3
LOST_SECONDS = 3.0  # how long a hidden animal is waited for
_COASTING_SECONDS = 1.0  # how long it is taken to keep moving, and a weak box can still be it
_TRIAL_SECONDS = 0.7  # a new track outlasts one missed detection
_WEAK_SECONDS = 10.0  # on weak boxes alone; otherwise a bale that once passed for a sheep would stay one
_ANCHOR_PULL = 0.7  # share a second by which an anchor gives way to the boxes
_TANGLED_IOU = 0.6
_TANGLED_SECONDS = 0.5  # after a shorter meeting, the way each was heading tells them apart


@dataclass
class Track:
    key: int
    box: list[float]  # as last seen, or where it should be by now
    score: float
    seen: float
    hits: int = 1  # confident detections
    velocity: list[float] = field(default_factory=lambda: [0.0, 0.0])  # pixels a second, less the camera's
    unsure: float = 0.0  # seconds since its last confident detection
    anchor: list[float] | None = None  # the patch of coat that it was on, followed by flow more than by boxes
    apart_from: list[int] = field(default_factory=list)  # tracks seen to be other animals than this one
    tangled: float = 0.0  # seconds for which it has shared its place with one of those
    in_doubt: bool = False  # its box may have passed to another animal

    def advance(self, t: float, elapsed: float, flow: Flow) -> None:
        moving = elapsed if t - self.seen <= _COASTING_SECONDS else 0
        self.unsure += elapsed
        before = np.array(self.box)
        expected = flow.carry(before) + np.array(self.velocity * 2) * moving
        anchor = np.array(self.anchor or self.box)
        followed = flow.follow(anchor) if t - self.seen <= _COASTING_SECONDS else None
        self.anchor = (anchor + expected - before if followed is None else followed).tolist()
        self.box = expected.tolist()

    def observe(self, t: float, box: np.ndarray, score: float) -> None:
        shift = box_shift(np.array(self.box), box)
        self.velocity = (self.velocity + 0.5 * shift / (t - self.seen)).tolist()
        pull = min(1.0, _ANCHOR_PULL * (t - self.seen))
        self.anchor = (box * pull + np.array(self.anchor) * (1 - pull)).tolist()
        self.box, self.score, self.seen = box.tolist(), score, t


@dataclass
class Tracker:
    tracks: list[Track] = field(default_factory=list)
    t: float = 0.0
    started: int = 0

    def update(
        self, t: float, found: Detections, flow: Flow, threshold: float, keep_all: bool = False
    ) -> list[Track]:
        """The tracks seen in this frame. `keep_all` gives even a stray weak box a track, for one frame."""
        self.tracks = [track for track in self.tracks if self._still_awaited(track, t)]
        for track in self.tracks:
            track.advance(t, t - self.t, flow)
        elapsed, self.t = t - self.t, t
        long_lost = [track for track in self.tracks if t - track.seen > _COASTING_SECONDS]
        strong = np.flatnonzero(found.scores >= threshold).tolist()
        weak = np.flatnonzero(found.scores < threshold).tolist()
        settled = [track for track in self.tracks if track.hits >= CONFIRMING_HITS]
        recent = [track for track in self.tracks if t - track.seen <= _COASTING_SECONDS]
        seen = [
            *self._pair(settled, found, strong, 0.3),
            *self._pair(self.tracks, found, strong, 0.3),
        ]
        # Fast animals, and jolts. In a crowd, a box that fits so badly is the neighbour's.
        touched = (iou(np.reshape([track.box for track in recent], (-1, 4)), found.boxes) > 0.05).sum(axis=1)
        alone = [track for track, count in zip(recent, touched, strict=True) if count <= 1]
        seen += self._pair(alone, found, strong, 0.25, slack=0.5)
        for track in seen:
            track.hits, track.unsure = track.hits + 1, 0
        seen += self._pair([track for track in recent if track.unsure <= _WEAK_SECONDS], found, weak, 0.45)
        for index in strong + weak if keep_all else self._not_parts(found, strong, seen):
            self.started += 1
            score = float(found.scores[index])
            seen.append(Track(self.started, found.boxes[index].tolist(), score, t, int(score >= threshold)))
            if score >= threshold:
                self.tracks.append(seen[-1])
        self._check_anchors([track for track in seen if track.anchor], found.boxes)
        self._raise_doubts(elapsed, long_lost)
        return seen

    @staticmethod
    def _check_anchors(tracks: list[Track], boxes: np.ndarray) -> None:
        """In a crowd, a box can creep from one animal to the next in steps that each look right."""
        places = np.array([(track.box, track.anchor) for track in tracks]).reshape(-1, 4)
        overlaps = iou(places, boxes)
        for track, own, anchor in zip(tracks, overlaps[::2], overlaps[1::2], strict=True):
            place = own.argmax()
            if anchor[place] < 0.35 and (anchor[own < 0.5] > anchor[place]).any():
                track.in_doubt, track.anchor = True, track.box

    def _raise_doubts(self, elapsed: float, long_lost: list[Track]) -> None:
        """Two animals that linger in one place may swap boxes, going in or coming out.

        So may one that comes back into sight up against another.
        """
        tracks = [track for track in self.tracks if track.hits >= CONFIRMING_HITS]
        boxes = np.array([track.box for track in tracks]).reshape(-1, 4)
        for track, overlaps in zip(tracks, iou(boxes, boxes).tolist(), strict=True):
            rivals = {
                other.key: overlap
                for other, overlap in zip(tracks, overlaps, strict=True)
                if other.key in track.apart_from or (overlap < 0.3 and track.seen == other.seen == self.t)
            }
            track.apart_from = list(rivals)
            closest, was_tangled = max(rivals.values(), default=0), track.tangled >= _TANGLED_SECONDS
            together = closest > (_TANGLED_IOU / 2 if was_tangled else _TANGLED_IOU)
            track.tangled = track.tangled + elapsed if together else 0
            track.in_doubt |= was_tangled != (track.tangled >= _TANGLED_SECONDS)
            track.in_doubt |= track.seen == self.t and closest > 0.1 and track in long_lost

    def _still_awaited(self, track: Track, t: float) -> bool:
        patience = LOST_SECONDS if track.hits >= CONFIRMING_HITS else _TRIAL_SECONDS
        return t - track.seen <= (LOST_SECONDS if track.seen == self.t else patience)

    def _pair(
        self, tracks: list[Track], found: Detections, free: list[int], least: float, slack: float = 0
    ) -> list[Track]:
        """Gives boxes to tracks that have none yet in this frame, and takes them out of `free`."""
        waiting = [track for track in tracks if track.seen < self.t]
        if not waiting or not free:
            return []
        expected = np.array([track.box for track in waiting])
        pairs = [(waiting[row], free[at]) for row, at in match(expected, found.boxes[free], least, slack)]
        for track, index in pairs:
            track.observe(self.t, found.boxes[index], float(found.scores[index]))
            free.remove(index)
        return [track for track, _ in pairs]

    @staticmethod
    def _not_parts(found: Detections, free: list[int], seen: list[Track]) -> list[int]:
        """Leaves out second boxes on a followed animal: most of it, and almost nothing else."""
        if not free or not seen:
            return free
        boxes, followed = found.boxes[free], np.array([track.box for track in seen])
        shared = intersections(boxes, followed)
        part = (shared > 0.9 * areas(boxes)[:, None]) & (shared > 0.5 * areas(followed))
        return [index for index, twin in zip(free, part.any(axis=1), strict=True) if not twin]
