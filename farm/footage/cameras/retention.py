"""Removes old video. It goes by clips' records alone, and never looks for files that no record names.

A clip is marked as expired before its folder is removed. What was seen in it stays.
"""

import shutil
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.utils import timezone

from farm.alerts.models import Alert
from farm.footage import space
from farm.footage.cameras.models import Retention
from farm.footage.models import Clip, Job
from farm.observations.models import TagPicture, TagReading

ROOM_USED = 0.8  # of the room above the floor, when no size is set
_ALWAYS_KEPT = timedelta(hours=6)  # unless a size is set, since a disk can fill up with other things
_AROUND_AN_ALERT = timedelta(minutes=2)
# A poor network raises many of these, and their video shows nothing.
_ABOUT_EQUIPMENT = ("camera_offline", "camera_blind", "clip_failed")
_MUCH_OF_THE_DISK = 0.25
_BATCH = 200


def enforce() -> None:
    policy, now = Retention.current(), timezone.now()
    _finish_removing()
    evidence, open_evidence = _evidence(Alert.objects.all()), _evidence(Alert.objects.filter(closed_at=None))
    for clips in _batches(_by_age(policy.days, now), sparing=evidence):
        _expire(clips)
    for clips in _batches(_by_age(max(policy.days, policy.evidence_days), now), sparing=open_evidence):
        _expire(clips)
    if policy.upload_days:
        uploads = _idle().filter(from_camera=False, size__gt=0)
        old = uploads.filter(uploaded_at__lt=now - timedelta(days=policy.upload_days))
        for clips in _batches(old, sparing=open_evidence):
            kept_since = now - timedelta(days=policy.evidence_days)
            _expire([clip for clip in clips if clip.pk not in evidence or clip.uploaded_at < kept_since])
    _trim_to_size(policy, now, evidence, open_evidence)


def stored_bytes(clips: QuerySet[Clip] | None = None) -> int:
    return (_stored() if clips is None else clips).aggregate(bytes=Sum("size"))["bytes"] or 0


def _stored() -> QuerySet[Clip]:
    return Clip.objects.filter(from_camera=True, expired_at=None)


def _idle() -> QuerySet[Clip]:
    at_work = Exists(Job.objects.filter(clip=OuterRef("pk"), error=""))
    return Clip.objects.filter(~at_work, expired_at=None, recording=False, awaits_turn=False)


def _by_age(days: int, now: datetime) -> QuerySet[Clip]:
    # A recorder with a wrong clock must not have its files removed as they arrive.
    since = now - timedelta(days=days)
    return _idle().filter(from_camera=True, recorded_at__lt=since, uploaded_at__lt=since)


def _evidence(alerts: QuerySet[Alert]) -> set[int]:
    """The clips that these alerts show, with the minutes around them."""
    shown = Clip.objects.filter(
        pk__in=alerts.exclude(kind__in=_ABOUT_EQUIPMENT).values("clip"), expired_at=None
    )
    found = set()
    for pk, camera_id, at in shown.values_list("pk", "camera", "recorded_at"):
        found.add(pk)
        if camera_id:
            around = at - _AROUND_AN_ALERT, at + _AROUND_AN_ALERT
            found.update(
                Clip.objects.filter(camera=camera_id, recorded_at__range=around).values_list("pk", flat=True)
            )
    return found


def _batches(clips: QuerySet[Clip], sparing: set[int]) -> Iterator[list[Clip]]:
    """Oldest first, and a few at a time so that records can be saved in between."""
    ids = [pk for pk in clips.order_by("recorded_at").values_list("pk", flat=True) if pk not in sparing]
    for start in range(0, len(ids), _BATCH):
        yield list(clips.filter(pk__in=ids[start : start + _BATCH]).order_by("recorded_at"))


def _trim_to_size(policy: Retention, now: datetime, evidence: set[int], open_evidence: set[int]) -> None:
    clips = _idle().filter(from_camera=True)
    if policy.most_gb:
        excess = stored_bytes() - policy.most_gb * space.GB
        rounds = [evidence, open_evidence, set()]
    else:
        on_disk = stored_bytes(_stored().filter(bucket_files=None))
        excess = on_disk - ROOM_USED * (on_disk + space.free_bytes() - space.floor_bytes())
        clips = clips.filter(bucket_files=None, recorded_at__lt=now - _ALWAYS_KEPT)
        # Closed alerts' video goes too, rather than that it should stop the recording.
        crowded = on_disk > _MUCH_OF_THE_DISK * space.total_bytes()
        rounds = [evidence, open_evidence] if crowded else [evidence]
    for spared in rounds:
        for batch in _batches(clips, spared) if excess > 0 else ():
            due = []
            for clip in batch:
                if excess > 0:
                    due.append(clip)
                    excess -= clip.size
            _expire(due)
            if excess <= 0:
                return


def _expire(clips: list[Clip]) -> None:
    with transaction.atomic():
        due = list(_idle().filter(pk__in=[clip.pk for clip in clips]).select_for_update())
        for clip in due:
            # The same file may be uploaded again.
            clip.expired_at, clip.sha256 = timezone.now(), clip.sha256 if clip.from_camera else clip.key.hex
            clip.save(update_fields=["expired_at", "sha256"])
            clip.bucket_files.update(clip=None)
        Job.objects.filter(clip__in=due).delete()
        # Nobody can judge a doubtful tag without its video, and a camera sees thousands.
        doubtful = TagReading.objects.filter(clip__in=due, stands=False)
        TagPicture.objects.filter(reading__in=doubtful).delete()
        doubtful.update(waiting=False)
    for clip in due:
        shutil.rmtree(clip.folder, ignore_errors=True)


def _finish_removing() -> None:
    """The server may have stopped between marking a batch and removing it."""
    for clip in Clip.objects.exclude(expired_at=None).order_by("-expired_at").only("key")[:_BATCH]:
        shutil.rmtree(clip.folder, ignore_errors=True)
