"""Thin Celery tasks: each takes a job from the database, calls `vision`, and hands the result to `farm`."""

import logging
import threading
import uuid
from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

from farm.footage import analysis, depth, durable, jobs
from farm.footage.cameras import turns
from farm.footage.models import Clip, Job
from farm.operations import bucket
from farm.teaching.serving import model_files
from workers.app import app
from workers.shared_clock import SharedClock

if TYPE_CHECKING:
    from vision.pipeline import Pipeline

logger = logging.getLogger(__name__)

# Made in the supervisor, so it outlives a crash of the worker, not a stop.
SERVER_RUN = uuid.uuid4().hex
CAMERAS_AT_ONCE = 8

Work = Callable[[Job, jobs.Progress], None]
_one_copy_at_a_time = threading.Lock()


def pipeline() -> Pipeline:
    return _loaded(**model_files())


@lru_cache(maxsize=1)
def _loaded(**files: Any) -> Pipeline:
    from vision.pipeline import Pipeline

    return Pipeline(**files)


@app.task(time_limit=30 * 60)
def analyse_span(job_id: int) -> None:
    _attempt(jobs.claim(job_id, SERVER_RUN), _analyse)


@app.task(time_limit=10 * 60)
def analyse_live(job_id: int) -> None:
    _attempt(jobs.claim(job_id, SERVER_RUN), _take_turns)


@app.task(time_limit=24 * 3600)
def make_copy(job_id: int) -> None:
    job = jobs.claim(job_id, SERVER_RUN)
    if job and turns.any_live():  # a copy can take hours, which cameras cannot wait for
        _aside(job, _copy)
    else:
        _attempt(job, _copy)


@app.task(time_limit=10 * 60)
def draw_depth(job_id: int) -> None:
    _attempt(jobs.claim(job_id, SERVER_RUN), _draw_depth)


@app.task
def sweep() -> None:
    jobs.sweep()


def _attempt(job: Job | None, work: Work) -> None:
    from vision.runtime import ModelError
    from vision.video import MediaError

    if job is None:
        return
    try:
        with jobs.heartbeat(job) as progress:
            work(job, progress)
    except (MediaError, ModelError) as error:
        # The recorder may have been closing the file, and a substream's file can be done without.
        if job.kind == Job.Kind.LIVE and isinstance(error, MediaError):
            jobs.release(job, crash=str(error))
        else:
            jobs.give_up(job, str(error))
    except (OperationalError, InterfaceError) as error:
        logger.warning("%s waits for the database, and the sweep will requeue it: %s", job, error)
    except Exception as error:
        logger.exception("%s failed", job)
        cause = error.strerror if isinstance(error, OSError) else type(error).__name__
        jobs.release(job, crash=f"The worker stopped with an error ({cause}); the server's log has more.")


def _aside(job: Job, work: Work) -> threading.Thread:
    def attempt() -> None:
        try:
            _attempt(job, work)
        finally:
            connection.close()

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    return thread


def _take_turns(job: Job, progress: jobs.Progress) -> None:
    """On a GPU, other cameras that wait come along, so that their frames share its batches."""
    from workers import watching

    models = pipeline()
    company = jobs.claim_company(job, CAMERAS_AT_ONCE - 1) if models.shares_batches else []
    clock = SharedClock(1 + len(company))

    def take(turn: Job, progress: jobs.Progress) -> None:
        try:
            watching.take_turn(turn, models, clock)
        finally:
            clock.end_turn()

    threads = [_aside(other, take) for other in company]
    try:
        take(job, progress)
    finally:
        for thread in threads:
            thread.join()


def _analyse(job: Job, progress: jobs.Progress) -> None:
    if job.clip.from_camera:
        from workers import watching

        watching.take_turn(job, pipeline(), SharedClock())
        return
    span_ms = round(turns.UPLOAD_TURN * 1000) if turns.any_live() else None
    result = pipeline().analyze_span(bucket.fetch(job.clip.original), job.state, progress, span_ms)
    if job.state is None:
        _write_thumbnail(job.clip)
    analysis.record_span(job, result)


def _write_thumbnail(clip: Clip) -> None:
    from vision.video import still, write_small

    write_small(still(clip.original, 0), clip.thumbnail)


def _copy(job: Job, progress: jobs.Progress) -> None:
    from vision.video import write_playable

    for leftover in job.clip.folder.glob(".*.partial"):
        leftover.unlink()
    with _one_copy_at_a_time:
        write_playable(bucket.fetch(job.clip.original), job.clip.playable)
    durable.flush(job.clip.playable, job.clip.folder)
    jobs.finish(job)


def _draw_depth(job: Job, progress: jobs.Progress) -> None:
    import numpy as np
    from PIL import Image

    from vision.depth.drawing import draw_depth_and_gate
    from vision.detection.detector import AnimalDetector
    from vision.video import still

    assert job.state is not None
    detector = AnimalDetector(depth.detector(), depth=settings.MODEL_FILES.get("depth"))
    drawings = draw_depth_and_gate(still(bucket.fetch(job.clip.original), job.state["t"]), detector)
    partial = job.clip.folder / "depth.partial"
    Image.fromarray(np.hstack(drawings)).save(partial, "JPEG", quality=85)
    partial.replace(depth.picture(job.clip, job.state["t"]))
    depth.forget_oldest(job.clip)
    jobs.finish(job)
