"""Which pens and animals the rules can compare with a baseline yet, as the last sweep found."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db import models

from farm.alerts.models import Readiness
from farm.herd.lookup import pens_with_head_counts
from farm.herd.models import Animal, Pen, Status


class State(models.TextChoices):
    WATCHED = "watched", "Watched"
    LEARNING = "learning", "Still learning"
    RELEARNING = "relearning", "Learning again"
    BARELY_SEEN = "barely_seen", "Too little seen"
    NOT_SEEN = "not_seen", "Not seen"


@dataclass(frozen=True)
class Standing:
    state: str = State.NOT_SEEN
    baseline_days: int = 0
    hours_observed: float = 0

    @property
    def label(self) -> str:
        return State(self.state).label


@dataclass(frozen=True)
class OfPen:
    pen: Pen | None
    at: datetime | None
    standing: Standing
    animals: dict[int, Standing]
    on_record: int

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(standing.state for standing in self.animals.values())
        counted[State.NOT_SEEN] = max(self.on_record - len(self.animals), 0)
        return {state: counted[state] for state in State.values}


def of_farm() -> list[OfPen]:
    """Every pen, and then the animals in no pen, if any were seen."""
    rows = Readiness.objects.in_bulk()
    in_no_pen = Animal.objects.filter(pen=None, status=Status.ACTIVE)
    found = []
    for pen in [*pens_with_head_counts(), *[None] * (0 in rows)]:
        row = rows.get(pen.pk if pen else 0) or Readiness(of_pen=[], of_animals={})
        animals = {int(pk): Standing(*each) for pk, each in row.of_animals.items()}
        found.append(
            OfPen(pen, row.at, Standing(*row.of_pen), animals, pen.head_count if pen else in_no_pen.count())
        )
    return found


def of(subject: Animal | Pen) -> Standing:
    row = Readiness.objects.filter(pk=subject.pk if isinstance(subject, Pen) else subject.pen_id or 0).first()
    if row is None:
        return Standing()
    return Standing(*(row.of_pen if isinstance(subject, Pen) else row.of_animals.get(str(subject.pk), [])))
