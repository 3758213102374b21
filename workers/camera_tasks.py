"""Thin Celery tasks for cameras."""

from farm.footage.cameras import retention
from workers.app import every


@every(120)
def expire_video() -> None:
    retention.enforce()
