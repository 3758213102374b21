"""Adds up where the video workers' time goes, for the metrics."""

import logging
from collections.abc import Mapping

from django.db import Error
from django.db.models import Case, F, When

from farm.operations.models import StageTime

logger = logging.getLogger(__name__)

OTHER = "decode_track_store"


def add(seconds: Mapping[str, float]) -> None:
    rows = StageTime.objects.filter(stage__in=seconds)
    try:
        if rows.count() < len(seconds):
            StageTime.objects.bulk_create([StageTime(stage=name) for name in seconds], ignore_conflicts=True)
        # One statement, which needs no turn at the write lock.
        spent = Case(*(When(stage=name, then=float(each)) for name, each in seconds.items()))
        rows.update(seconds=F("seconds") + spent)
    except Error as error:
        logger.warning("A task's timings were not saved: %s", error)
