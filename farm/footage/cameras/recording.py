"""The rows of what the recorder writes: a clip is begun, grows, and is closed."""

import hashlib
from datetime import datetime, timedelta

from django.db import transaction

from farm.accounts.models import Farm
from farm.footage import durable
from farm.footage.cameras.models import Camera
from farm.footage.models import Clip

_NOTED_EVERY = timedelta(seconds=3)


def note(camera: Camera, last_packet_at: datetime | None, fault: str, paused: bool) -> None:
    """Writes only what has changed enough to matter."""
    news: dict[str, object] = {}
    if (fault, paused) != (camera.fault, camera.paused):
        news |= {"fault": fault[:200], "paused": paused}
    if last_packet_at and abs(last_packet_at - (camera.last_packet_at or camera.enabled_at)) >= (
        _NOTED_EVERY if camera.health != Camera.Health.CONNECTING else timedelta()
    ):
        news["last_packet_at"] = last_packet_at
    if news:
        Camera.objects.filter(pk=camera.pk).update(**news)


@transaction.atomic
def enrol(camera_id: int, clip: Clip) -> None:
    """Save a new clip as this camera's, which may have been deleted a moment ago."""
    camera = Camera.objects.select_for_update().filter(pk=camera_id).first()
    clip.camera, clip.from_camera, clip.awaits_turn = camera, True, camera is not None
    if camera is None:
        clip.status, clip.skipped = Clip.Status.DONE, clip.duration or 0
    else:
        clip.pen_id = camera.pen_id
    # The zone's name tells the two passes of autumn's repeated hour apart.
    when = clip.recorded_at.astimezone(Farm.current().zone)
    clip.name = clip.name or f"{camera or 'Camera'} {when:%Y-%m-%d %H.%M.%S %Z}.mp4"
    clip.save()
    clip.readers.set(camera.readers.all() if camera else ())


def begin(camera_id: int, clip: Clip) -> None:
    clip.recording, clip.mime_type, clip.recorded_at_source = True, "video/mp4", Clip.TimeSource.CAMERA
    clip.sha256 = clip.key.hex  # until there is a whole file to hash
    try:
        enrol(camera_id, clip)
    except Exception:
        clip.pk = None  # so that it is tried again
        raise


def grow(clip: Clip) -> None:
    Clip.objects.filter(pk=clip.pk).update(duration=clip.duration, substream=clip.substream)


def close(clip: Clip) -> None:
    facts: dict[str, object] = {"recording": False, "duration": clip.duration, "substream": clip.substream}
    if clip.original.is_file():
        durable.flush(clip.original, clip.folder, clip.folder.parent)
        with clip.original.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            facts["size"] = file.tell()
        if not Clip.objects.filter(sha256=digest).exists():  # a power cut can leave several files empty
            facts["sha256"] = digest
    Clip.objects.filter(pk=clip.pk).update(**facts)


def close_abandoned() -> None:
    """After a crash or a power cut, a clip holds what reached the disk."""
    for clip in Clip.objects.filter(from_camera=True, expired_at=None, size=0, recording=True):
        close(clip)
