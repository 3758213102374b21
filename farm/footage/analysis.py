"""Record an analysed span: its results, the clip's progress and the next job, all or nothing."""

from django.db import transaction

from farm.alerts import rules
from farm.footage import boxes, jobs
from farm.footage.models import Clip, Job, Span
from farm.observations import storing
from farm.observations.eid import placing
from farm.observations.history import corrections, rollups
from farm.observations.identity import decisions, linking, rejoining
from vision.results import SpanResult

_FULL_SPAN = 70  # seconds: a camera's clip, with its wait for a keyframe


@transaction.atomic
def record_span(job: Job, result: SpanResult) -> bool:
    """Does nothing, and says so, if the span is stored already or its clip is gone."""
    clip = Clip.objects.select_for_update().filter(pk=job.clip_id).first()
    if clip is None or not jobs.finish(job):
        return False
    span = _write_span(clip, result)
    tracks = storing.store(span, result, trailed=job.kind == Job.Kind.LIVE)
    _advance(clip, result)
    corrections.reapply(span)
    decisions.reattach(span)
    changed_pens = _count_in_zones(span)
    placed = placing.place(clip, result.start - placing.WINDOW, span.end)
    linking.link(clip, linking.few(placed | {track.pk for track in tracks}))
    since = min([result.start, *(track.bouts[0].start for track in result.tracks if track.bouts)])
    rollups.follow(clip.pk, 0 if changed_pens else since, span.end)
    _retract_freezes(clip, result)
    if result.state is None and rejoining.rejoin(clip):
        for each in clip.spans.order_by("index"):
            _count_in_zones(each)
        linking.link(clip)
    if result.state is not None and job.kind == Job.Kind.SPAN:
        jobs.enqueue(clip, Job.Kind.SPAN, result.state)
    return True


def _write_span(clip: Clip, result: SpanResult) -> Span:
    """A camera's turns of a few seconds lengthen one span, which spares a row and a file for each."""
    span, frames = clip.spans.order_by("index").last(), boxes.rows_of(result.frames)
    fits = span and span.model_versions == result.models and result.end - span.start <= _FULL_SPAN
    if span and fits and clip.from_camera:
        frames = [frame for frame in boxes.read(span.boxes_file) if frame[0] < result.start] + frames
    else:
        index = span.index + 1 if span else 0
        span = Span(clip=clip, index=index, start=result.start, model_versions=result.models)
    span.end = result.end
    span.add_blind(result.blind)
    span.count_heads(frames)
    span.save()
    boxes.replace(span.boxes_file, frames)
    return span


def _advance(clip: Clip, result: SpanResult) -> None:
    failed_meanwhile = clip.status == Clip.Status.FAILED  # a worker taken for dead can still deliver
    clip.analysed_to = clip.reached = result.end
    clip.times_estimated |= result.times_estimated
    clip.status, clip.error, clip.cut_off = Clip.Status.RUNNING, "", result.cut_off
    if result.state is None:
        clip.status, clip.awaits_turn = Clip.Status.DONE, False
        if not clip.is_photo:
            clip.duration = result.end
    clip.save()
    if failed_meanwhile:
        rules.review_clip(clip)


def _count_in_zones(span: Span) -> bool:
    if span.clip.camera_id is None:
        return False
    from farm.footage.cameras import counting  # it brings NumPy, which most commands do without

    return counting.count(span)


def _retract_freezes(clip: Clip, result: SpanResult) -> None:
    for start, end, why in result.blind:
        seen_in_it = any(frame.animals for frame in result.frames if start <= frame.t < end)
        if why == "frozen" and (start < result.start or seen_in_it):
            from farm.footage.cameras import freezing

            freezing.retract(clip, start, end)
