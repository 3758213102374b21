"""Shares analysis between cameras: each has one job at a time, for the oldest clip of its backlog.

A turn gets an equal share of the worker's time and spreads it over all that the camera has waiting, so a
busy server looks at fewer pictures a second. What it still cannot reach is left out, as time not observed.
"""

from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Avg, F, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from farm.footage import analysis, jobs
from farm.footage.cameras import wall
from farm.footage.cameras.models import OFFLINE_AFTER, Camera, Tracking
from farm.footage.models import Clip, Job
from farm.operations import bucket
from vision.results import SpanResult

# All in seconds.
STEP = 3.0  # of new video, before a turn is worth its overhead
ROUND = 5.0  # of work, for every camera to have had a turn
QUICKEST, SLOWEST = 0.2, 0.8  # between analysed pictures; any slower and animals cannot be followed
UPLOAD_TURN = 4.0  # of an upload's video, between the turns of live cameras
STREAM_BACKLOG = 120.0
FOLDER_BACKLOG = 6 * 3600.0  # files come late and in heaps
_FOLDER_EASE = 300.0  # of waiting video that a folder may have at the full frame rate
_UNWRITTEN = 0.6  # at the end of a growing clip, which may not be in its file yet
_SUBSTREAM_LAG = 1.5
_LONGEST_TURN = 58.0
_FEWEST_PICTURES = 10


@dataclass
class Turn:
    path: Path
    start: float
    until: float
    interval: float = QUICKEST
    origin: float = 0
    clip_end: float = inf
    state: dict[str, Any] | None = None
    bookmark: dict[str, Any] | None = None  # spares a search through a recorder's long file


def _backlog(camera_id: int | None) -> QuerySet[Clip]:
    return Clip.objects.filter(camera=camera_id, awaits_turn=True)


def _waiting(clip: Clip) -> float:
    return max((clip.duration or 0) - clip.analysed_to, 0)


def _in_order(camera_id: int | None) -> list[Clip]:
    # Sorted here, or the database would walk through all the camera's clips by time.
    return sorted(_backlog(camera_id), key=lambda clip: (clip.recorded_at, clip.pk))


def _busy_cameras() -> set[int]:
    return set(Clip.objects.filter(awaits_turn=True).exclude(camera=None).values_list("camera", flat=True))


def any_live() -> bool:
    heard = Camera.objects.filter(
        enabled=True, paused=False, last_packet_at__gt=timezone.now() - OFFLINE_AFTER
    )
    return heard.exclude(url="").exists()


def offer_all() -> None:
    for camera_id in sorted(_busy_cameras()):
        offer(camera_id)


@transaction.atomic
def offer(camera_id: int, urgent: bool = False) -> None:
    """Put the camera in line, unless it is there already or has too little to show."""
    camera = Camera.objects.select_for_update().filter(pk=camera_id).first()
    if camera is None or not (clips := _in_order(camera_id)):
        return
    open_jobs = Job.objects.filter(kind=Job.Kind.LIVE, error="", clip__in=[clip.pk for clip in clips])
    limit, older = FOLDER_BACKLOG if camera.folder else STREAM_BACKLOG, clips[:-1]
    if sum(map(_waiting, older if camera.folder else clips)) > limit:
        held = set(open_jobs.exclude(heartbeat_at=None).values_list("clip", flat=True))
        dropped = [clip for clip in (older[:1] if camera.folder else older) if clip.pk not in held]
        skip(dropped)
        clips = [clip for clip in clips if clip not in dropped]
        Camera.objects.filter(pk=camera_id).update(skipped_at=timezone.now())
    if not open_jobs.exists() and (not clips[0].recording or _waiting(clips[0]) >= STEP):
        jobs.enqueue(clips[0], Job.Kind.LIVE, urgent=urgent)


