"""What `doctor` looks at. Each check yields what it found, and raises if that is broken."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from importlib import metadata
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.utils import timezone

from farm import home
from farm.database import migrate
from farm.footage.models import Clip, Job
from farm.operations import bucket
from farm.operations.backups import archive, automatic
from farm.operations.inventory import DAMAGED, MISSING, UNKNOWN, Inventory
from farm.operations.models import BucketFile

LOW_DISK_BYTES = 1e9
FILES_NAMED = 10
STALLED_AFTER = timedelta(minutes=5)


class Broken(Exception):
    pass


class Remark(str):
    """A finding that is neither good nor, by itself, broken."""


def data_folder() -> Iterator[str]:
    with tempfile.TemporaryFile(dir=settings.MEDIA_ROOT):
        free = shutil.disk_usage(settings.MEDIA_ROOT).free
    found = f"{settings.HOME}, {free / 1e9:,.1f} GB free"
    if free < LOW_DISK_BYTES:
        raise Broken(f"{found}, which is too little for video")
    yield found


def database() -> Iterator[str]:
    migrate()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if (verdict := cursor.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise Broken(f"the file is damaged: {verdict}")
    yield f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}"


def queue() -> Iterator[str]:
    if settings.REDIS_URL:
        import redis

        redis.Redis.from_url(settings.REDIS_URL, socket_timeout=5, socket_connect_timeout=5).ping()
    yield f"Celery on {'Redis' if settings.REDIS_URL else 'SQLite'}"


def server() -> Iterator[str]:
    waiting = Job.objects.filter(error="")
    if not home.is_served(settings.HOME):
        yield f"Bellwether is not running on this folder; jobs waiting: {waiting.count()}"
        return
    long_ago = timezone.now() - STALLED_AFTER
    overdue = waiting.filter(clip__status=Clip.Status.QUEUED, clip__uploaded_at__lt=long_ago)
    if overdue.exists() and not waiting.filter(heartbeat_at__gt=long_ago).exists():
        raise Broken("running, but clips are waiting and the worker is taking none")
    yield f"running; jobs waiting: {waiting.count()}"


def files(thorough: bool = False) -> Iterator[str]:
    found = Inventory(thorough)
    yield f"{found.clips:,} clips, of which {found.clips_read:,} were read through"
    for fault in (UNKNOWN, MISSING, DAMAGED):
        paths = found.faults[fault]
        named = paths if thorough else paths[:FILES_NAMED]
        yield from (Remark(f"{fault}: {path}") for path in named)
        if len(paths) > len(named):
            yield Remark(f"{fault}: {len(paths) - len(named):,} more, which --thorough lists")
    if found.faults[MISSING] or found.faults[DAMAGED]:
        raise Broken(", ".join(f"{len(found.faults[fault]):,} {fault}" for fault in (MISSING, DAMAGED)))


def s3() -> Iterator[str]:
    moved = BucketFile.objects.exclude(clip=None).count()
    if settings.S3_BUCKET or moved:
        with bucket.client() as client:
            client.head_bucket(Bucket=settings.S3_BUCKET)
        yield f"{settings.S3_BUCKET} holds {moved:,} videos"


def backups() -> Iterator[str]:
    nightly = automatic.kept("nightly")
    if not settings.BACKUPS_KEPT:
        yield Remark("nightly backups are switched off")
    elif not nightly:
        yield f"none yet in {settings.BACKUP_DIR}; the first is taken while the farm runs"
    else:
        with archive.verified(nightly[0], int):
            yield f"{nightly[0]} is whole"
        if (days := (time.time() - nightly[0].stat().st_mtime) / 86_400) > 2:
            yield Remark(f"it is {days:.0f} days old")
        if nightly[0].stat().st_dev == settings.HOME.stat().st_dev:
            yield Remark("they share the farm's disk: set BELLWETHER_BACKUP_DIR, or copy them elsewhere")


def video() -> Iterator[str]:
    import av

    av.Codec("h264", "r"), av.Codec("hevc", "r"), av.Codec("libx264", "w")
    yield f"PyAV {av.__version__} reads H.264 and H.265, and writes H.264"


def opencv() -> Iterator[str]:
    builds = sorted(set(metadata.packages_distributions().get("cv2", [])))
    if len(builds) > 1:
        raise Broken(
            f"{' and '.join(builds)} overwrite each other. Uninstall all, then install the headless one"
        )
    import cv2

    yield f"{', '.join(builds)} {cv2.__version__}"


def onnx_runtime() -> Iterator[str]:
    installed = [
        name for name in ("onnxruntime", "onnxruntime-gpu") if any(metadata.distributions(name=name))
    ]
    if len(installed) > 1:
        raise Broken(f"{' and '.join(installed)} overwrite each other. Uninstall both, then install one")
    import vision.runtime

    yield f"{', '.join(installed)} {vision.runtime.onnxruntime.__version__}"


def model() -> Iterator[str]:
    from PIL import Image

    from vision.pipeline import Pipeline

    pipeline = Pipeline(**settings.MODEL_FILES)
    for each in pipeline.models:
        yield f"{each.name} {each.version} on {each.provider} ({each.path.stat().st_size / 1e6:.1f} MB)"
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "blank.png")
        Image.new("RGB", (640, 360), "grey").save(picture)
        pipeline.analyze_span(picture, None)
    yield "a test picture went through the pipeline"


def training() -> Iterator[str]:
    try:
        yield f"torch {metadata.version('torch')}"
    except metadata.PackageNotFoundError:
        yield "not installed; only `bellwether train` needs the extra `train`"


CHECKS: list[Callable[[], Iterator[str]]] = [
    data_folder,
    database,
    queue,
    server,
    files,
    s3,
    backups,
    video,
    opencv,
    onnx_runtime,
    model,
    training,
]
