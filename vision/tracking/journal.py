"""What was seen during one span. Labels wait for its end, when each track's evidence is in."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from typing import Any

from vision.behaviour.bouts import find_bouts
from vision.behaviour.evidence import Evidence
from vision.behaviour.fusion import Fusion
from vision.results import AnimalSeen, FrameResult, TagSeen, TrackResult
from vision.tags.lookout import Reading
from vision.tracking.scene import Sighting
from vision.tracking.subject import Subject, as_box
from vision.video.sampling import shown_until


@dataclass
class _Trail:
    subject: Subject
    frames: list[int] = field(default_factory=list)
    seen: list[AnimalSeen] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)


class Journal:
    def __init__(self, thresholds: dict[str, Any], fusion: Fusion) -> None:
        """`thresholds` are those on the classifier's card."""
        self._thresholds, self._fusion = thresholds, fusion
        self.times: list[float] = []
        self.trails: dict[int, _Trail] = {}
        self._readings: list[list[Reading]] = []

    def record(self, t: float, sightings: list[Sighting], readings: list[Reading]) -> None:
        for sighting in sightings:
            subject = sighting.subject
            trail = self.trails.setdefault(id(subject), _Trail(subject))
            looks = subject.looks if subject.length >= self._thresholds["min_box"] else None
            score = round(sighting.score, 4)
            trail.frames.append(len(self.times))
            trail.seen.append(AnimalSeen(0, as_box(subject.box), score, None, None, subject.keypoints()))
            pose = subject.shape() if subject.described == t else None
            trail.evidence.append(Evidence(t, t, looks, sighting.velocity, pose))
        self.times.append(t)
        self._readings.append(readings)

    def times_of(self, subject: Subject) -> list[float]:
        return [evidence.t for evidence in self.trails[id(subject)].evidence]

    def hand_over(self, old: Subject, new: Subject) -> None:
        """Gives `new` all that this span holds of `old` from `new.start` on."""
        trail = self.trails.pop(id(old))
        cut = bisect_left(trail.evidence, new.start, key=lambda evidence: evidence.t)
        for subject, part in ((old, slice(cut)), (new, slice(cut, None))):
            if frames := trail.frames[part]:
                self.trails[id(subject)] = _Trail(subject, frames, trail.seen[part], trail.evidence[part])
        new.start = trail.evidence[cut].t
        for readings in self._readings[trail.frames[cut] :]:
            for reading in readings:
                if reading.wearer is old:
                    reading.wearer, reading.votes = new, new.votes

    def close(self, end: float, agreeing: int) -> tuple[list[FrameResult], list[TrackResult]]:
        """`agreeing` is how many readings a tag's number needs."""
        frames = [
            FrameResult(t, [], [_tag(reading, agreeing) for reading in readings])
            for t, readings in zip(self.times, self._readings, strict=True)
        ]
        untils = [shown_until(t, later) for t, later in zip(self.times, [*self.times[1:], end], strict=False)]
        tracks = []
        for trail in self.trails.values():
            subject = trail.subject
            if subject.id is None:
                continue
            for index, evidence in zip(trail.frames, trail.evidence, strict=True):
                evidence.until = untils[index]
            bouts, subject.leaning = find_bouts(
                trail.evidence, self._fusion, self._thresholds["behaviour"], subject.ongoing, subject.leaning
            )
            subject.end = bouts[-1].end
            subject.ongoing = replace(bouts[-1]) if subject.end == end else None
            species = subject.species(self._thresholds["species"])
            starts = [bout.start for bout in bouts]
            for index, seen in zip(trail.frames, trail.seen, strict=True):
                behaviour = bouts[bisect_right(starts, self.times[index]) - 1].behaviour
                frames[index].animals.append(
                    replace(seen, track=subject.id, species=species, behaviour=behaviour)
                )
            number = subject.votes.verdict(agreeing)
            tracks.append(TrackResult(subject.id, species, number, subject.start, subject.end, bouts))
        return frames, sorted(tracks, key=lambda track: track.id)


def _tag(reading: Reading, agreeing: int) -> TagSeen:
    """In video, a number that its other readings do not bear out is not reported."""
    stands = agreeing == 1 or reading.number == reading.votes.verdict(agreeing)
    track = reading.wearer.id if reading.wearer else None
    number, lines = (reading.number, reading.lines) if stands else (None, ())
    return TagSeen(track, reading.box, reading.score, number, lines, reading.picture, reading.guess)