def skip(clips: list[Clip]) -> None:
    """Their video is kept, and a person can still have it analysed."""
    Job.objects.filter(clip__in=clips, kind=Job.Kind.LIVE).delete()
    Clip.objects.filter(pk__in=[clip.pk for clip in clips]).update(
        awaits_turn=False, status=Clip.Status.DONE, skipped=Coalesce("duration", 0.0) - F("analysed_to")
    )
    for clip in clips:
        transaction.on_commit(partial(clip.substream_file.unlink, missing_ok=True))


def plan_again(job: Job) -> Turn:
    """For a camera's clip that someone wants analysed again, which takes its turns as an upload does."""
    start = job.clip.analysed_to
    seconds = UPLOAD_TURN if any_live() else _LONGEST_TURN
    return Turn(bucket.fetch(job.clip.original), start, start + seconds, state=job.state)


def _first_tracking(camera: Camera | None = None) -> Tracking:
    """A new camera is taken to cost what the others do."""
    usual = Tracking.objects.aggregate(frame_cost=Avg("frame_cost"))
    return Tracking(camera=camera, **(usual if usual["frame_cost"] else {}))


def plan(job: Job) -> Turn:
    clip = job.clip
    tracking = Tracking.objects.filter(camera=clip.camera_id).first() or _first_tracking()
    sharers = len(_busy_cameras()) + Job.objects.filter(kind=Job.Kind.SPAN, error="").exists()
    workers = Job.objects.exclude(heartbeat_at=None).values("server_run").distinct().count()  # busy now
    share = min(max(workers, 1) / max(sharers, 1), 1)
    pictures = max(ROUND * share / tracking.frame_cost, _FEWEST_PICTURES)
    waiting = [_waiting(each) for each in _in_order(clip.camera_id)]
    streamed = not (clip.camera and clip.camera.folder)
    wanted = sum(waiting) / pictures if streamed else QUICKEST * sum(waiting[:-1]) / _FOLDER_EASE
    interval = min(max(wanted, QUICKEST), SLOWEST)
    start = clip.analysed_to
    turn = Turn(clip.original, start, start + min(pictures * interval, _LONGEST_TURN), interval)
    if tracking.state and tracking.clip_id == clip.pk and not streamed:
        turn.bookmark = tracking.state.get("bookmark")
    turn.state, written = tracking.state, clip.duration or 0
    # A second attempt does without the substream, in case that was the trouble.
    if clip.substream and job.attempts <= 1 and clip.substream_file.exists():
        origin, end = clip.substream
        if origin <= start and end >= written - _SUBSTREAM_LAG:
            turn.path, turn.origin, turn.clip_end = (
                clip.substream_file,
                origin,
                inf if clip.recording else written,
            )
            written = min(written, end)
    if clip.recording:
        turn.until = min(turn.until, written - _UNWRITTEN - interval)
    elif 0 < written - turn.until < STEP / 2:
        turn.until = written + STEP  # the rest is too little for a turn of its own
    return turn


@transaction.atomic
def record(job: Job, turn: Turn, result: SpanResult, finished: bool, seconds_taken: float) -> None:
    """`finished` says that the file was read to its end, which for a growing one is not the clip's."""
    camera = Camera.objects.select_for_update().filter(pk=job.clip.camera_id or 0).first()
    finished &= not job.clip.recording
    stored = replace(result, state=None if finished else result.state, cut_off=finished and result.cut_off)
    if not analysis.record_span(job, stored) or camera is None or job.kind != Job.Kind.LIVE:
        return
    tracking = Tracking.objects.filter(camera=camera).defer("state").first() or _first_tracking(camera)
    tracking.clip, tracking.state = job.clip, result.state
    if len(result.frames) >= _FEWEST_PICTURES / 2:
        tracking.frame_cost = max((tracking.frame_cost + seconds_taken / len(result.frames)) / 2, 0.001)
    tracking.save()
    wall.show(camera, job.clip, result, 1 / turn.interval)
    if finished:
        transaction.on_commit(lambda: job.clip.substream_file.unlink(missing_ok=True))
    if finished or result.frames:
        # The border of a clip cut this turn short, so the rest of it does not wait for a whole round.
        offer(camera.pk, urgent=finished and turn.start > 0)
