"""A clip is one stored video or photo. Jobs are the work left to do on it; spans are the work done."""

import uuid
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from vision.results import head_count


class Clip(models.Model):
    class Kind(models.TextChoices):
        VIDEO = "video"
        PHOTO = "photo"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    class TimeSource(models.TextChoices):
        PERSON = "person", "Given by a person"
        FILE = "file", "Read from the file"
        UPLOAD = "upload", "Unknown; the upload time stands in"
        CAMERA = "camera", "When it arrived from the camera"

    name = models.CharField(max_length=255)
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    sha256 = models.CharField(max_length=64, unique=True)
    size = models.PositiveBigIntegerField(default=0, help_text="Bytes.")
    kind = models.CharField(max_length=5, choices=Kind, default=Kind.VIDEO)
    mime_type = models.CharField(max_length=100, blank=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    duration = models.FloatField(null=True, help_text="Seconds: the file's claim until analysis measures it.")
    times_estimated = models.BooleanField(default=False, help_text="The file has no timestamps.")
    browser_playable = models.BooleanField(default=False)

    pen = models.ForeignKey("herd.Pen", models.SET_NULL, null=True, blank=True, related_name="clips")
    recorded_at = models.DateTimeField(db_index=True)
    recorded_at_source = models.CharField(max_length=6, choices=TimeSource, default=TimeSource.PERSON)
    uploaded_at = models.DateTimeField(default=timezone.now)
    uploaded_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    camera = models.ForeignKey(
        "cameras.Camera", models.SET_NULL, null=True, blank=True, related_name="clips", db_index=False
    )
    from_camera = models.BooleanField(default=False, help_text="It is no upload, even if its camera is gone.")
    recording = models.BooleanField(default=False, help_text="Its file is still growing.")
    awaits_turn = models.BooleanField(default=False, help_text="It is in its camera's backlog.")
    skipped = models.FloatField(default=0, help_text="Seconds that analysis left out, to catch up.")
    substream = models.JSONField(null=True, help_text="The seconds of it that the substream's file covers.")
    expired_at = models.DateTimeField(null=True, help_text="When retention removed its video.")

    status = models.CharField(max_length=7, choices=Status, default=Status.QUEUED)
    error = models.TextField(blank=True, help_text="Why analysis failed, in one line.")
    analysed_to = models.FloatField(default=0, help_text="Seconds whose results are stored.")
    reached = models.FloatField(default=0, help_text="Seconds that the worker has got to, stored or not.")
    cut_off = models.BooleanField(default=False, help_text="Nothing after analysed_to could be read.")

    class Meta:
        indexes = [
            models.Index(fields=["pen", "-recorded_at"]),
            models.Index(fields=["camera", "recorded_at"]),
            models.Index(fields=["camera"], condition=models.Q(awaits_turn=True), name="clip_backlog"),
            models.Index(fields=["expired_at"], condition=~models.Q(expired_at=None), name="clip_expired"),
            models.Index(fields=["id"], condition=models.Q(from_camera=False), name="clip_uploaded"),
            models.Index(
                fields=["pen", "from_camera"],
                condition=models.Q(from_camera=False),
                name="clip_uploaded_in_pen",
            ),
            models.Index(fields=["camera"], name="clip_of_camera"),
            models.Index(fields=["status"], condition=~models.Q(status="done"), name="clip_not_done"),
            models.Index(
                fields=["recorded_at", "size"],
                condition=models.Q(from_camera=True, expired_at=None),
                name="clip_retained",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return self.moment_url(self.pk, 0)

    @staticmethod
    def moment_url(pk: int, t: float) -> str:
        return reverse("footage:clip", args=[pk]) + (f"?t={t:.2f}" if t else "")

    @property
    def is_photo(self) -> bool:
        return self.kind == self.Kind.PHOTO

    @property
    def time_known(self) -> bool:
        return self.recorded_at_source != self.TimeSource.UPLOAD

    @property
    def progress(self) -> float | None:
        """The share analysed, or None while the length is unknown."""
        if self.status == self.Status.DONE:
            return 1.0
        return min(self.reached / self.duration, 0.99) if self.duration else None

    def time_at(self, seconds: float) -> datetime:
        # In UTC, because adding to a local time goes wrong across a clock change.
        return self.recorded_at.astimezone(UTC) + timedelta(seconds=seconds)

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT, "clips", self.key.hex[:2], self.key.hex)

    @property
    def original(self) -> Path:
        return self.folder / "original"

    @property
    def substream_file(self) -> Path:
        return self.folder / "substream"

    @property
    def trails_file(self) -> Path:
        return self.folder / "trails.json"

    @property
    def playable(self) -> Path:
        """What a browser is sent: the original if it can play that, else the worker's copy."""
        if self.browser_playable:
            return self.original
        return self.folder / ("playable.jpg" if self.is_photo else "playable.mp4")

    @property
    def thumbnail(self) -> Path:
        return self.folder / "thumbnail.jpg"


class Span(models.Model):
    """A minute or less of a clip whose results are stored."""

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="spans", db_index=False)
    index = models.PositiveIntegerField()
    start = models.FloatField()
    end = models.FloatField()
    head_count = models.PositiveIntegerField(default=0, help_text="Animals in view in a typical frame.")
    model_versions = models.JSONField(default=dict)
    blind = models.JSONField(default=list, help_text="[start, end, why] for what its camera could not see.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["clip", "index"], name="one_span_per_index")]

    def __str__(self) -> str:
        return f"Span {self.index} of clip {self.clip_id}"

    @property
    def boxes_file(self) -> Path:
        return self.clip.folder / f"boxes-{self.index:05}.json.gz"

    def add_blind(self, stretches: Iterable[Sequence[Any]]) -> None:
        joined: list[list[Any]] = []
        inside = [[max(start, self.start), min(end, self.end), why] for start, end, why in stretches]
        for start, end, why in sorted([*self.blind, *inside]):
            if joined and start <= joined[-1][1] and why == joined[-1][2]:
                joined[-1][1] = max(end, joined[-1][1])
            elif start < end:
                joined.append([start, end, why])
        self.blind = joined

    def while_seeing(self, frames: list[Any]) -> list[Any]:
        """Those rows of its boxes file in which the camera was not blind."""
        return [frame for frame in frames if not any(start <= frame[0] < end for start, end, _ in self.blind)]

    def count_heads(self, frames: list[Any]) -> None:
        self.head_count = head_count(len(animals) for _, animals, _ in self.while_seeing(frames))


class Job(models.Model):
    """Work that waits for a worker. The transaction that stores its result deletes it."""

    class Kind(models.TextChoices):
        SPAN = "span", "Analyse the next span"
        LIVE = "live", "Take a camera's turn"
        COPY = "copy", "Make a copy that browsers can play"
        DEPTH = "depth", "Draw a frame's depth"

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="jobs", db_index=False)
    kind = models.CharField(max_length=5, choices=Kind)
    state = models.JSONField(null=True, help_text="What the span before left, or which frame to draw.")
    urgent = models.BooleanField(default=False, help_text="It is quick, and someone is waiting for it.")
    nudged_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True, help_text="Set while a worker holds the job.")
    server_run = models.CharField(max_length=64, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True, help_text="Set once the job is given up.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["clip", "kind"], name="one_job_of_a_kind_per_clip")]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} for clip {self.clip_id}"
