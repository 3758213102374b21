"""Name a clip's tracks from the evidence as it now stands. Running it again changes nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from django.db import transaction
from django.db.models import BigIntegerField, Q, QuerySet
from django.db.models.functions import Coalesce

from farm.alerts import rules
from farm.footage.models import Clip
from farm.herd.bulk import rows_in
from farm.observations.history import rollups
from farm.observations.identity import anchors, trails
from farm.observations.identity.cases import Case, Claim, strongest
from farm.observations.identity.matching import Register, spelling, tails
from farm.observations.models import Decision, Match, Placing, Sighting, Source, TagReading, Track


def link(clip: Clip, track_ids: Collection[int] | None = None) -> None:
    """Settle these tracks (or all) and the tags on none. Their trails, histories and alerts follow."""
    subjects: set[rules.Subject] = set()
    waiting, done = _settle(clip, track_ids, subjects), set[int]()
    while waiting := [track for track in waiting if track.pk not in done]:
        together = [track.pk for track in waiting if track.clip_id == waiting[0].clip_id]
        done.update(together)
        waiting += _settle(waiting[0].clip, together, subjects)
    rules.review(subjects)


def _settle(clip: Clip, track_ids: Collection[int] | None, subjects: set[rules.Subject]) -> list[Track]:
    """Returns the other tracks that this leaves out of date."""
    scope = Q() if track_ids is None else Q(track__in=track_ids) | Q(track=None)
    tracks = list(clip.tracks.all() if track_ids is None else clip.tracks.filter(pk__in=track_ids))
    cases = _gather(clip, tracks, scope)
    register = Register(
        [(reading.number, reading.seen_at) for case in cases for reading in case.readings]
        + [(placing.read.eid, placing.clip.time_at(placing.t)) for case in cases for placing in case.placings]
    )
    claims = [case.claim(register) for case in cases]
    before = {track.pk: _identity(track) for track in tracks}
    contested = {track.claimed_id for track in tracks}
    for case, claim in zip(cases, claims, strict=True):
        if case.track:
            case.track.claimed_id, case.track.named_by = claim[:2] if claim else (None, None)
    contested = (contested | {track.claimed_id for track in tracks}) - {None}
    others = [] if track_ids is None else clip.tracks.filter(claimed__in=contested, trail=None)
    others = [*(other for other in others if other.pk not in before), *trails.rivals(clip, tracks, contested)]
    losers = _losers(trails.whole(clip, [track for track in (*tracks, *others) if track.claimed_id]))

    granted = [None if case.track in losers else claim for case, claim in zip(cases, claims, strict=True)]
    subjects |= _write_sightings(clip, scope, zip(cases, granted, strict=True))
    for case, claim in zip(cases, granted, strict=True):
        animal_id = claim.animal_id if claim else None
        subjects |= rules.subjects_of(_write_readings(case, animal_id, register))
        if case.track:
            case.track.animal_id, case.track.named_by = claim[:2] if claim else (None, None)
    _write_tracks(tracks, before)
    drawn_in = [other for other in others if (other in losers) != (other.animal_id is None)]
    return drawn_in + trails.hand_on_claims(tracks)


def relink_numbers(numbers: Iterable[str], **_: Any) -> None:
    """Follow a change in who wears these numbers."""
    if not Clip.objects.exists():
        return
    numbers = set(numbers)
    wholes = set(map(spelling, numbers))
    spellings = wholes.union(*map(tails, wholes))
    # Far fewer numbers have been read than a large import has tails.
    read = spellings.intersection(TagReading.objects.values_list("number", flat=True).distinct())
    decided = Decision.objects.filter(clip__isnull=False).values_list("clip", "track")
    found = [
        *rows_in(TagReading.objects.values_list("clip", "track"), "number", read),
        *rows_in(Placing.objects.values_list("clip", "track"), "read__eid", wholes),
        *rows_in(decided, "animal__identifiers__number", numbers),
    ]
    clips = defaultdict(set)
    for clip_id, track_id in found:
        clips[clip_id].add(track_id)
    for clip_id, track_ids in clips.items():
        with transaction.atomic():
            if clip := Clip.objects.select_for_update().filter(pk=clip_id).first():
                link(clip, few(track_ids))


def few(track_ids: Collection[int | None]) -> list[int] | None:
    """What to pass to `link`: past some hundreds, doing the whole clip is as quick."""
    return [pk for pk in track_ids if pk] if len(track_ids) < 500 else None


def overlapping(tracks: Iterable[Track]) -> set[Track]:
    """The tracks that share a moment with another."""
    found: set[Track] = set()
    longest = None
    for track in sorted(tracks, key=lambda track: (track.start, -track.end)):
        # In a photo every track starts and ends at zero.
        if longest and (track.start < longest.end or track.start == longest.start):
            found |= {track, longest}
        if longest is None or track.end > longest.end:
            longest = track
    return found


def _losers(tracks: list[Track]) -> set[Track]:
    """Of two tracks that claim one animal at once, one is wrong. Only a person's word says which."""
    claimants = defaultdict(list)
    for track in tracks:
        if track.claimed_id:
            claimants[track.claimed_id].append(track)
    losers: set[Track] = set()
    for rivals in claimants.values():
        vouched = {track for track in rivals if track.named_by == Source.PERSON}
        losers |= (overlapping(rivals) - vouched) | overlapping(vouched)
    return losers


