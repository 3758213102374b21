"""A freeze is known only once it has lasted, so what was seen in it meanwhile is taken back."""

from farm.alerts import rules
from farm.footage import boxes
from farm.footage.cameras import counting
from farm.footage.models import Clip
from farm.observations.history import rollups
from farm.observations.identity import linking
from farm.observations.models import Bout

_CLIPS_BACK = 40  # more than the half minute in question can be cut into


def retract(clip: Clip, start: float, end: float) -> None:
    """`start` is negative for a freeze that began in an earlier clip."""
    earlier = Clip.objects.filter(camera=clip.camera_id or 0, recorded_at__lt=clip.recorded_at)
    for each in [clip, *(earlier.order_by("-recorded_at")[:_CLIPS_BACK] if start < 0 else ())]:
        lead = (clip.recorded_at - each.recorded_at).total_seconds()
        if start + lead < each.analysed_to:
            _blank(each, max(round(start + lead, 3), 0), min(end + lead, each.analysed_to))


def _blank(clip: Clip, start: float, end: float) -> None:
    subjects = rules.subjects_in(clip)
    bouts = Bout.objects.filter(track__clip=clip)
    # A track that began in the freeze did so at its first picture, give or take rounding between clips.
    for rows in (bouts, clip.tracks):
        rows.filter(start__gte=start - 0.002, start__lt=end).delete()
        rows.filter(start__lt=start, end__gt=start).update(end=start, ended_at=clip.time_at(start))
    for span in clip.spans.filter(end__gt=start, start__lt=end):
        span.add_blind([(start, end, "frozen")])
        frames = [[t, [], []] if start <= t < end else [t, *seen] for t, *seen in boxes.read(span.boxes_file)]
        boxes.replace(span.boxes_file, frames)
        span.count_heads(frames)
        span.save()
        if clip.camera_id:
            counting.count(span)
    linking.link(clip)
    rollups.follow(clip.pk)
    rules.review(subjects)
