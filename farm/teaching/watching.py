"""Notices when a camera has been moved or knocked, since what was measured on its old view then lapses."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone
from PIL import Image

from farm.footage.cameras.models import Camera
from farm.teaching.models import View
from vision.teaching import views

DAY = timedelta(days=1)
LEAST_HOURS = 4


def check_views() -> None:
    """Days are compared whole, so that dusk, a resting herd or a parked tractor is no change."""
    now = timezone.now()
    for camera in Camera.objects.filter(enabled=True):
        view, _ = View.objects.get_or_create(camera=camera)
        if now - view.since < DAY or len(pictures := list(_hourly_pictures(camera))) < LEAST_HOURS:
            continue
        outline = views.outline(pictures)
        if view.outline is None:
            view.outline = outline
        elif views.likeness(bytes(view.outline), outline) < views.SAME_VIEW:
            view.outline, view.since, view.changed = None, now, True
        else:
            continue
        view.save()


def _hourly_pictures(camera: Camera) -> Iterator[Image.Image]:
    now, hour = timezone.now(), timedelta(hours=1)
    clips = camera.clips.filter(spans__index=0).order_by("recorded_at")
    for start in (now - hour * back for back in range(1, 25)):
        clip = clips.filter(recorded_at__gte=start, recorded_at__lt=start + hour).first()
        if clip and not any(span.blind for span in clip.spans.all()):
            with suppress(OSError), Image.open(clip.thumbnail) as picture:
                yield picture.convert("L")
