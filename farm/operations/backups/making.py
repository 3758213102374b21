"""Takes a backup while the farm runs."""

import os
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from farm import home
from farm.footage.models import Clip
from farm.operations import bucket
from farm.operations.backups import archive, tables
from farm.operations.models import BucketFile

# What an app keeps in a folder of this name it can do without.
CACHE = "cache"


def media_files(video: bool) -> Iterator[Path]:
    """Every app keeps its files under the media folder."""

    def fail(error: OSError) -> None:
        if not isinstance(error, FileNotFoundError):
            raise error

    root = Path(settings.MEDIA_ROOT)
    for folder, folders, names in root.walk(on_error=fail, follow_symlinks=True):
        left_out = {CACHE, "lost+found"} | ({"clips"} if folder == root and not video else set())
        folders[:] = sorted(set(folders) - left_out)
        yield from (folder / name for name in sorted(names) if not name.endswith(".partial"))


def _keys() -> dict[str, bytes]:
    keys = {path.name: path.read_bytes() for path in settings.HOME.glob(home.KEY_FILES)}
    if given := os.environ.get("BELLWETHER_CAMERA_KEY"):
        keys["camera-key"] = given.encode()
    return keys


def _add_records(writer: archive.Writer) -> None:
    with tables.snapshot():
        if tables.is_from_later_version():
            raise archive.BackupError("The database is from a later version, which alone can copy all of it.")
        migrations = tables.applied_migrations()
        writer.manifest.update(migrations=migrations, made_at=timezone.now().isoformat(), tables={})
        for table, model in tables.models_after(migrations).items():
            writer.add(f"records/{table}.jsonl", tables.dump(model), compress=True)
            counts = {"rows": model._base_manager.count(), "last_id": tables.last_id(model)}
            writer.manifest["tables"][table] = counts


def _add_media(writer: archive.Writer, path: Path, in_bucket: bool) -> None:
    name = f"media/{bucket.key(path)}"
    if name in writer.manifest["sha256"]:
        return
    try:
        source = bucket.open_at(path) if in_bucket else path.open("rb")
    except FileNotFoundError:  # deleted meanwhile
        return
    with closing(source):
        writer.add(name, iter(partial(source.read, archive.PIECE), b""))


def _clips_without_video(manifest: dict[str, Any]) -> int:
    model = tables.models_after(manifest["migrations"])[Clip._meta.db_table]
    clips = model._base_manager.filter(size__gt=0, uploaded_at__lt=manifest["made_at"])
    if hasattr(model, "expired_at"):
        clips = clips.filter(expired_at=None)
    originals = (Clip(key=key).original for key in clips.values_list("key", flat=True))
    return sum(f"media/{bucket.key(path)}" not in manifest["sha256"] for path in originals)


def make(file: Path, video: bool = False, progress: archive.Progress = int) -> dict[str, Any]:
    """Returns the manifest."""
    with archive.writing(file, progress) as writer:
        writer.manifest["video"] = video
        # Records first: a file is on the disk before the row that points at it, so none is missed.
        _add_records(writer)
        for name, key in _keys().items():
            writer.add(name, [key])
        for path in media_files(video):
            _add_media(writer, path, in_bucket=False)
        # An earlier version's database may not have these tables.
        if video and BucketFile._meta.db_table in writer.manifest["tables"]:
            for moved in BucketFile.objects.exclude(clip=None).values_list("key", flat=True):
                _add_media(writer, Path(settings.MEDIA_ROOT, moved), in_bucket=True)
        if video and Clip._meta.db_table in writer.manifest["tables"]:
            writer.manifest["clips_without_video"] = _clips_without_video(writer.manifest)
    return writer.manifest
