"""The rules about cameras, workers and the disk, which are checked every few seconds."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any

from django.db.models import Max, Sum
from django.utils import timezone

from farm.accounts.models import Farm
from farm.alerts import lifecycle, tuning, wording
from farm.alerts.lifecycle import cause_of
from farm.alerts.models import Kind, Pulse
from farm.footage import space
from farm.footage.cameras.models import Blindness, Camera, Coverage
from farm.footage.models import Clip, Job, Span

RECONNECTING = timedelta(seconds=20)  # what cameras are given after the server starts
HERD_OVERDUE = timedelta(hours=3)
PULSE_EVERY = timedelta(seconds=25)
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)

# By cause, a function that gives its alert's fields, so that only a new alert pays for its evidence.
Faults = Mapping[str, Callable[[], dict[str, Any]]]


def check(
    running_since: datetime, checks_stopped_at: datetime | None = None, standing_in: bool = False
) -> None:
    """Nothing counts as silent or stalled for the time before `running_since`, when the server was off."""
    rules, now = tuning.current(), timezone.now()
    if now - running_since > RECONNECTING:
        _check_cameras(rules, now)

    stalls = {}
    if checks_stopped_at:
        stalls["checks"] = "the worker that watches the herd has not run", checks_stopped_at
    elif (herd := Pulse.objects.filter(name=tuning.HERD_PULSE).first()) and (
        now - max(herd.at, running_since) > HERD_OVERDUE
    ):
        stalls["herd"] = "the herd has not been compared with its baselines", herd.at
    moved_at = _video_moved_at(now)
    patience = timedelta(minutes=rules[Kind.WORKER_STALLED]["minutes"])
    if now - max(moved_at, running_since) > patience:
        stalls["video"] = "video is waiting, and none has been analysed", moved_at
    faults = {cause_of(Kind.WORKER_STALLED, name): partial(_stall, *stall) for name, stall in stalls.items()}
    # Only the worker itself can show that it is back: another web process may have started later.
    untold = [cause_of(Kind.WORKER_STALLED, "checks")] * standing_in
    _settle(Kind.WORKER_STALLED, faults, "It is working again.", rules, untold)

    low = {cause_of(Kind.DISK_LOW): lambda: {"message": space.warning()}} if space.is_low() else {}
    _settle(Kind.DISK_LOW, low, "There is room again.", rules)


def backup_failed(reason: str | None) -> None:
    """None says that a backup has been made."""
    cause = cause_of(Kind.BACKUP_FAILED)
    if reason is None:
        lifecycle.resolve(cause, "A backup has been made since.")
    else:
        lifecycle.raise_alert(cause, Kind.BACKUP_FAILED, message=f"The nightly backup failed: {reason}")


def _settle(
    kind: str, faults: Faults, recovery: str, rules: dict[str, tuning.Settings], untold: Collection[str] = ()
) -> None:
    """Causes in `untold` raise no alert, and end none."""
    standing = set(lifecycle.standing([kind]).values_list("cause", flat=True))
    for cause in standing - {*faults, *untold}:
        lifecycle.resolve(cause, recovery)
    for cause in faults.keys() - standing if rules[kind]["enabled"] else ():
        lifecycle.begin(cause, kind, **faults[cause]())


def _stall(what: str, since: datetime) -> dict[str, Any]:
    return {"message": f"Check the server: {what} since {wording.farm_moment(since)}."}


def _video_moved_at(now: datetime) -> datetime:
    """It goes by results, since a worker that hangs still has a heartbeat."""
    pulse, jobs = Pulse.objects.filter(name="video").first(), Job.objects.filter(error="")
    copying = jobs.filter(kind=Job.Kind.COPY, heartbeat_at__gt=now - timedelta(minutes=1))
    if (
        not (jobs.exists() or Clip.objects.filter(awaits_turn=True, camera__enabled=True).exists())
        or copying.exists()
    ):
        if pulse:
            pulse.delete()
        return now
    latest = Span.objects.order_by("-pk").values_list("pk", "end").first()
    reached = jobs.aggregate(seconds=Sum("clip__reached"))["seconds"] or 0
    analysed_at = Camera.objects.aggregate(at=Max("analysed_at"))["at"]
    mark = f"{latest} {reached:.1f} {analysed_at}"
    if pulse is None or (pulse.mark != mark and abs(now - pulse.at) > PULSE_EVERY):
        pulse = Pulse("video", now, mark)
        pulse.save()
    return pulse.at


def _check_cameras(rules: dict[str, tuning.Settings], now: datetime) -> None:
    offline, blind, untold = {}, {}, []
    longest_silence = timedelta(seconds=rules[Kind.CAMERA_OFFLINE]["seconds"])
    longest_blind = timedelta(minutes=rules[Kind.CAMERA_BLIND]["minutes"])
    for camera in Camera.objects.filter(enabled=True).defer("view"):
        if camera.is_offline and now - camera.silent_since > longest_silence:
            message = f"{offline_sentence(camera, camera.silent_since)} {camera.fault}".strip()
            offline[cause_of(Kind.CAMERA_OFFLINE, camera.pk)] = partial(_about, camera, message)
        if camera.blind_since:
            cause = cause_of(Kind.CAMERA_BLIND, camera.pk)
            lasting = camera.health == Camera.Health.BLIND and now - camera.blind_since >= longest_blind
            if lasting and not (camera.blindness == Blindness.BLACK and is_night(camera, now)):
                blind[cause] = partial(
                    _about, camera, blind_sentence(camera, camera.blind_since, camera.blindness)
                )
            else:
                untold.append(cause)
    for alert in lifecycle.standing([Kind.CLIP_FAILED]).filter(camera__isnull=False).defer("chart"):
        later = Clip.objects.filter(camera=alert.camera_id, recorded_at__gt=alert.raised_at)
        if later.filter(status=Clip.Status.DONE).exists():
            lifecycle.resolve(alert.cause, "Later video from the camera has been analysed.")
    _settle(Kind.CAMERA_OFFLINE, offline, "Video arrives again, or the camera was switched off.", rules)
    _settle(Kind.CAMERA_BLIND, blind, "It sees again, or was switched off.", rules, untold)


def is_night(camera: Camera, now: datetime) -> bool:
    """A barn that was dark at this time yesterday too is no news."""
    then = Span.objects.filter(
        clip__camera=camera, clip__recorded_at__range=(now - _DAY - _HOUR, now - _DAY + _HOUR)
    )
    return any(why == Blindness.BLACK for blind in then.values_list("blind", flat=True) for *_, why in blind)


def offline_sentence(camera: Camera, since: datetime) -> str:
    return f"Check the camera {camera}: no video has come from it since {wording.farm_moment(since)}."


def blind_sentence(camera: Camera, since: datetime, blindness: str) -> str:
    why = dict(Blindness.choices).get(blindness, "Its picture is of no use").lower()
    return f"Check the camera {camera}: {why}, and has been since {wording.farm_moment(since)}."


def _about(camera: Camera, message: str) -> dict[str, Any]:
    this_hour, zone = timezone.now().replace(minute=0, second=0, microsecond=0), Farm.current().zone
    hours = [this_hour - ago * _HOUR for ago in reversed(range(24))]
    seconds: Counter[int] = Counter()
    for at, observed in Coverage.objects.filter(camera=camera, at__gte=hours[0]).values_list(
        "at", "observed"
    ):
        seconds[at.astimezone(UTC).hour] += round(observed)
    labels = [wording.hour(hour.astimezone(zone)) for hour in hours]
    chart = wording.chart("Minutes observed in each hour", labels, [seconds[h.hour] / 60 for h in hours], 1)
    clip = camera.clips.order_by("-recorded_at").first()
    return {
        "message": message,
        "camera": camera,
        "pen_id": camera.pen_id,
        "clip": clip,
        "t": 0,
        "chart": chart,
    }
