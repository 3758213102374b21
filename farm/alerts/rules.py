"""The rules about what a clip shows: wrong pen, unknown tag, and a clip that failed.

Each rule looks at the evidence as it now stands, so running it again is harmless, and one rule both opens
an alert and closes it after a correction.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import formats, timezone
from django.utils.text import Truncator

from farm.accounts.models import Farm
from farm.alerts import lifecycle
from farm.alerts.lifecycle import cause_of
from farm.alerts.models import Alert
from farm.footage.models import Clip
from farm.herd.bulk import rows_in
from farm.herd.lookup import pen_at
from farm.herd.models import Animal, Pen
from farm.observations.models import Match, Sighting, TagReading, Track

_SIGHTINGS_CHECKED = 20
OLD = timedelta(hours=24)  # footage older than this wakes nobody


class Subject(NamedTuple):
    """What the rules need to know of a reading or a sighting, kept while it is changed or deleted."""

    clip_id: int
    number: str
    animal_id: int | None
    pen_id: int | None


def subjects_of(rows: Iterable[TagReading] | Iterable[Sighting]) -> set[Subject]:
    listed: list[TagReading | Sighting] = list(rows)
    in_zones = Track.objects.filter(pen__isnull=False).values_list("pk", "pen")
    on_camera = {row.track_id for row in listed if isinstance(row, Sighting) and row.clip.from_camera}
    zones = dict(rows_in(in_zones, "pk", on_camera - {None}))
    return {
        Subject(row.clip_id, "", row.animal_id, zones.get(row.track_id or 0, row.clip.pen_id))
        if isinstance(row, Sighting)
        else Subject(row.clip_id, row.number, None, None)
        for row in listed
    }


def subjects_in(clip: Clip) -> set[Subject]:
    return subjects_of(clip.readings.filter(match=Match.UNKNOWN)) | subjects_of(clip.sightings.all())


def review(subjects: Collection[Subject]) -> None:
    for number in sorted(_unknown_now_or_before({subject.number for subject in subjects} - {""})):
        _review_unknown_tag(number)
    places = defaultdict(list)
    for subject in subjects:
        if subject.animal_id and subject.pen_id:
            places[subject.animal_id, subject.pen_id].append(subject.clip_id)
    for (animal_id, pen_id), clip_ids in places.items():
        _review_wrong_pen(animal_id, pen_id, clip_ids)


@transaction.atomic
def review_moves(animal_ids: Collection[int], **_: Any) -> None:
    """Close wrong-pen alerts once the records have caught up."""
    for alert in Alert.objects.unclosed().filter(kind=Alert.Kind.WRONG_PEN).select_related("animal", "pen"):
        if alert.animal and alert.pen and alert.animal.pk in animal_ids:
            if alert.animal.pen_id == alert.pen.pk:
                lifecycle.resolve(alert.cause, "The animal is now recorded in that pen.")
            else:
                _review_wrong_pen(alert.animal.pk, alert.pen.pk, [])


def review_clip(clip: Clip) -> None:
    cause = cause_of(Alert.Kind.CLIP_FAILED, clip.pk)
    if clip.status != Clip.Status.FAILED:
        lifecycle.resolve(cause, "The clip was tried again.")
        return
    message = f"“{Truncator(clip.name).chars(80)}” could not be analysed. {clip.error}"
    fields: dict[str, Any] = {
        "message": message,
        "clip": clip,
        "pen": clip.pen,
        "t": clip.analysed_to,
        "quiet": _is_old(clip),
    }
    if clip.camera_id:  # or a broken model would raise one a minute
        cause = cause_of(Alert.Kind.CLIP_FAILED, "camera", clip.camera_id)
        lifecycle.begin(cause, Alert.Kind.CLIP_FAILED, camera_id=clip.camera_id, **fields)
    else:
        lifecycle.raise_alert(cause, Alert.Kind.CLIP_FAILED, **fields)


def _is_old(clip: Clip, t: float = 0) -> bool:
    return not clip.time_known or timezone.now() - clip.time_at(t) > OLD


def forget_clip(clip: Clip) -> None:
    lifecycle.resolve(cause_of(Alert.Kind.CLIP_FAILED, clip.pk), "The clip was deleted.")


def _unknown_now_or_before(numbers: set[str]) -> set[str]:
    now = TagReading.objects.filter(match=Match.UNKNOWN).values_list("number", flat=True).distinct()
    before = Alert.objects.unclosed().filter(kind=Alert.Kind.UNKNOWN_TAG).values_list("number", flat=True)
    return {*rows_in(now, "number", numbers), *rows_in(before, "number", numbers)}


def _evidence[Evidence: (TagReading, Sighting)](cause: str, rows: QuerySet[Evidence]) -> QuerySet[Evidence]:
    """Latest first. Closing an alert deals with the clips uploaded by then; only a later one reopens it."""
    if closed_at := lifecycle.last_closed_by_a_person(cause):
        # A camera brings a later clip every minute.
        respite = Q(clip__from_camera=False) | Q(clip__uploaded_at__gt=closed_at + lifecycle.LINGERS)
        rows = rows.filter(respite, clip__uploaded_at__gt=closed_at)
    return rows.select_related("clip__pen", "track__pen", "span", "animal").order_by("-seen_at")


def _review_unknown_tag(number: str) -> None:
    cause = cause_of(Alert.Kind.UNKNOWN_TAG, number)
    readings = TagReading.objects.filter(number=number)
    reading = _evidence(cause, readings.filter(match=Match.UNKNOWN)).first()
    if reading is None:
        matches = set(readings.values_list("match", flat=True).distinct())
        why = "The reading was withdrawn or deleted."
        if matches & {Match.LINKED, Match.AMBIGUOUS, Match.CONFLICT}:
            why = "The number is now in the herd."
        elif Match.REVIEWED in matches:
            why = "The reading was corrected or rejected."
        lifecycle.resolve(cause, why)
        return
    where = f" in {pen}" if (pen := _pen_of(reading)) else ""
    message = f"Tag {number} was read{where} {_when(reading)}, but no animal had that number that day."
    _raise_from(reading, cause, Alert.Kind.UNKNOWN_TAG, message)


def _review_wrong_pen(animal_id: int, pen_id: int, clip_ids: list[int]) -> None:
    cause = cause_of(Alert.Kind.WRONG_PEN, animal_id, pen_id)
    in_the_pen = Q(track__pen=pen_id) | Q(track__pen=None, clip__pen=pen_id)
    sightings = _evidence(cause, Sighting.objects.filter(in_the_pen, animal=animal_id))
    candidates = list(sightings.filter(clip__in=clip_ids)[:_SIGHTINGS_CHECKED])
    if alert := Alert.objects.unclosed().filter(cause=cause).first():
        candidates += sightings.filter(clip=alert.clip_id)[:_SIGHTINGS_CHECKED]
        candidates += sightings[:_SIGHTINGS_CHECKED]
    animal = Animal.with_deleted.get(pk=animal_id)
    for sighting in sorted(set(candidates), key=lambda sighting: sighting.seen_at, reverse=True):
        recorded = pen_at(animal, sighting.seen_at)
        if recorded and recorded.pk != pen_id:
            seen = f"was seen in {_pen_of(sighting)} {_when(sighting)}"
            message = f"Check {animal}: it {seen}, but the records had it in {recorded}."
            _raise_from(sighting, cause, Alert.Kind.WRONG_PEN, message)
            return
    if alert:
        lifecycle.resolve(cause, "The footage no longer disagrees with the records.")


def _pen_of(seen: TagReading | Sighting) -> Pen | None:
    return (seen.track.pen if seen.track else None) or seen.clip.pen


def _when(seen: TagReading | Sighting) -> str:
    def local(moment: datetime) -> str:
        return formats.date_format(moment.astimezone(Farm.current().zone), r"j M Y \a\t H:i")

    if seen.clip.time_known:
        return f"on {local(seen.seen_at)}"
    return f"(recording time unknown; uploaded on {local(seen.clip.uploaded_at)})"


def _raise_from(seen: TagReading | Sighting, cause: str, kind: str, message: str) -> None:
    lifecycle.raise_alert(
        cause,
        kind=kind,
        message=message,
        animal=seen.animal,
        pen=_pen_of(seen),
        quiet=_is_old(seen.clip, seen.t),
        number=seen.number,
        clip=seen.clip,
        t=seen.t,
        model_versions=seen.span.model_versions,
    )
