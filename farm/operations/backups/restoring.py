"""Puts a backup in the place of this data folder's farm."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.utils import timezone

from farm import home
from farm.footage.models import Clip
from farm.integrations.journal import reading, triggers
from farm.operations import bucket, offloading
from farm.operations.backups import archive, automatic, tables
from farm.operations.backups.archive import BackupError

Say = Callable[[str], None]


def restore(file: Path, overwrite: bool, say: Say, progress: archive.Progress = int) -> dict[str, Any]:
    """Returns the manifest. No other process may be using the farm."""
    with archive.verified(file, progress) as (backup, manifest):
        migrations = [(app, name) for app, name in manifest["migrations"]]
        if later := tables.unknown(migrations):
            raise BackupError(f"{file} is from a later version of Bellwether ({later[0]}). Upgrade first.")
        media = [name for name in manifest["sha256"] if name.startswith("media/")]
        _check_room(backup, media)
        _make_way(overwrite, say)
        for name in media:
            _extract(backup, name, Path(settings.MEDIA_ROOT, name.removeprefix("media/")), progress)
        # The records change in one transaction, but the keys cannot be part of it.
        unfinished = settings.HOME / home.RESTORING
        with connection.constraint_checks_disabled(), transaction.atomic():
            tables.rebuild(migrations)
            _load(backup, migrations, manifest["tables"])
            unfinished.touch()
        for name in manifest["sha256"]:
            if PurePosixPath(name).full_match(home.KEY_FILES):
                _extract(backup, name, settings.HOME / name, progress)
    os.sync()
    call_command("migrate", verbosity=0)
    triggers.repair()
    reading.forget()
    unfinished.unlink()
    if settings.S3_BUCKET:
        with suppress(bucket.Unreachable):  # the light worker tries again
            offloading.recognise(Clip.objects.all())
    return manifest


def _check_room(backup: ZipFile, media: list[str]) -> None:
    new = [name for name in media if not Path(settings.MEDIA_ROOT, name.removeprefix("media/")).exists()]
    needed = sum(backup.getinfo(name).file_size for name in new) + archive.SPARE_DISK_BYTES
    if needed > shutil.disk_usage(settings.MEDIA_ROOT).free:
        raise BackupError(f"The backup's files need {needed / 1e9:,.1f} GB free in {settings.MEDIA_ROOT}.")


def _make_way(overwrite: bool, say: Say) -> None:
    """Whatever is replaced is kept."""
    try:
        if not automatic.has_farm():
            return
        if overwrite and not tables.is_from_later_version():
            say(f"The farm that was here is saved as {automatic.before('restore')}")
            return
    except DatabaseError as error:
        damage = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        if getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF not in damage:
            raise
    if not overwrite:
        raise BackupError("There is a farm here already. Add --overwrite to replace it.")
    if connection.vendor != "sqlite":
        raise BackupError("This database is from a later version. Point DATABASE_URL at an empty one.")
    say(f"The database that was here is damaged, or from a later version. It is now in {_set_aside()}")


def _set_aside() -> Path:
    connection.close()
    database = Path(connection.settings_dict["NAME"])
    aside = settings.HOME / f"replaced-{timezone.now():%Y-%m-%d-%H%M%S}"
    aside.mkdir(mode=0o700)
    for part in [*database.parent.glob(f"{database.name}*")]:
        part.move_into(aside)
    for key in settings.HOME.glob(home.KEY_FILES):
        key.copy_into(aside, preserve_metadata=True)
    database.touch(mode=0o600)
    return aside


def _extract(backup: ZipFile, name: str, path: Path, progress: archive.Progress) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.touch(mode=0o600)
    with backup.open(name) as member, partial.open("wb") as output:
        while piece := member.read(archive.PIECE):
            progress(output.write(piece))
    partial.replace(path)


def _load(backup: ZipFile, migrations: list[tables.Migration], expected: dict[str, dict[str, int]]) -> None:
    for table, model in tables.models_after(migrations).items():
        try:
            with backup.open(f"records/{table}.jsonl") as lines:
                count = tables.load(model, iter(lines), expected[table]["last_id"])
        except (DatabaseError, KeyError, ValueError) as error:
            raise BackupError(f"No record was changed, because {table} cannot be loaded: {error}") from error
        if count != expected[table]["rows"]:
            raise BackupError(f"No record was changed, because rows of {table} are missing.")
    connection.check_constraints()
