"""The zip file itself. Its manifest holds the SHA-256 of every other member."""

import hashlib
import json
import lzma
import os
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from farm.footage import durable

FORMAT = "bellwether-backup-1"
MANIFEST = "manifest.json"
PIECE = 2**20
SPARE_DISK_BYTES = 200_000_000
MANIFEST_BYTES_PER_MEMBER, MANIFEST_BYTES = 500, 1_000_000

# Called with each count of bytes that has been dealt with.
Progress = Callable[[int], object]
# zipfile has no one error for a damaged file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError, OSError)


class BackupError(Exception):
    """The message is one line for the user."""


class Writer:
    def __init__(self, archive: zipfile.ZipFile, folder: Path, progress: Progress) -> None:
        self._archive, self._folder, self._progress = archive, folder, progress
        self.manifest: dict[str, Any] = {"format": FORMAT, "sha256": {}}

    def add(self, name: str, pieces: Iterable[bytes], compress: bool = False) -> None:
        entry, digest = zipfile.ZipInfo(name, time.gmtime()[:6]), hashlib.sha256()
        entry.compress_type, entry.compress_level = zipfile.ZIP_DEFLATED if compress else 0, 3
        with self._archive.open(entry, "w", force_zip64=True) as member:
            for piece in pieces:
                # A backup that filled the disk would stop the farm.
                if shutil.disk_usage(self._folder).free < SPARE_DISK_BYTES:
                    raise BackupError(f"There is not enough room in {self._folder}.")
                member.write(piece)
                digest.update(piece)
                self._progress(len(piece))
        self.manifest["sha256"][name] = digest.hexdigest()


@contextmanager
def writing(file: Path, progress: Progress) -> Iterator[Writer]:
    """The file appears only when it is whole, and only its owner can read it."""
    descriptor, name = tempfile.mkstemp(".partial", f".{file.name}.", file.parent)
    try:
        with os.fdopen(descriptor, "wb") as output, zipfile.ZipFile(output, "w") as archive:
            writer = Writer(archive, file.parent, progress)
            yield writer
            archive.writestr(MANIFEST, json.dumps(writer.manifest, indent=1), zipfile.ZIP_DEFLATED)
        durable.flush(Path(name))
        with verified(Path(name), progress):
            pass
        Path(name).replace(file)
        durable.flush(file.parent)
    finally:
        Path(name).unlink(missing_ok=True)


def manifest_of(file: Path) -> dict[str, Any] | None:
    """None if it is no backup. The other members are not checked."""
    try:
        with zipfile.ZipFile(file) as archive:
            return _manifest(archive)
    except (BackupError, *_DAMAGE):
        return None


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    manifest = None
    names = archive.namelist()
    if MANIFEST in names:
        if archive.getinfo(MANIFEST).file_size > MANIFEST_BYTES + MANIFEST_BYTES_PER_MEMBER * len(names):
            raise ValueError("its manifest is too large")
        manifest = json.loads(archive.read(MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise BackupError(f"{archive.filename} is not a backup that this version of Bellwether can read.")
    kinds = {"sha256": dict, "tables": dict, "migrations": list, "made_at": str, "video": bool}
    if not all(isinstance(manifest.get(name), kind) for name, kind in kinds.items()):
        raise ValueError("its manifest is incomplete")
    return manifest


def _check(archive: zipfile.ZipFile, digests: dict[str, str], progress: Progress) -> None:
    if odd := sorted(digests.keys() ^ (set(archive.namelist()) - {MANIFEST})):
        raise ValueError(f"{odd[0]} is {'missing' if odd[0] in digests else 'not in its manifest'}")
    for name, expected in digests.items():
        if PurePosixPath(name).is_absolute() or ".." in PurePosixPath(name).parts:
            raise ValueError(f"{name} would lie outside the data folder")
        digest = hashlib.sha256()
        with archive.open(name) as member:
            while piece := member.read(PIECE):
                digest.update(piece)
                progress(len(piece))
        if digest.hexdigest() != expected:
            raise ValueError(f"{name} has changed")


@contextmanager
def verified(file: Path, progress: Progress) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """The open backup and its manifest, once every byte has been checked."""
    with file.open("rb") as source:
        try:
            archive = zipfile.ZipFile(source)
            manifest = _manifest(archive)
            _check(archive, manifest["sha256"], progress)
        except _DAMAGE as error:
            raise BackupError(f"{file} is damaged, or is not a backup: {error}.") from error
        yield archive, manifest
