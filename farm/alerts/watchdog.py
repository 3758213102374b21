"""A worker that has stopped cannot say so. The web process watches for that, and then stands in for it."""

import logging
import threading
import time
from datetime import datetime, timedelta

from django.db import connection
from django.utils import timezone

from farm.alerts import checks, equipment, tuning
from farm.alerts.delivery import sending
from farm.alerts.models import Kind, Pulse

logger = logging.getLogger(__name__)

LOOK_SECONDS = 20


class Watchdog:
    """It counts its own looks, so neither a computer's sleep nor a change of its clock seems a stall."""

    def __init__(self) -> None:
        self.started_at = timezone.now()
        self.last_beat: datetime | None = None
        self.silent = timedelta()

    def look(self) -> None:
        beat = Pulse.objects.filter(name=checks.PULSE).values_list("at", flat=True).first()
        self.silent = self.silent + timedelta(seconds=LOOK_SECONDS) if beat == self.last_beat else timedelta()
        self.last_beat = beat
        if self.silent > checks.RESTART:
            patience = timedelta(minutes=tuning.current()[Kind.WORKER_STALLED]["minutes"])
            stopped_at = (beat or self.started_at) if self.silent >= patience else None
            equipment.check(self.started_at, stopped_at, standing_in=True)
            checks.plan_messages()
            sending.send_due()

    def run(self) -> None:
        while True:
            time.sleep(LOOK_SECONDS)
            try:
                self.look()
            except Exception:
                logger.exception("The watchdog could not look at the workers")
            finally:
                connection.close()


def start() -> None:
    threading.Thread(target=Watchdog().run, name="watchdog", daemon=True).start()
