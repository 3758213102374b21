"""The evidence about one track, or one tag on no track, and what it adds up to.

A camera's track also has the evidence of the rest of its trail, which lies in other clips.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from farm.footage.models import Clip
from farm.observations.identity.matching import Register
from farm.observations.models import Decision, Match, Placing, Source, TagReading, Track


class Claim(NamedTuple):
    animal_id: int
    named_by: str
    number: str
    t: float


@dataclass
class Case:
    clip: Clip
    track: Track | None
    readings: list[TagReading] = field(default_factory=list)
    placings: list[Placing] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)  # oldest first

    def claim(self, register: Register) -> Claim | None:
        """A person's last word, else the one animal that the tag and every EID read agree on."""
        if named := self._named():
            return named
        evidence = [
            (register.fits(r.number, r.seen_at), Source.TAG, r.number, self._here(r))
            for r in self.readings
            if r.stands and not self._rejected(r)
        ]
        chips = {placing.read.eid: placing for placing in reversed(self.placings)}
        evidence += [
            (register.fits(eid, placing.clip.time_at(placing.t)), Source.EID, eid, self._here(placing))
            for eid, placing in chips.items()
        ]
        # A number that nobody has proves nothing, except that a second chip is a second animal.
        evidence = [each for each in evidence if each[0] or (each[1] == Source.EID and len(chips) > 1)]
        agreed = set.intersection(*(animals for animals, *_ in evidence)) if evidence else set()
        if len(agreed) != 1 or agreed <= self._refused_animals():
            return None
        _, named_by, number, t = min(evidence, key=lambda each: len(each[0]))
        return Claim(agreed.pop(), named_by, number, t)

    def match(self, reading: TagReading, animal_id: int | None, register: Register) -> str:
        """What became of a reading, given the animal that the case was settled on."""
        animals = register.fits(reading.number, reading.seen_at)
        if reading.stands and animal_id in animals:
            return Match.LINKED
        if self._named() or self._rejected(reading) or (animals and animals <= self._refused_animals()):
            return Match.REVIEWED
        if not reading.stands:
            return Match.UNCONFIRMED if reading.number else Match.UNREAD
        if not animals:
            return Match.UNKNOWN
        return Match.AMBIGUOUS if len(animals) > 1 else Match.CONFLICT

    def _named(self) -> Claim | None:
        last = self.decisions[-1] if self.decisions else None
        if not last or last.kind == Decision.Kind.REJECT or not last.animal or last.animal.deleted_in_id:
            return None
        return Claim(last.animal.pk, Source.PERSON, last.number, self._here(last))

    def _here(self, evidence: TagReading | Placing | Decision) -> float:
        """The moment of this clip that stands for the evidence."""
        return self.track.start if self.track and evidence.clip_id != self.clip.pk else evidence.t

    def _rejections(self) -> list[Decision]:
        return [decision for decision in self.decisions if decision.kind == Decision.Kind.REJECT]

    def _rejected(self, reading: TagReading) -> bool:
        return any(decision.read == reading.number for decision in self._rejections())

    def _refused_animals(self) -> set[int]:
        return {decision.animal_id for decision in self._rejections() if decision.animal_id}


def strongest(readings: list[TagReading]) -> TagReading | None:
    """The reading that speaks for its track."""
    return max(readings, key=lambda r: (r.stands, bool(r.number), r.frames), default=None)
