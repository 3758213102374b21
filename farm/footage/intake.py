"""Turn an uploaded file into a clip that waits for analysis."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction

from farm.accounts.models import User
from farm.accounts.roles import Ability, allows, require
from farm.footage import durable, jobs, probing, recording_time, space
from farm.footage.models import Clip, Job
from farm.herd.models import Pen
from farm.observations.models import Reader


def accept(
    user: User,
    upload: UploadedFile,
    pen: Pen | None = None,
    recorded_at: datetime | None = None,
    readers: Iterable[Reader] = (),
) -> tuple[Clip, bool]:
    """The clip, and whether it is new. A file that is here already is left as it was."""
    require(user, Ability.UPLOAD)
    return _take(Clip(pen=pen, uploaded_by=user), upload, recorded_at, readers)


def accept_tag_photo(user: User, upload: UploadedFile) -> Clip:
    """Someone stands by the animal and waits. A vet may do this too."""
    if not may_photograph(user):
        require(user, Ability.UPLOAD)
    return _take(Clip(uploaded_by=user), upload, None, (), tag_photo=True)[0]


def may_photograph(user: User) -> bool:
    return allows(user, Ability.UPLOAD) or allows(user, Ability.HEALTH)


def _take(
    clip: Clip,
    upload: UploadedFile,
    recorded_at: datetime | None,
    readers: Iterable[Reader],
    tag_photo: bool = False,
) -> tuple[Clip, bool]:
    check(upload.size or 0, recorded_at, is_on_disk=hasattr(upload, "temporary_file_path"))
    try:
        with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
            staged = Path(scratch, FileSystemStorage(scratch).save("original", upload))
            clip.name, clip.size = upload.name or "Unnamed", staged.stat().st_size
            with staged.open("rb") as file:
                clip.sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            if known := Clip.objects.filter(sha256=clip.sha256).first():
                return known, False
            _describe(clip, staged, recorded_at)
            if tag_photo and not clip.is_photo:
                raise probing.Unreadable("That is a video. Take a photo of the tag.")
            return _keep(clip, staged, readers, urgent=tag_photo)
    except probing.Unreadable as error:
        raise ValidationError({"file": str(error)}) from error
    except OSError as error:
        raise ValidationError({"file": f"The server could not store the file: {error.strerror}."}) from error


def check(size: int, recorded_at: datetime | None, is_on_disk: bool = False) -> None:
    """What can be refused before the file has come."""
    if recorded_at:
        recording_time.check(recorded_at)
    if size > settings.MAX_UPLOAD_BYTES:
        raise ValidationError({"file": too_large()})
    space.require_room(0 if is_on_disk else size)


def too_large() -> str:
    return f"The file is larger than the limit of {settings.MAX_UPLOAD_BYTES // 10**6:,} MB."


def _describe(clip: Clip, path: Path, recorded_at: datetime | None) -> None:
    facts = probing.probe(path)
    for name in ("kind", "width", "height", "duration", "times_estimated", "browser_playable", "mime_type"):
        setattr(clip, name, facts[name])
    clip.recorded_at, clip.recorded_at_source = recording_time.choose(recorded_at, facts["recorded_at"])


def _keep(clip: Clip, staged: Path, readers: Iterable[Reader], urgent: bool) -> tuple[Clip, bool]:
    durable.flush(staged)  # the slow part, done while a kill would leave only a temporary file
    clip.folder.mkdir(parents=True)
    try:
        shutil.move(staged, clip.original)
        durable.flush(clip.original, *clip.original.parents[:4])
        with transaction.atomic():
            clip.save()
            clip.readers.set(readers)
            jobs.enqueue(clip, Job.Kind.SPAN, urgent=urgent)
    except IntegrityError, OSError:
        shutil.rmtree(clip.folder)
        # The same file may have arrived twice at once.
        if known := Clip.objects.filter(sha256=clip.sha256).first():
            return known, False
        raise
    return clip, True
