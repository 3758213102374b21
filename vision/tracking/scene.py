"""Everything that one camera's pipeline remembers from frame to frame, and from span to span."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from vision.tags.lookout import Lookout, LooseTag
from vision.tags.voting import Votes
from vision.tracking.flow import as_text, from_text
from vision.tracking.search import Searched
from vision.tracking.subject import Subject
from vision.tracking.tracker import CONFIRMING_HITS, Track, Tracker


@dataclass
class Sighting:
    subject: Subject
    score: float
    velocity: list[float] | None  # body lengths a second over the ground


@dataclass
class Scene:
    tracker: Tracker = field(default_factory=Tracker)
    subjects: dict[int, Subject] = field(default_factory=dict)  # by the tracker's key
    lookout: Lookout = field(default_factory=Lookout)
    last_id: int = 0
    last_sketch: np.ndarray | None = None

    def follow(self, frame: Searched, threshold: float, keep_all: bool) -> list[Sighting]:
        """The animals in this frame. With `keep_all`, every box found is one, flickers included."""
        t, found, flow = frame.t, frame.found, frame.flow
        elapsed, self.last_sketch = t - self.tracker.t, frame.sketch
        sightings = []
        boxes = {
            track.key: np.array(track.box) for track in self.tracker.tracks if track.seen == self.tracker.t
        }
        for track in self.tracker.update(t, found, flow, threshold, keep_all):
            subject = self.subjects.setdefault(track.key, Subject(start=t, tag_due=t))
            if track.in_doubt:
                subject = self.subjects[track.key] = subject.successor(t)
            track.in_doubt = False
            subject.box = track.box
            if keep_all or track.hits >= CONFIRMING_HITS:
                self.confirm(subject)
            stride = flow.stride(np.array(track.box), boxes.get(track.key))
            velocity = None if stride is None else (stride / subject.length / elapsed).tolist()
            sightings.append(Sighting(subject, track.score, velocity))
        return sightings

    def lose_sight(self) -> None:
        """Whatever stands in an animal's place once the camera sees again may be another."""
        self.tracker.tracks, self.last_sketch = [], None

    def succeed(self, subject: Subject, start: float) -> Subject:
        """Ends a subject, and gives its track from `start` on to a new one."""
        key = next(key for key, each in self.subjects.items() if each is subject)
        self.subjects[key] = subject.successor(start)
        self.confirm(self.subjects[key])
        return self.subjects[key]

    def confirm(self, subject: Subject) -> None:
        if subject.id is None:
            subject.id = self.last_id = self.last_id + 1

    def to_json(self) -> dict[str, Any]:
        """Leaves out the tracks that have ended."""
        return {
            "tracker": asdict(self.tracker),
            "subjects": [[track.key, asdict(self.subjects[track.key])] for track in self.tracker.tracks],
            "lookout": asdict(self.lookout),
            "last_id": self.last_id,
            "sketch": as_text(self.last_sketch),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Scene:
        tracks = [Track(**track) for track in saved["tracker"]["tracks"]]
        loose = [LooseTag(**{**tag, "votes": Votes(**tag["votes"])}) for tag in saved["lookout"]["loose"]]
        return cls(
            Tracker(**{**saved["tracker"], "tracks": tracks}),
            {key: Subject.from_json(subject) for key, subject in saved["subjects"]},
            Lookout(**{**saved["lookout"], "loose": loose}),
            saved["last_id"],
            from_text(saved["sketch"]),
        )
