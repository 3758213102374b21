"""Keeping, labelling and removing frames."""

from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from farm.accounts.models import User
from farm.accounts.roles import Ability, require
from farm.footage import durable
from farm.footage.models import Clip
from farm.teaching.models import Frame

if TYPE_CHECKING:
    from PIL.Image import Image

THUMBNAIL_SIZE = (400, 400)


def at(clip: Clip, t: float, reason: str) -> Frame:
    """Not yet saved. A camera's clips are short and alike, so its hour is their scene."""
    taken_at = clip.time_at(t)
    scene = f"{clip.camera_id} {taken_at:%Y-%m-%d %H}" if clip.camera_id else clip.key.hex
    return Frame(clip=clip, t=t, camera_id=clip.camera_id, taken_at=taken_at, scene=scene, reason=reason)


def write_picture(frame: Frame, picture: Image) -> None:
    frame.width, frame.height = picture.size
    frame.picture.parent.mkdir(parents=True, exist_ok=True)
    picture.save(frame.picture, quality=92)
    picture.thumbnail(THUMBNAIL_SIZE)
    picture.save(frame.thumbnail, quality=75)
    durable.flush(frame.picture, frame.thumbnail, frame.picture.parent)


@transaction.atomic
def label(user: User, frame: Frame, labels: dict[str, Any] | None, status: str | None) -> None:
    """Saves a draft, or with a status settles the frame. Checked with no labels, the answers stand."""
    require(user, Ability.REVIEW)
    frame.refresh_from_db(from_queryset=Frame.objects.select_for_update())
    if not frame.width:
        raise ValidationError("This frame has no picture, so it cannot be labelled.")
    if labels is not None:
        for thing in (*labels["animals"], *labels["tags"]):
            thing["box"] = _inside(thing["box"], frame)
        frame.labels = labels
    frame.status = status or frame.status
    if frame.status == Frame.Status.CHECKED:
        frame.labels = frame.labels or frame.answers
        frame.checked_by, frame.checked_at = user, timezone.now()
    else:
        frame.checked_by = frame.checked_at = None
    frame.save(update_fields=["labels", "status", "checked_by", "checked_at"])


def next_waiting(after: int = 0) -> Frame | None:
    waiting = Frame.objects.filter(status=Frame.Status.WAITING).exclude(pk=after).order_by("pk")
    return waiting.filter(pk__gt=after).first() or waiting.first()


@transaction.atomic
def delete(user: User, frame: Frame) -> None:
    require(user, Ability.REVIEW)
    if frame.correction_id or frame.decision_id:
        # The row stays, or the correction would be gathered again.
        Frame.objects.filter(pk=frame.pk).update(status=Frame.Status.SKIPPED, width=0, height=0, labels=None)
        remove_picture(frame)
    else:
        discard(frame)


def discard(frame: Frame) -> None:
    frame.delete()
    remove_picture(frame)


def remove_picture(frame: Frame) -> None:
    for path in (frame.picture, frame.thumbnail):
        transaction.on_commit(lambda path=path: path.unlink(missing_ok=True))  # type: ignore[misc]


def _inside(box: list[float], frame: Frame) -> list[float]:
    limits = (frame.width, frame.height) * 2
    x1, y1, x2, y2 = (round(min(max(edge, 0), most), 1) for edge, most in zip(box, limits, strict=True))
    if x2 <= x1 or y2 <= y1:
        raise ValidationError({"labels": f"The box {box} covers none of the picture. It is x1, y1, x2, y2."})
    return [x1, y1, x2, y2]
