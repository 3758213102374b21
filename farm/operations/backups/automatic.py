"""The backups that nobody asks for: each night, and before an upgrade or a restore."""

import time
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from farm import home
from farm.accounts.models import Farm
from farm.operations.backups import archive, making, tables

NIGHT_ENDS = timedelta(hours=2)
SAFETY_COPIES_KEPT, SAFETY_COPIES_LAST = 3, timedelta(days=30)
_SIGNS_OF_A_FARM = {"accounts_user", "herd_animal", "herd_pen", "footage_clip"}


def has_farm() -> bool:
    """Works on the tables of any version."""
    with connection.cursor() as cursor:
        for table in _SIGNS_OF_A_FARM.intersection(connection.introspection.table_names()):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchall():
                return True
    return False


def kept(occasion: str = "*") -> list[Path]:
    """Newest first, for any one occasion."""
    return sorted(settings.BACKUP_DIR.glob(f"{occasion}-[0-9][0-9][0-9][0-9]-*.zip"), reverse=True)


def _take(occasion: str, stamp: str, progress: archive.Progress = int) -> tuple[Path, list[Path]]:
    """Returns the new backup, and the occasion's others."""
    file = settings.BACKUP_DIR / f"{occasion}-{stamp}.zip"
    # Not its parents, which would hide that the backup disk is not mounted.
    settings.BACKUP_DIR.mkdir(mode=0o700, exist_ok=True)
    for cut_short in settings.BACKUP_DIR.glob(f".{occasion}-*.partial"):
        cut_short.unlink()
    making.make(file, progress=progress)
    return file, [each for each in kept(occasion) if each != file]


def _age(file: Path) -> timedelta:
    return timedelta(seconds=time.time() - file.stat().st_mtime)


def before(event: str, progress: archive.Progress = int) -> Path:
    """Several tries in a row must not push out the copy from before the first."""
    file, others = _take(f"before-{event}", f"{timezone.now():%Y-%m-%d-%H%M%S}", progress)
    for old in others[SAFETY_COPIES_KEPT - 1 :]:
        if _age(old) > SAFETY_COPIES_LAST:
            old.unlink()
    return file


def before_upgrade(progress: archive.Progress) -> Path:
    """An upgrade that fails on every restart gets one backup an hour, and not a disk full of them."""
    applied = [list(migration) for migration in tables.applied_migrations()]
    for last in kept("before-upgrade")[:1]:
        manifest = archive.manifest_of(last)
        if manifest and manifest["migrations"] == applied and _age(last) < timedelta(hours=1):
            return last
    return before("upgrade", progress)


def nightly(now: datetime) -> Path | None:
    """Takes last night's backup unless it exists, so a computer that is off at night catches up."""
    farm = Farm.current()
    if not settings.BACKUPS_KEPT or farm.simulated or not has_farm():
        return None
    night = (now.astimezone(farm.zone) - NIGHT_ENDS).date().isoformat()
    with home.lock(settings.HOME, "backup", wait=False):
        if (settings.BACKUP_DIR / f"nightly-{night}.zip").exists():
            return None
        file, others = _take("nightly", night)
        for old in others[settings.BACKUPS_KEPT - 1 :]:
            old.unlink()
        return file
