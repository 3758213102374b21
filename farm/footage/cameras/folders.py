"""Takes in the files that a recorder drops in a folder, once they are complete. The folder is only read."""

import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from farm.accounts.models import Farm
from farm.footage import changes, durable, probing, recording_time, space
from farm.footage.cameras import recording
from farm.footage.cameras.models import Camera, Retention, TakenFile
from farm.footage.models import Clip

QUIET_AFTER = timedelta(hours=6)  # without a new file, the recorder is taken to have stopped
_VIDEO = re.compile(r"[^.].*\.(mp4|m4v|mov|mkv|webm|avi|ts|mts|m2ts|flv|asf|mpg|mpeg|h?26[45]|hevc)", re.I)
_TIME_IN_NAME = re.compile(r"(?<!\d)(20\d\d)\D?(\d\d)\D?(\d\d)\D?(\d\d)\D?(\d\d)\D?(\d\d)")
_LONGEST_COPY = timedelta(minutes=20)
_BUSY_SECONDS = 5  # of one scan, after which the rest of a heap waits for the next


class File(NamedTuple):
    modified: int
    size: int
    path: str


class Folder:
    def __init__(self, settle_seconds: float) -> None:
        self._settle = settle_seconds
        self._first_seen: dict[File, float] = {}
        self._taken: set[File] | None = None
        self._latest_arrival = timezone.now()
        self._copying_since: datetime | None = None

    def scan(self, camera: Camera) -> None:
        if self._taken is None:
            self._taken = {File(*row) for row in camera.taken_files.values_list(*File._fields)}
        paused, now = space.is_low(), time.monotonic()
        try:
            present = dict(_files(Path(camera.folder)))
            oldest_kept = (time.time() - Retention.current().days * 24 * 3600) * 1e9
            new = sorted(file for file in present.keys() - self._taken if file.modified > oldest_kept)
            self._first_seen = {file: self._first_seen.get(file, now) for file in new}
            self._report(camera, paused)
            for file in new:
                complete = now - self._first_seen[file] >= self._settle
                if complete and time.monotonic() - now < _BUSY_SECONDS and not space.is_low(file.size):
                    self._copying_since = timezone.now()
                    with suppress(FileNotFoundError):
                        if _take(camera, present[file], file):
                            self._taken.add(file)
            # Rows are dropped only once their files would be too old to be taken again.
            if stale := {file for file in self._taken if file.modified < oldest_kept}:
                self._taken -= stale
                camera.taken_files.filter(modified__lt=oldest_kept).delete()
        except OSError as error:
            recording.note(camera, None, f"The folder could not be read: {error.strerror}.", paused)
        finally:
            self._copying_since = None

    @property
    def is_copying(self) -> bool:
        """A large file takes longer than a camera may be silent. A share that hangs takes longer still."""
        since = self._copying_since
        return since is not None and timezone.now() - since < _LONGEST_COPY

    def _report(self, camera: Camera, paused: bool) -> None:
        now = timezone.now()
        if self._first_seen:
            self._latest_arrival = now
        if now - self._latest_arrival > QUIET_AFTER:
            recording.note(camera, None, "No file has arrived in the folder for six hours.", paused)
        else:
            recording.note(camera, now, "", paused)


def _files(root: Path, folder: str = "") -> Iterator[tuple[File, str]]:
    """Links are not followed, so nothing outside the folder is read."""
    with os.scandir(root / folder) as entries:
        for entry in entries:
            within = os.path.join(folder, entry.name)  # noqa: PTH118
            with suppress(FileNotFoundError, PermissionError):
                if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                    yield from _files(root, within)
                elif _VIDEO.fullmatch(entry.name) and entry.is_file(follow_symlinks=False):
                    status = entry.stat()
                    yield File(status.st_mtime_ns, status.st_size, quote(os.fsencode(within))), entry.path


def _take(camera: Camera, source: str, file: File) -> bool:
    """False if it turns out to be still growing."""
    taken = TakenFile(camera=camera, **file._asdict())
    with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        staged = Path(scratch, "original")
        try:
            if file.size > settings.MAX_UPLOAD_BYTES:
                raise probing.Unreadable("The file is larger than the limit for uploads.")
            shutil.copyfile(source, staged)
            if Path(source).stat().st_mtime_ns != file.modified or staged.stat().st_size != file.size:
                return False
            clip = _describe(staged, Path(source).name, file)
        except probing.Unreadable as error:
            taken.refusal = str(error)
        except PermissionError:
            taken.refusal = "The server is not allowed to read the file."
        else:
            if not Clip.objects.filter(sha256=clip.sha256).exists():
                taken.clip = _keep(camera, clip, staged, file)
    with transaction.atomic():
        camera.taken_files.filter(path=file.path).exclude(refusal="").delete()
        taken.save()
    return True


def _sha256(path: Path, size: int) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while piece := file.read(min(2**20, size - file.tell())):
            digest.update(piece)
    return digest.hexdigest()


def _describe(staged: Path, name: str, file: File) -> Clip:
    facts = probing.probe(staged)
    if facts["kind"] != Clip.Kind.VIDEO:
        raise probing.Unreadable("The file is a photo.")
    wanted = ("width", "height", "duration", "times_estimated", "browser_playable", "mime_type")
    clip = Clip(size=file.size, sha256=_sha256(staged, file.size), **{key: facts[key] for key in wanted})
    clip.name = name.encode(errors="replace").decode()
    begun = datetime.fromtimestamp(file.modified / 1e9 - (clip.duration or 0), UTC)
    stated = [start_in_name(name, begun), facts["recorded_at"], begun]
    for moment in filter(None, stated):
        clip.recorded_at, clip.recorded_at_source = recording_time.choose(None, moment)
        if clip.time_known:
            break
    return clip


def start_in_name(name: str, roughly: datetime) -> datetime | None:
    """Recorders name files in local time, and `roughly` tells which pass of a repeated hour is meant."""
    with suppress(ValueError):
        if match := _TIME_IN_NAME.search(name):
            local = datetime.strptime(" ".join(match.groups()), "%Y %m %d %H %M %S")  # noqa: DTZ007
            passes = [local.replace(tzinfo=Farm.current().zone, fold=fold).astimezone(UTC) for fold in (0, 1)]
            # No file is written before it is filmed, though a clock may be a little out.
            return passes[1] if passes[1] < roughly + timedelta(minutes=10) else passes[0]
    return None


def _keep(camera: Camera, clip: Clip, staged: Path, file: File) -> Clip:
    shorter = Clip.objects.filter(
        pk__in=camera.taken_files.filter(path=file.path, size__lt=file.size).values("clip")
    )
    # Its recorder paused for so long that the start of this file passed for the whole of it.
    beginnings = [each for each in shorter if each.sha256 == _sha256(staged, each.size)]
    clip.folder.mkdir(parents=True)
    shutil.move(staged, clip.original)
    durable.flush(clip.original, *clip.original.parents[:3])
    with transaction.atomic():
        for beginning in beginnings:
            changes.remove(beginning)
        recording.enrol(camera.pk, clip)
    return clip
