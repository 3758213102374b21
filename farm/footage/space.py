"""The free-space floor, below which video is not taken in so that records can still be saved."""

import shutil

from django.conf import settings
from django.core.exceptions import ValidationError

from farm.footage.cameras.models import Retention

GB = 10**9


def free_bytes() -> int:
    return shutil.disk_usage(settings.MEDIA_ROOT).free


def total_bytes() -> int:
    return shutil.disk_usage(settings.MEDIA_ROOT).total


def floor_bytes() -> int:
    return round(Retention.current().floor_gb * GB)


def is_low(incoming: int = 0) -> bool:
    """Whether video intake is paused, or would be after this many more bytes."""
    return free_bytes() - incoming < floor_bytes()


def warning() -> str:
    free, floor = free_bytes() / GB, floor_bytes() / GB
    return f"No video is taken in: the disk has {free:,.1f} GB free, and {floor:,.1f} GB is kept for records."


def require_room(incoming: int = 0) -> None:
    if is_low(incoming):
        raise ValidationError({"file": warning()})
