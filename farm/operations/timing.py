"""Adds up where the video workers' time goes, for the metrics."""

import logging
from collections.abc import Mapping

from django.db import Error, transaction
from django.db.models import F

from farm.operations.models import StageTime

logger = logging.getLogger(__name__)

OTHER = "decode_track_store"


def add(seconds: Mapping[str, float]) -> None:
    try:
        with transaction.atomic():
            for stage, spent in seconds.items():
                if not StageTime.objects.filter(stage=stage).update(seconds=F("seconds") + spent):
                    StageTime.objects.create(stage=stage, seconds=spent)
    except Error as error:
        logger.warning("A task's timings were not saved: %s", error)
