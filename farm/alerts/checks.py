"""What the light worker does for alerts on a schedule. Each step can run twice, or at once, without harm."""

from datetime import datetime, timedelta

from django.utils import timezone

from farm.accounts.models import Farm
from farm.alerts import equipment, lifecycle, spells, tuning, zoning
from farm.alerts.delivery import planning
from farm.alerts.models import Pulse
from farm.footage.cameras.models import HeadCount
from farm.footage.models import Clip
from farm.observations.history.models import Tally

PULSE = "checks"
RESTART = timedelta(seconds=90)  # a longer silence than this means that the server was off
# An hour is judged a little after its end, when its last video has been analysed.
SETTLING = timedelta(minutes=5)


def quick() -> None:
    equipment.check(_beat())
    plan_messages()


def plan_messages() -> None:
    lifecycle.wake_snoozed()
    planning.plan()


def _beat() -> datetime:
    """Show the watchdog that the checks run. Returns since when they have."""
    now = timezone.now()
    pulse = Pulse.objects.filter(name=PULSE).first() or Pulse(
        PULSE, now - RESTART, zoning.LONG_AGO.isoformat()
    )
    silence = abs(now - pulse.at)
    if silence > equipment.PULSE_EVERY:
        pulse.at, pulse.mark = now, now.isoformat() if silence > RESTART else pulse.mark
        pulse.save()
    return datetime.fromisoformat(pulse.mark)


def herd() -> None:
    """Once for each hour of the farm's clock, and again after an upload or a change of rule."""
    now = timezone.now()
    zoning.note_changes(now)
    judged = now - SETTLING
    uploads = Clip.objects.filter(from_camera=False, status=Clip.Status.DONE).count()
    mark = f"{judged.astimezone(Farm.current().zone):%F %H%z} {uploads}"
    pulse, _ = Pulse.objects.get_or_create(name=tuning.HERD_PULSE, defaults={"at": now})
    if pulse.mark != mark:
        if Tally.objects.exists() or HeadCount.objects.exists():
            from farm.alerts.watching.sweep import sweep  # it brings NumPy, which an idle farm does without

            sweep(judged)
        Pulse(tuning.HERD_PULSE, now, mark).save()
    spells.follow(now)
