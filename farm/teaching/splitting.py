"""Which checked frames teach, and which judge. Neighbouring frames are alike, so whole days or clips go."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property

from farm.accounts.models import Farm
from farm.teaching import labels
from farm.teaching.models import Frame
from vision.teaching.judging import tells_of
from vision.training.coco import Picture

HELD_SHARE, MOST_HELD_SHARE = 0.25, 0.5
LEAST_DAYS = 3


class Split:
    """A frame keeps its side for good, so no model is ever judged on what it or its rival learnt from."""

    def __init__(self) -> None:
        every = Frame.objects.defer("answers").order_by("pk")
        checked = every.filter(status=Frame.Status.CHECKED)
        sided = every.exclude(held_out=None).exclude(status=Frame.Status.CHECKED)
        self.frames = list(checked)
        self._fresh = [frame for frame in self.frames if frame.held_out is None]
        zone, known = Farm.current().zone, [*self.frames, *sided]
        days = _grouped(known, lambda frame: str(frame.taken_at.astimezone(zone).date()))
        few = sum(any(frame.whole for frame in day) for day in days) < LEAST_DAYS
        self.by, groups = "day", []
        for day in days:
            # A day that was divided while there were few stays so.
            if few or {True, False} <= _sides(day):
                self.by = "clip"
                groups += _grouped(day, lambda frame: frame.scene)
            else:
                groups.append(day)
        _assign(groups)

    def fix(self) -> None:
        for side in (True, False):
            chosen = [frame.pk for frame in self._fresh if frame.held_out is side]
            Frame.objects.filter(pk__in=chosen, held_out=None).update(held_out=side)

    def teaching(self, stage: str) -> list[Frame]:
        return [frame for frame, truth in self._truths if not frame.held_out and tells_of(stage, truth)]

    def judging(self, stage: str) -> list[Frame]:
        """No corrections: they are the old model's mistakes, on which any other model would shine."""
        return [
            frame
            for frame, truth in self._truths
            if frame.held_out and frame.whole and tells_of(stage, truth)
        ]

    @cached_property
    def _truths(self) -> list[tuple[Frame, Picture]]:
        return [(frame, labels.truth(frame)) for frame in self.frames]


def _grouped(frames: Iterable[Frame], key: Callable[[Frame], str]) -> list[list[Frame]]:
    """In an order that looks random and stays the same. An upload that runs past midnight stays whole."""
    groups, first = defaultdict(list), dict[str, str]()
    for frame in frames:
        groups[first.setdefault(frame.scene, key(frame))].append(frame)
    return [groups[name] for name in sorted(groups, key=lambda name: hashlib.sha256(name.encode()).digest())]


def _sides(group: list[Frame]) -> set[bool | None]:
    return {frame.held_out for frame in group}


def _assign(groups: list[list[Frame]]) -> None:
    def size(group: list[Frame]) -> int:
        return sum(frame.whole for frame in group)

    total = sum(map(size, groups))
    held = sum(size(group) for group in groups if True in _sides(group))
    for group in groups:
        side = True in _sides(group)
        if _sides(group) == {None} and size(group):
            side = held < HELD_SHARE * total and held + size(group) <= MOST_HELD_SHARE * total
            held += size(group) * side
        for frame in group:
            if frame.held_out is None:
                frame.held_out = side
