"""Moves finished video to the S3 bucket, and deletes there what the farm has deleted.

A file leaves the data folder only once the bucket is seen to hold it, so an outage loses nothing.
"""

import time
from contextlib import suppress
from pathlib import Path

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from farm.footage.models import Clip, Job
from farm.operations import bucket
from farm.operations.models import BucketFile

# A file that was written or fetched this recently may be about to be read.
RESTING_SECONDS = 600


def _finished() -> QuerySet[Clip]:
    videos = Clip.objects.filter(kind=Clip.Kind.VIDEO, size__gt=0, expired_at=None, recording=False)
    return videos.filter(~Exists(Job.objects.filter(clip=OuterRef("pk"))), status=Clip.Status.DONE)


def _has_rested(path: Path, seconds: float) -> bool:
    facts = path.stat()
    return time.time() - max(facts.st_atime, facts.st_mtime) >= seconds


def size_in_bucket(path: Path) -> int | None:
    with suppress(FileNotFoundError), bucket.client() as s3:
        return int(s3.head_object(**bucket.address(path))["ContentLength"])
    return None


def _move(clip: Clip, path: Path) -> None:
    size = path.stat().st_size
    if not clip.bucket_files.filter(key=bucket.key(path)).exists() or size_in_bucket(path) != size:
        # Noted as unwanted first, so that an upload which a kill leaves behind is deleted.
        BucketFile.objects.update_or_create(key=bucket.key(path), defaults={"size": size, "clip": None})
        with bucket.client() as s3, path.open("rb") as file:
            s3.upload_fileobj(file, **bucket.address(path))
        if size_in_bucket(path) != size:
            raise bucket.Unreachable(f"The S3 bucket did not keep all of {bucket.key(path)}")
    with transaction.atomic():
        if _finished().filter(pk=clip.pk).exists():
            BucketFile.objects.filter(key=bucket.key(path)).update(clip=clip)
            transaction.on_commit(path.unlink)


def recognise(clips: QuerySet[Clip]) -> None:
    """Records from a backup do not know of video that was moved after it was taken."""
    known = BucketFile.objects.filter(clip=OuterRef("pk"), key__endswith="/original")
    for clip in list(clips.filter(~Exists(known), size__gt=0, expired_at=None)):
        if not clip.original.exists() and size_in_bucket(clip.original) == clip.size:
            found = {"size": clip.size, "clip": clip}
            BucketFile.objects.update_or_create(key=bucket.key(clip.original), defaults=found)


def run(again: bool = False, resting_seconds: float = RESTING_SECONDS) -> None:
    """Only one may run at a time. `again` revisits clips that were moved, for files fetched or made since."""
    if again:
        recognise(Clip.objects.all())
    for noted in BucketFile.objects.filter(clip=None):
        recognise(Clip.objects.filter(key=noted.path.parent.name))
        if (unwanted := BucketFile.objects.filter(pk=noted.pk, clip=None)).exists():
            with bucket.client() as s3:
                s3.delete_object(**bucket.address(noted.path))
            unwanted.delete()
    clips = _finished() if again else _finished().filter(bucket_files=None)
    # In pages, since an open cursor would stop SQLite from writing.
    last = 0
    while page := list(clips.filter(pk__gt=last).order_by("pk")[:500]):
        last = page[-1].pk
        for clip in page:
            for path in {clip.original, clip.playable}:
                with suppress(FileNotFoundError):  # moved already, or deleted meanwhile
                    if _has_rested(path, resting_seconds):
                        _move(clip, path)