def _gather(clip: Clip, tracks: list[Track], scope: Q) -> list[Case]:
    cases = {track.trail or track.pk: Case(clip, track) for track in tracks}
    elsewhere = Track.objects.filter(trail__in={track.trail for track in tracks} - {None}).exclude(clip=clip)
    trailed = any(track.trail for track in tracks)

    def about(rows: QuerySet[Any]) -> Iterator[tuple[Case | None, Any]]:
        rows = rows.annotate(key=Coalesce("track__trail", "track", output_field=BigIntegerField()))
        found = [*rows.filter(scope, clip=clip), *(rows.filter(track__in=elsewhere) if trailed else ())]
        return ((cases.get(row.key), row) for row in sorted(found, key=lambda row: row.pk))

    loose = []
    for case, reading in about(TagReading.objects.all()):
        if case:
            case.readings.append(reading)
        else:
            loose.append(Case(clip, None, [reading]))
    placings = about(Placing.objects.filter(track__isnull=False).select_related("read", "clip"))
    for case, placing in sorted(placings, key=lambda each: each[1].read.at):
        if case:
            case.placings.append(placing)
    for case, decision in about(
        Decision.objects.filter(undone_at=None).select_related("animal").defer("picture")
    ):
        for each in [case] if case else [tag for tag in loose if anchors.is_about(decision, tag.readings[0])]:
            each.decisions.append(decision)
    return [*cases.values(), *loose]


def _identity(track: Track) -> tuple[int | None, int | None, str | None]:
    return track.animal_id, track.claimed_id, track.named_by


def _write_tracks(tracks: list[Track], before: dict[int, tuple[Any, ...]]) -> None:
    for track in tracks:
        if _identity(track) != before[track.pk]:
            track.save(update_fields=["animal", "claimed", "named_by"])
    rollups.follow_tracks([track for track in tracks if track.animal_id != before[track.pk][0]])


def _write_readings(case: Case, animal_id: int | None, register: Register) -> list[TagReading]:
    changed, speaker = [], strongest(case.readings)
    for reading in case.readings:
        match = case.match(reading, animal_id, register)
        waiting = reading is speaker and animal_id is None and match != Match.REVIEWED
        now = match, animal_id if match == Match.LINKED else None, waiting
        if now != (reading.match, reading.animal_id, reading.waiting):
            reading.match, reading.animal_id, reading.waiting = now
            reading.save(update_fields=["match", "animal", "waiting"])
            changed.append(reading)
    return changed


def _write_sightings(clip: Clip, scope: Q, claims: Iterable[tuple[Case, Claim | None]]) -> set[rules.Subject]:
    due = {(case.track.pk if case.track else None, claim): case for case, claim in claims if claim}
    stale = [
        stored
        for stored in clip.sightings.filter(scope)
        if not due.pop(
            (stored.track_id, Claim(stored.animal_id, stored.named_by, stored.number, stored.t)), None
        )
    ]
    subjects = rules.subjects_of(stale)
    for stored in stale:
        stored.delete()
    new = [
        Sighting(
            clip=clip,
            span_id=(case.track or case.readings[0]).span_id,
            track=case.track,
            seen_at=clip.time_at(claim.t),
            **claim._asdict(),
        )
        for (_, claim), case in due.items()
    ]
    return subjects | rules.subjects_of(Sighting.objects.bulk_create(new))
