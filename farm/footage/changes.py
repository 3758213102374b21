"""What people do to a clip after it is stored. Pages and the API both come through here."""

import shutil
from collections.abc import Iterable
from datetime import UTC, datetime

from django.core.exceptions import ValidationError
from django.db import transaction

from farm.accounts.models import User
from farm.accounts.roles import Ability, allows, require
from farm.alerts import rules
from farm.footage import jobs, recording_time
from farm.footage.cameras.models import HeadCount
from farm.footage.models import Clip, Job
from farm.herd.models import Pen
from farm.observations import storing
from farm.observations.eid import placing
from farm.observations.history import rollups
from farm.observations.identity import linking, rejoining, trails
from farm.observations.models import Reader, Track
from farm.operations import bucket


@transaction.atomic
def correct(
    user: User,
    clip: Clip,
    pen: Pen | None,
    recorded_at: datetime | None,
    readers: Iterable[Reader] | None = None,
) -> None:
    """Set the pen, and the time and the EID readers in view if given. Sightings, links and alerts follow."""
    require(user, Ability.REVIEW)
    clip.refresh_from_db(from_queryset=Clip.objects.select_for_update())
    before = rules.subjects_in(clip)
    if recorded_at:
        recording_time.check(recorded_at)
        storing.shift_times(clip, recorded_at.astimezone(UTC) - clip.recorded_at)
        clip.recorded_at, clip.recorded_at_source = recorded_at, Clip.TimeSource.PERSON
    if pen != clip.pen:
        counts = HeadCount.objects.filter(span__clip=clip, pen=clip.pen_id)
        counts.update(pen=pen) if pen else counts.delete()
    clip.pen = pen
    clip.save(update_fields=["pen", "recorded_at", "recorded_at_source"])
    rollups.follow(clip.pk)
    if readers is not None:
        clip.readers.set(readers)
    placing.place(clip)
    linking.link(clip)
    rules.review(before | rules.subjects_in(clip))


@transaction.atomic
def retry(user: User, clip: Clip) -> None:
    require(user, Ability.UPLOAD)
    if not clip.jobs.exclude(error="").exists():
        raise ValidationError("Nothing has failed on this clip, so there is nothing to try again.")
    if clip.jobs.filter(kind=Job.Kind.LIVE).exclude(error="").exists():
        reanalyse(user, clip)  # its camera has moved on
        return
    Clip.objects.filter(pk=clip.pk, status=Clip.Status.FAILED).update(status=Clip.Status.QUEUED, error="")
    clip.refresh_from_db()
    jobs.revive(clip)
    rules.review_clip(clip)


@transaction.atomic
def reanalyse(user: User, clip: Clip) -> None:
    """Start again with today's models. What people decided and corrected is applied to the new results."""
    require(user, Ability.REVIEW)
    clip.refresh_from_db(from_queryset=Clip.objects.select_for_update())
    _refuse_while_recording(clip)
    if clip.expired_at:
        raise ValidationError("This clip's video has expired, so it cannot be analysed again.")
    if not bucket.exists(clip.original):
        raise ValidationError("This clip's file is not in the data folder, so it cannot be analysed again.")
    subjects = rules.subjects_in(clip)
    clip.jobs.filter(kind__in=[Job.Kind.SPAN, Job.Kind.LIVE]).delete()
    clip.awaits_turn, clip.skipped = False, 0
    rejoining.remember(clip)
    heirs = trails.bequeath(clip)
    clip.spans.all().delete()
    _relink(heirs)
    clip.status, clip.error, clip.cut_off, clip.analysed_to, clip.reached = (
        Clip.Status.QUEUED,
        "",
        False,
        0,
        0,
    )
    clip.save()
    rollups.follow(clip.pk)
    rules.review(subjects)
    rules.review_clip(clip)
    jobs.enqueue(clip, Job.Kind.SPAN)


def _relink(tracks: list[Track]) -> None:
    for track in tracks:
        linking.link(track.clip, [track.pk])


def _refuse_while_recording(clip: Clip) -> None:
    if clip.recording:
        raise ValidationError("This clip is still being recorded. Try again in a minute.")


def may_delete(user: User, clip: Clip) -> bool:
    return allows(user, Ability.UPLOAD if clip.uploaded_by_id == user.pk else Ability.MANAGE)


@transaction.atomic
def delete(user: User, clip: Clip) -> None:
    """Remove the clip with its results and files. Staff may delete their own uploads."""
    if not may_delete(user, clip):
        require(user, Ability.MANAGE)
    _refuse_while_recording(clip)
    remove(clip)


@transaction.atomic
def remove(clip: Clip) -> None:
    subjects, folder = rules.subjects_in(clip), clip.folder
    rules.forget_clip(clip)
    clip_id, heirs = clip.pk, trails.bequeath(clip)
    clip.delete()
    _relink(heirs)
    rollups.follow(clip_id)
    rules.review(subjects)
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))


def ask_for_copy(clip: Clip) -> None:
    """Have the worker make a copy that browsers can play, unless there is one."""
    wanted = not (clip.browser_playable or clip.recording or bucket.exists(clip.playable))
    if wanted and bucket.exists(clip.original):
        jobs.enqueue(clip, Job.Kind.COPY, urgent=clip.is_photo)
