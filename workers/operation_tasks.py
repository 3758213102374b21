"""Thin Celery tasks for backups, the S3 bucket and tidying up."""

import logging
import shutil
import time
from contextlib import suppress

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError
from django.utils import timezone

from farm import home
from farm.alerts import equipment
from farm.operations import bucket, offloading
from farm.operations.backups import archive, automatic
from workers.app import every

logger = logging.getLogger(__name__)

HOUR = 3600


@every(HOUR / 4)
def back_up() -> None:
    try:
        if automatic.nightly(timezone.now()):
            equipment.backup_failed(None)
    except BlockingIOError:  # the one before is still at it
        return
    except (archive.BackupError, OSError, DatabaseError) as error:
        logger.error("The nightly backup failed: %s", error)
        equipment.backup_failed(str(error))


def _offload(again: bool) -> None:
    if not settings.S3_BUCKET:
        return
    try:
        with home.lock(settings.HOME, "offload", wait=again):
            offloading.run(again)
    except BlockingIOError:
        return
    except bucket.Unreachable as error:
        logger.warning("Video stays in the data folder for now: %s", error)


@every(300)
def offload() -> None:
    _offload(again=False)


@every(6 * HOUR)
def offload_again() -> None:
    _offload(again=True)


@every(6 * HOUR)
def tidy_up() -> None:
    call_command("clearsessions")
    # What a killed process left. `serve` empties this folder on starting, but `run` shares it with others.
    for path in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > 24 * HOUR:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
