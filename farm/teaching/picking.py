"""Which moments are worth a person's time, judged from the boxes that analysis left. Decodes nothing."""

import random
from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import cycle, islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from farm.accounts.models import Farm
from farm.footage import boxes
from farm.footage.cameras.models import Camera
from farm.footage.models import Span
from farm.teaching.models import Frame
from vision.detection.boxes import iou

LATEST_SPANS = 50_000
HOURS_A_BLOCK = 3
OVERLAPPING = 0.3
DOUBTFUL = 0.5  # a box's score
SECONDS_APART = 0.5


class Moment(NamedTuple):
    span: Span
    t: float
    reason: str
    interest: float = 0


def footage(camera: Camera | None) -> QuerySet[Span]:
    spans = Span.objects.filter(clip__expired_at=None, clip__recording=False, clip__size__gt=0)
    return spans.filter(clip__camera=camera) if camera else spans


class Picker:
    """Every camera has its turn, and within each every part of the day. All uploads count as one camera."""

    def __init__(self, camera: Camera | None, chance: random.Random) -> None:
        self._chance, zone = chance, Farm.current().zone
        self._spans: dict[int | None, list[tuple[int, Hashable]]] = defaultdict(list)
        fields = ("pk", "clip__camera", "clip", "clip__recorded_at", "start")
        for pk, source, clip, began, start in (
            footage(camera).order_by("-pk").values_list(*fields)[:LATEST_SPANS]
        ):
            block = (began.astimezone(zone).hour + int(start // 3600)) % 24 // HOURS_A_BLOCK
            self._spans[source].append((pk, block if source else (clip, block)))

    def at_random(self) -> Iterator[Moment]:
        """Endless, and blind to what the models saw, so that accuracy is measured fairly."""
        sources = list(self._spans.values())
        for spans in cycle(self._chance.sample(sources, len(sources))):
            span = Span.objects.select_related("clip").filter(pk=self._chance.choice(spans)[0]).first()
            if span is None:  # deleted or analysed again meanwhile
                return
            yield Moment(span, self._chance.uniform(span.start, span.end), Frame.Reason.RANDOM)

    def hardest(self, count: int) -> list[Moment]:
        """Each span's best moment comes before any span's second best."""
        chosen = list(islice(in_turns([self._by_hours(spans) for spans in self._spans.values()]), count))
        spans = Span.objects.select_related("clip").in_bulk(chosen)
        return list(islice(in_turns([self._best(spans[pk], count) for pk in chosen if pk in spans]), count))

    def _by_hours(self, spans: list[tuple[int, Hashable]]) -> list[int]:
        blocks = defaultdict(list)
        for pk, block in self._chance.sample(spans, len(spans)):
            blocks[block].append(pk)
        return list(in_turns(list(blocks.values())))

    def _best(self, span: Span, most: int) -> list[Moment]:
        moments = [_weigh(span, *frame) for frame in boxes.read(span.boxes_file)]
        self._chance.shuffle(moments)
        kept: list[Moment] = []
        for moment in sorted(moments, key=lambda moment: -moment.interest):
            if len(kept) < most and all(abs(moment.t - other.t) >= SECONDS_APART for other in kept):
                kept.append(moment)
        return kept


def in_turns[Item](lists: list[list[Item]]) -> Iterator[Item]:
    return (item for turn in zip_longest(*lists) for item in turn if item is not None)


def _weigh(span: Span, t: float, animals: list[Any], tags: list[Any]) -> Moment:
    places = np.array([animal[1:5] for animal in animals], np.float32).reshape(-1, 4)
    overlaps = int((np.triu(iou(places, places), 1) > OVERLAPPING).sum())
    doubts = sum(animal[5] < DOUBTFUL for animal in animals) + sum(tag[6] is None for tag in tags)
    reason = Frame.Reason.OVERLAP if overlaps else Frame.Reason.DOUBT if doubts else Frame.Reason.SPREAD
    # An empty frame is kept too, last of all: the model may be missing every animal in it.
    return Moment(span, t, reason, 2 * overlaps + doubts + 0.5 * bool(animals))
