"""When each camera's pen and ignore zones last changed. What it counted before is no baseline for after."""

import zlib
from collections import defaultdict
from datetime import UTC, datetime

from farm.alerts.models import Pulse
from farm.footage.cameras.models import Camera, Zone

LONG_AGO = datetime.fromtimestamp(0, UTC)
_PREFIX = "zones:"


def note_changes(now: datetime) -> None:
    drawn = defaultdict(list)
    zones = Zone.objects.filter(kind__in=[Zone.Kind.PEN, Zone.Kind.IGNORE]).order_by("pk")
    for camera_id, *zone in zones.values_list("camera", "pen", "points"):
        drawn[camera_id].append(zone)
    noted = dict(Pulse.objects.filter(name__startswith=_PREFIX).values_list("name", "mark"))
    for camera_id in Camera.objects.values_list("pk", flat=True):
        name, mark = f"{_PREFIX}{camera_id}", str(zlib.crc32(repr(drawn[camera_id]).encode()))
        if noted.get(name) != mark:
            Pulse(name, now if name in noted else LONG_AGO, mark).save()


def changed_at() -> dict[int, datetime]:
    noted = Pulse.objects.filter(name__startswith=_PREFIX).values_list("name", "at")
    return {int(name.removeprefix(_PREFIX)): at for name, at in noted}
