"""The hourly look at every pen and animal. It judges only the last hours, so old footage raises nothing."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

import numpy as np
from django.db.models import Q

from farm.alerts import lifecycle, tuning
from farm.alerts.models import Kind, Readiness
from farm.alerts.readiness import State
from farm.alerts.watching import comparing, loading
from farm.alerts.watching.group import DAYS, KNOWN, PEN, Group, hour_of
from farm.alerts.watching.judging import JUDGES
from farm.alerts.watching.verdict import Finding, Verdict
from farm.footage.cameras.models import HeadCount
from farm.herd.models import Animal, Pen, Status
from farm.observations.history import evidence
from farm.observations.history.figures import HOUR
from farm.observations.history.reading import Subject, kind_of

# The `level` of each alert that stands, by kind and then by "animal:ID" or "pen:ID".
Levels = dict[str, dict[str, float]]


def sweep(now: datetime) -> None:
    rules, period = tuning.current(), loading.period_for(now)
    end = hour_of(period, now)
    _close_for_those_gone()
    levels: Levels = defaultdict(dict)
    for kind, cause, level in lifecycle.standing(JUDGES).values_list("kind", "cause", "level"):
        levels[kind][cause.partition(":")[2]] = level or 0
    seen = []
    for pen_id in loading.pen_ids():
        if group := loading.load(pen_id, period):
            seen.append(pen_id)
            for kind, judge in JUDGES.items():
                if rules[kind]["enabled"]:
                    _follow(kind, judge(group, end, rules[kind]), levels[kind])
            _note_readiness(group, end, int(rules[Kind.EATING_LESS]["baseline_days"]), now)
    Readiness.objects.exclude(pk__in=seen).delete()


def _close_for_those_gone() -> None:
    alerts = lifecycle.standing(JUDGES)
    gone = Q(animal__isnull=False) & ~Q(animal__status=Status.ACTIVE, animal__deleted_in=None)
    gone |= Q(animal=None, pen__deleted_in__isnull=False)
    for cause in alerts.filter(gone).values_list("cause", flat=True):
        lifecycle.resolve(cause, "It is no longer on the farm.")


def _follow(kind: str, verdict: Verdict, levels: dict[str, float]) -> None:
    group = verdict.group
    keys = [f"pen:{group.pen_id}", *(f"animal:{pk}" for pk in group.animal_ids)]
    here = np.flatnonzero(group.here[:, verdict.end]).tolist()
    begun, ended = verdict.changes({row: levels[keys[row]] for row in here if keys[row] in levels})
    for row in ended:
        lifecycle.resolve(lifecycle.cause_of(kind, keys[row]), verdict.recovery)
    for row in begun:
        subject, finding = subject_of(group, row), verdict.explain(row)
        lifecycle.begin(
            lifecycle.cause_of(kind, keys[row]),
            kind,
            message=f"Check {subject}: {finding.why}",
            chart=finding.chart,
            level=float(verdict.level[row]),
            pen_id=group.pen_id,
            animal=None if row == PEN else subject,
            **_video(subject, group, finding),
        )


def subject_of(group: Group, row: int) -> Subject:
    if row == PEN:
        return Pen.with_deleted.get(pk=group.pen_id or loading.NO_PEN)
    return Animal.with_deleted.get(pk=group.animal_ids[row - 1])


def _video(subject: Subject, group: Group, finding: Finding) -> dict[str, Any]:
    start, end = group.moment(finding.hour), group.moment(finding.hour + 1)
    if bout := evidence.best_view(subject, start, end, finding.doing):
        into = max(start - bout.started_at, timedelta()).total_seconds()
        track = bout.track.index if kind_of(subject) == "animal" else None
        span, t = bout.span, bout.start + into
    elif count := HeadCount.objects.filter(pen=group.pen_id, at__lt=end).order_by("-at").first():
        span, t, track = count.span, count.span.start, None  # an empty pen has no bouts
    else:
        return {}
    return {"clip_id": span.clip_id, "t": t, "track_index": track, "model_versions": span.model_versions}


def _note_readiness(group: Group, end: int, days_needed: int, now: datetime) -> None:
    found = comparing.Comparison(group, end, comparing.EATING, days_needed)
    known = group.hours[:, end - 24 * DAYS : end, KNOWN].reshape(-1, DAYS, 24).sum(2)
    set_aside = (known - found.days.observed).sum(1) >= comparing.EATING.least_hours * HOUR

    def of(row: int) -> list[Any]:
        state = State.WATCHED if found.judged[row] else State.BARELY_SEEN
        if found.baseline_days[row] < days_needed:
            state = State.RELEARNING if set_aside[row] else State.LEARNING
        return [state, int(found.baseline_days[row]), round(float(known[row, -1]) / HOUR, 1)]

    of_animals = {pk: of(row) for row, pk in enumerate(group.animal_ids, 1) if group.here[row, end]}
    Readiness(group.pen_id or loading.NO_PEN, now, of(PEN), of_animals).save()
