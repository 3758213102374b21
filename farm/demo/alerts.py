"""The real rules, run on the simulated days: once when Hazel fell ill, and once now."""

from datetime import datetime, time, timedelta

from django.utils import timezone

from farm.accounts.models import Farm
from farm.alerts.models import Alert
from farm.alerts.watching.judging import JUDGES
from farm.alerts.watching.sweep import sweep
from farm.herd.models import Event, Kind


def watch() -> None:
    diagnosis = Event.objects.get(kind=Kind.DIAGNOSIS, name="Mastitis")
    morning = datetime.combine(diagnosis.date, time(6, 5), Farm.current().zone)
    sweep(morning)
    raised = Alert.objects.filter(kind__in=JUDGES)
    raised.filter(animal=diagnosis.animal).close(verdict=Alert.Verdict.REAL, resolution="Mastitis; treated.")
    raised.update(raised_at=morning)
    raised.exclude(closed_at=None).update(closed_at=morning + timedelta(hours=3))
    sweep(timezone.now())
