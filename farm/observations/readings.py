"""Write a span's tag readings, each with its best pictures."""

from collections import Counter, defaultdict

from farm.footage.models import Span
from farm.herd.numbers import MAX_LENGTH
from farm.observations.models import TagPicture, TagReading, Track
from vision.results import SpanResult, TagSeen

PICTURES_KEPT = 3
SMALLEST_FOR_A_PERSON = 24  # pixels on the tag's long side

Views = list[tuple[float, TagSeen]]


def store(span: Span, result: SpanResult, tracks: dict[int, Track]) -> None:
    clip = span.clip
    views = _views(result, tracks, clip.is_photo)
    # A reading stays with the clip in which its trail first showed the number, and gathers the later views.
    by_key = {track.trail or track.pk: track for track in tracks.values()}
    worn = Track.along_trails(tracks.values())
    stored = [
        *TagReading.objects.filter(track__in=worn).select_related("track"),
        *clip.readings.filter(track=None),
    ]
    readings = {(r.track and by_key[r.track.trail or r.track.pk], r.number): r for r in stored}
    # A track's verdict always gets a reading, even if no single frame was reported with it.
    verdicts = [(track, track.number) for track in tracks.values() if track.number]
    for track, number in [*views, *verdicts]:
        if (track, number) not in readings:
            t, tag = (
                views[track, number][0] if (track, number) in views else (track.start if track else 0, None)
            )
            box = [round(edge) for edge in tag.box] if tag else None
            readings[track, number] = TagReading(
                clip=clip,
                span=span,
                track=track,
                number=number,
                frames=0,
                t=t,
                seen_at=clip.time_at(t),
                box=box,
            )
    for (track, number), reading in readings.items():
        seen = views.get((track, number), [])
        # The pipeline reports a number on no animal only once it is sure of it.
        stands = track.number == number if track else reading.stands or bool(number and seen)
        if seen or stands != reading.stands:
            guesses = Counter(tag.guess for _, tag in seen if tag.guess).most_common(1)
            reading.guess = guesses[0][0][:MAX_LENGTH] if guesses else reading.guess
            reading.lines = max([reading.lines, *(list(tag.lines) for _, tag in seen)], key=len)
            reading.frames, reading.stands = reading.frames + len(seen), stands
            reading.save()
            lead = (
                0
                if reading.clip_id == clip.pk
                else (clip.recorded_at - reading.clip.recorded_at).total_seconds()
            )
            _keep_best_pictures(reading, [(t + lead, tag) for t, tag in seen])


def _views(
    result: SpanResult, tracks: dict[int, Track], is_photo: bool
) -> dict[tuple[Track | None, str], Views]:
    """Each number's views, by the track that wore it. Unread tags that a person might read have number ""."""
    views: dict[tuple[Track | None, str], Views] = defaultdict(list)
    for frame in result.frames:
        for tag in frame.tags:
            track = None if tag.track is None else tracks.get(tag.track)
            if tag.track is not None and track is None:
                continue
            if tag.number or (_worth_a_look(tag) and (not track.number if track else is_photo)):
                views[track, tag.number or ""].append((frame.t, tag))
    if (None, "") in views:  # these are different tags
        views[None, ""] = [max(views[None, ""], key=lambda view: len(view[1].picture or b""))]
    return dict(views)


def _worth_a_look(tag: TagSeen) -> bool:
    x1, y1, x2, y2 = tag.box
    return tag.picture is not None and max(x2 - x1, y2 - y1) >= SMALLEST_FOR_A_PERSON


def _keep_best_pictures(reading: TagReading, seen: Views) -> None:
    new = [
        TagPicture(reading=reading, t=t, jpeg=tag.picture, detail=len(tag.picture))
        for t, tag in seen
        if tag.picture
    ]
    if not new:
        return
    ranked = sorted([*reading.pictures.defer("jpeg"), *new], key=lambda picture: -picture.detail)
    if outdone := [picture.pk for picture in ranked[PICTURES_KEPT:] if picture.pk]:
        TagPicture.objects.filter(pk__in=outdone).delete()
    TagPicture.objects.bulk_create(picture for picture in ranked[:PICTURES_KEPT] if not picture.pk)
