"""A clip's video, wherever it is: in the data folder, or moved from there to an S3 bucket.

Each function takes the file's path in the data folder. With no bucket in use they are plain file operations.
"""

import errno
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

from django.conf import settings
from django.db.models import QuerySet

from farm.operations.models import BucketFile

PIECE = 2**20


class Unreachable(OSError):
    """The bucket does not answer, or refuses us. That is no fault of any clip."""


@cache
def _client(**connection: str) -> Any:
    import boto3
    from botocore.config import Config

    # Keys and region are always given, so that boto3 never goes looking for them.
    config = Config(connect_timeout=5, read_timeout=30, retries={"total_max_attempts": 2})
    return boto3.Session().client("s3", config=config, **connection)


@contextmanager
def client() -> Iterator[Any]:
    """The S3 client, with its errors turned into OSErrors."""
    from botocore.exceptions import BotoCoreError, ClientError

    if not settings.S3_BUCKET:
        raise Unreachable(errno.EIO, "This video is in an S3 bucket, and BELLWETHER_S3_BUCKET is not set")
    try:
        yield _client(**settings.S3_CONNECTION)
    except ClientError as error:
        if error.response["Error"]["Code"] in ("404", "NoSuchKey"):
            raise FileNotFoundError(errno.ENOENT, "Not found in the S3 bucket") from error
        raise Unreachable(errno.EIO, f"The S3 bucket refused: {error}") from error
    except BotoCoreError as error:
        raise Unreachable(errno.EIO, f"The S3 bucket does not answer: {error}") from error


def key(path: Path) -> str:
    return path.relative_to(settings.MEDIA_ROOT).as_posix()


def address(path: Path) -> dict[str, str]:
    return {"Bucket": settings.S3_BUCKET, "Key": key(path)}


def _moved(path: Path) -> QuerySet[BucketFile]:
    return BucketFile.objects.filter(key=key(path), clip__isnull=False)


def size(path: Path) -> int | None:
    """None if the file is nowhere. Never waits for the network."""
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return _moved(path).values_list("size", flat=True).first()


def exists(path: Path) -> bool:
    return size(path) is not None


def open_at(path: Path, offset: int = 0) -> BinaryIO:
    """The file, to be read from `offset` on. Makes no query."""
    with suppress(FileNotFoundError):
        file = path.open("rb")
        file.seek(offset)
        return file
    with client() as s3:
        return s3.get_object(**address(path), Range=f"bytes={offset}-")["Body"]


def fetch(path: Path) -> Path:
    """Bring the file back to the data folder for a while, if it was moved. Returns the same path."""
    with suppress(FileNotFoundError):
        # Marks it as in use, so that it is not moved away under its reader.
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
        return path
    if _moved(path).exists():
        with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
            staged = Path(scratch, path.name)
            with client(), closing(open_at(path)) as source, staged.open("wb") as file:
                shutil.copyfileobj(source, file, PIECE)
                file.flush()
                os.fsync(file)
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staged, path)
    return path
