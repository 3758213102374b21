"""What the live wall shows of each camera."""

from datetime import timedelta

from django.utils import timezone

from farm.footage.cameras.models import Camera
from farm.footage.models import Clip
from vision.results import Box, SpanResult, head_count

FULL_RATE = 5
_RECENT = timedelta(minutes=10)
_BEHIND = timedelta(seconds=30)


def show(camera: Camera, clip: Clip, result: SpanResult, frame_rate: float) -> None:
    if not result.frames:
        return
    last = result.frames[-1]
    blind = next((stretch for stretch in result.blind if stretch[1] >= result.end), None)
    since = None
    if blind:
        unbroken = camera.blind_since and blind[0] <= result.start
        since = camera.blind_since if unbroken else clip.time_at(blind[0])
    names = {
        track.index: str(track.animal)
        for track in clip.tracks.filter(end__gt=last.t, animal__isnull=False).select_related("animal")
    }
    boxes = [
        {"percent": _in_percent(seen.box, clip), "behaviour": seen.behaviour, "name": names.get(seen.track)}
        for seen in last.animals
    ]
    Camera.objects.filter(pk=camera.pk).update(
        analysed_at=clip.time_at(last.t),
        blind_since=since,
        blindness=blind[2] if blind else "",
        head_count=None if blind else head_count(len(frame.animals) for frame in result.frames),
        frame_rate=round(((camera.frame_rate or frame_rate) + frame_rate) / 2, 2),
        view={"width": clip.width, "height": clip.height, "boxes": boxes},
    )


def _in_percent(box: Box, clip: Clip) -> list[float]:
    """Left, top, width and height."""
    x1, y1, x2, y2 = (
        100 * edge / side for edge, side in zip(box, (clip.width, clip.height) * 2, strict=True)
    )
    return [round(share, 1) for share in (x1, y1, x2 - x1, y2 - y1)]


def is_current(camera: Camera) -> bool:
    """Whether the latest picture stands for now, and its head count with it."""
    fresh = camera.analysed_at is not None and timezone.now() - camera.analysed_at < _BEHIND
    return fresh and camera.health == Camera.Health.LIVE


def remarks(camera: Camera) -> list[str]:
    """Why the camera is doing less than it should, in sentences."""
    health, now = camera.health, timezone.now()
    said: list[str] = []
    if health == Camera.Health.OFF:
        return said
    if camera.fault:
        said.append(camera.fault)
    if health == Camera.Health.BLIND:
        said.append(f"{camera.get_blindness_display()}, so this time is not observed.")
    if health == Camera.Health.LIVE:
        if camera.url and camera.analysed_at and not is_current(camera):
            said.append("Analysis is behind. The video is being recorded.")
        if camera.frame_rate and camera.frame_rate < 0.9 * FULL_RATE:
            said.append(
                f"The server is busy: it analyses {camera.frame_rate:.1f} of {FULL_RATE} pictures a second."
            )
    if camera.skipped_at and now - camera.skipped_at < _RECENT:
        said.append("Some video was left out to catch up, and is not observed.")
    return said
