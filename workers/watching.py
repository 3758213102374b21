"""One turn of a camera's analysis."""

from dataclasses import asdict

from django.db.models import Max

from farm.footage.cameras import turns
from farm.footage.cameras.models import Zone
from farm.footage.models import Job
from vision.pipeline import Pipeline
from vision.tracking.watch import Watch
from vision.video import write_small
from vision.video.bookmarks import Bookmark
from vision.video.stretch import Stretch
from workers.shared_clock import SharedClock

WALL_PICTURE_SIDE = 960


def take_turn(job: Job, pipeline: Pipeline, clock: SharedClock) -> None:
    clip, is_live = job.clip, job.kind == Job.Kind.LIVE
    turn = turns.plan(job) if is_live else turns.plan_again(job)
    stretch = Stretch(
        turn.path,
        turn.start,
        turn.until,
        turn.interval,
        origin=turn.origin,
        clip_end=turn.clip_end,
        aspect=clip.width / clip.height,
        bookmark=Bookmark.from_json(turn.bookmark) if turn.bookmark else None,
    )
    ignored = Zone.objects.filter(camera=clip.camera_id or 0, kind=Zone.Kind.IGNORE)
    watch = Watch(
        stretch,
        turn.state,
        clip_start=clip.recorded_at.timestamp(),
        clip_width=clip.width,
        last_id=clip.tracks.aggregate(last=Max("index"))["last"] or 0,
        ignored=list(ignored.values_list("points", flat=True)),
    )
    result = pipeline.follow_camera(stretch, watch)
    assert result.state is not None
    result.state["bookmark"] = stretch.bookmark and asdict(stretch.bookmark)
    if watch.picture is not None:
        if not clip.thumbnail.exists():
            write_small(watch.picture, clip.thumbnail)
        if is_live and clip.camera:
            clip.camera.picture.parent.mkdir(exist_ok=True)
            write_small(watch.picture, clip.camera.picture, WALL_PICTURE_SIDE)
    turns.record(job, turn, result, stretch.finished, clock.seconds())
