"""Gathers a file part by part, then hands it to the same intake as any upload."""

import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.http import Http404

from farm.accounts.models import User
from farm.accounts.roles import Ability, require
from farm.errors import Conflict
from farm.footage import intake, probing, space
from farm.herd.models import Pen
from farm.integrations.models import Transfer
from farm.observations.models import Reader

_BLOCK = 1 << 20


class _Gathered(UploadedFile[bytes]):
    """Django's storage moves such a file instead of copying it."""

    def temporary_file_path(self) -> str:
        return str(self.file and self.file.name)


def begin(user: User, name: str, size: int, sha256: str = "", **details: Any) -> Transfer:
    require(user, Ability.UPLOAD)
    pen, recorded_at = details.get("pen"), details.get("recorded_at")
    intake.check(size, recorded_at)
    kept = {
        "pen": pen and pen.pk,
        "recorded_at": recorded_at and recorded_at.isoformat(),
        "readers": [reader.pk for reader in details.get("readers", ())],
    }
    return Transfer.objects.create(user=user, name=name, size=size, sha256=sha256.lower(), details=kept)


@contextmanager
def _held(transfer: Transfer) -> Iterator[IO[bytes]]:
    """A client that reconnects may arrive while its broken request is still being written."""
    transfer.folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    with open(transfer.part, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as part:
        fcntl.flock(part, fcntl.LOCK_EX)
        try:
            transfer.refresh_from_db()
        except Transfer.DoesNotExist:
            transfer.part.unlink(missing_ok=True)
            raise Http404("This upload was cancelled.") from None
        yield part
        if transfer.clip_id:
            transfer.part.unlink(missing_ok=True)


def append(user: User, transfer: Transfer, offset: int, body: Any) -> None:
    with _held(transfer) as part:
        if offset != transfer.offset:
            raise Conflict(f"{transfer.offset} bytes have come. Go on from there.")
        space.require_room()
        room = transfer.size - offset
        try:
            while block := body.read(_BLOCK):
                room -= len(block)
                if room < 0:
                    part.truncate(0 if transfer.clip_id else offset)
                    raise ValidationError(f"That goes past the file's size, {transfer.size} bytes.")
                part.write(block)
                part.flush()
            os.fsync(part.fileno())
        except OSError as error:
            raise ValidationError({"file": f"The server could not store it: {error.strerror}."}) from error
        _finish(user, transfer)


def settle(user: User, transfer: Transfer) -> None:
    """Finishes an upload whose last request was cut short after all its bytes were stored."""
    if not transfer.clip_id and transfer.offset == transfer.size:
        with _held(transfer):
            _finish(user, transfer)


def _finish(user: User, transfer: Transfer) -> None:
    if transfer.clip_id or transfer.offset < transfer.size:
        return
    if transfer.sha256:
        with transfer.part.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != transfer.sha256:
                cancel(transfer)
                raise ValidationError({"sha256": "The file that came is not the one described. Start again."})
    details = transfer.details
    pen, readers = (
        Pen.objects.filter(pk=details["pen"]).first(),
        Reader.objects.filter(pk__in=details["readers"]),
    )
    recorded_at = details["recorded_at"] and datetime.fromisoformat(details["recorded_at"])
    # Intake takes a second name for the file, so that a crash there loses nothing that was sent.
    with (
        tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch,
        _second_name(transfer.part, Path(scratch, "part")).open("rb") as file,
    ):
        try:
            whole = _Gathered(file, transfer.name, size=transfer.size)
            transfer.clip, is_new = intake.accept(user, whole, pen, recorded_at, readers)
        except ValidationError as refusal:
            # A file that is no video is dropped. One that met a full disk waits for another try.
            if isinstance(refusal.__cause__, probing.Unreadable):
                cancel(transfer)
            raise
    transfer.duplicate = not is_new
    transfer.save(update_fields=["clip", "duplicate"])


def _second_name(file: Path, name: Path) -> Path:
    try:
        name.hardlink_to(file)
    except OSError:  # some disks have no links
        shutil.copyfile(file, name)
    return name


def cancel(transfer: Transfer) -> None:
    transfer.part.unlink(missing_ok=True)
    Transfer.objects.filter(pk=transfer.pk).delete()
