"""Cameras, the zones drawn on their pictures, and what is counted in them."""

import uuid
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

OFFLINE_AFTER = timedelta(seconds=30)


class Blindness(models.TextChoices):
    BLACK = "black", "The picture is black"
    COVERED = "covered", "The lens is covered"
    FROZEN = "frozen", "The picture is frozen"


class Camera(models.Model):
    """A stream at `url`, or the files that a recorder drops in `folder`.

    People, the recorder and the worker each write their own fields, so save a whole row only under its lock.
    """

    class Health(models.TextChoices):
        OFF = "off", "Switched off"
        CONNECTING = "connecting", "Connecting"
        OFFLINE = "offline", "Offline"
        PAUSED = "paused", "Paused"
        BLIND = "blind", "Blind"
        LIVE = "live", "Live"

    name = models.CharField(max_length=100, unique=True)
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    url = models.CharField(max_length=1000, blank=True, help_text="Without the user name and password.")
    substream_url = models.CharField(max_length=1000, blank=True, help_text="A smaller picture to analyse.")
    username = models.CharField(max_length=100, blank=True)
    sealed_password = models.TextField(blank=True, editable=False)
    folder = models.CharField(max_length=1000, blank=True, help_text="A folder to watch, in place of a URL.")
    pen = models.ForeignKey("herd.Pen", models.SET_NULL, null=True, blank=True, related_name="cameras")
    readers = models.ManyToManyField("observations.Reader", blank=True, related_name="cameras")
    enabled = models.BooleanField(default=True)
    enabled_at = models.DateTimeField(default=timezone.now)

    last_packet_at = models.DateTimeField(null=True, help_text="When video last arrived.")
    fault = models.CharField(max_length=200, blank=True, help_text="What the recorder last ran into.")
    paused = models.BooleanField(default=False, help_text="Video is not kept, for want of disk space.")

    blind_since = models.DateTimeField(null=True)
    blindness = models.CharField(max_length=7, choices=Blindness, blank=True)
    analysed_at = models.DateTimeField(null=True, help_text="When the latest analysed picture was taken.")
    frame_rate = models.FloatField(null=True, help_text="Pictures analysed a second, lately.")
    skipped_at = models.DateTimeField(null=True, help_text="When analysis last left video out, to catch up.")
    head_count = models.PositiveIntegerField(null=True, help_text="Animals in view lately; null if blind.")
    view = models.JSONField(default=dict, help_text="The latest picture's size and boxes.")

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("cameras:camera", args=[self.pk])

    @property
    def silent_since(self) -> datetime:
        return max(self.last_packet_at or self.enabled_at, self.enabled_at)

    @property
    def is_offline(self) -> bool:
        return self.enabled and timezone.now() - self.silent_since > OFFLINE_AFTER

    @property
    def health(self) -> Health:
        if not self.enabled:
            return self.Health.OFF
        if self.is_offline:
            return self.Health.OFFLINE
        if self.silent_since != self.last_packet_at:
            return self.Health.CONNECTING
        if self.paused:
            return self.Health.PAUSED
        return self.Health.BLIND if self.blind_since else self.Health.LIVE

    @property
    def picture(self) -> Path:
        return Path(settings.MEDIA_ROOT, "cameras", f"{self.key.hex}.jpg")


class Tracking(models.Model):
    """Where a camera's analysis has got to, and what its next turn starts from."""

    camera = models.OneToOneField(Camera, models.CASCADE, primary_key=True, related_name="+")
    clip = models.ForeignKey("footage.Clip", models.SET_NULL, null=True, related_name="+")
    state = models.JSONField(null=True)
    frame_cost = models.FloatField(default=0.1, help_text="Seconds of work for each picture, lately.")

    def __str__(self) -> str:
        return f"Tracking for camera {self.camera_id}"


class TakenFile(models.Model):
    """A file of a watched folder that has been dealt with, so that it is taken in once."""

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="taken_files")
    path = models.TextField(help_text="Within the folder, percent-encoded.")
    size = models.PositiveBigIntegerField()
    modified = models.BigIntegerField(help_text="Nanoseconds since 1970.")
    clip = models.ForeignKey("footage.Clip", models.SET_NULL, null=True, related_name="+")
    refusal = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.path


class Zone(models.Model):
    class Kind(models.TextChoices):
        PEN = "pen"
        FEEDER = "feeder"
        WATER = "water"
        GATE = "gate"
        IGNORE = "ignore"

    camera = models.ForeignKey(Camera, models.CASCADE, related_name="zones")
    name = models.CharField(max_length=100)
    kind = models.CharField(max_length=6, choices=Kind)
    points = models.JSONField(help_text="[x, y] corners, from 0 to 1 across and down. A gate has two.")
    pen = models.ForeignKey("herd.Pen", models.SET_NULL, null=True, blank=True, related_name="zones")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Visit(models.Model):
    """A stay at a feeder or water, as far as one span saw it, or a crossing of a gate."""

    class Direction(models.TextChoices):
        IN = "in"
        OUT = "out"

    zone = models.ForeignKey(Zone, models.CASCADE, related_name="visits", db_index=False)
    span = models.ForeignKey("footage.Span", models.CASCADE, related_name="visits")
    track = models.ForeignKey("observations.Track", models.CASCADE, related_name="visits")
    started_at = models.DateTimeField()
    seconds = models.FloatField(default=0)
    begins = models.BooleanField(default=True, help_text="False for the rest of a visit already counted.")
    direction = models.CharField(max_length=3, choices=Direction, null=True, help_text="Across a gate.")

    class Meta:
        indexes = [models.Index(fields=["zone", "started_at"])]

    def __str__(self) -> str:
        return f"Track {self.track_id} at zone {self.zone_id}"

    def get_absolute_url(self) -> str:
        clip = self.track.clip
        return clip.moment_url(clip.pk, max((self.started_at - clip.recorded_at).total_seconds(), 0))


class Coverage(models.Model):
    """How much of a span the camera could see, and where the animals stayed."""

    span = models.OneToOneField("footage.Span", models.CASCADE, primary_key=True, related_name="coverage")
    camera = models.ForeignKey(Camera, models.CASCADE, related_name="+", db_index=False)
    at = models.DateTimeField()
    observed = models.FloatField(help_text="Seconds.")
    heat = models.BinaryField(help_text="Animal-seconds by cell; see heat.py.")

    class Meta:
        indexes = [models.Index(fields=["camera", "at"])]

    def __str__(self) -> str:
        return f"Coverage of span {self.span_id}"


class HeadCount(models.Model):
    """The animals that a camera saw in a pen during a span. A blind camera counts nothing."""

    span = models.ForeignKey("footage.Span", models.CASCADE, related_name="+")
    # It outlives its camera, since alerts compare only days that the same cameras watched.
    camera = models.ForeignKey(Camera, models.DO_NOTHING, db_constraint=False, related_name="head_counts")
    pen = models.ForeignKey("herd.Pen", models.CASCADE, related_name="head_counts", db_index=False)
    at = models.DateTimeField()
    observed = models.FloatField(help_text="Seconds.")
    heads = models.PositiveIntegerField()

    class Meta:
        indexes = [models.Index(fields=["pen", "at"])]

    def __str__(self) -> str:
        return f"{self.heads} in pen {self.pen_id}"


def _days(label: str, default: int | None, help_text: str) -> models.PositiveSmallIntegerField[int, int]:
    optional = default is None
    return models.PositiveSmallIntegerField(
        label,
        default=default,
        null=optional,
        blank=optional,
        validators=[MinValueValidator(1)],
        help_text=help_text,
    )


class Retention(models.Model):
    """How long video is kept. There is one row, once a manager has changed something."""

    days = _days("days to keep camera video", 14, "What was seen in it is kept for good.")
    evidence_days = _days("days to keep an alert's video", 90, "It stays while the alert is open, too.")
    upload_days = _days("days to keep uploads", None, "Left empty, uploads are never removed.")
    most_gb = models.FloatField(
        "most camera video, in GB",
        null=True,
        blank=True,
        validators=[MinValueValidator(0.001)],
        help_text="The oldest goes first. Left empty, it may fill four fifths of the room above the floor.",
    )
    floor_gb = models.FloatField(
        "free-space floor, in GB",
        default=2,
        validators=[MinValueValidator(0.1)],
        help_text="With less free than this, no video is taken in, so that records can still be saved.",
    )

    def __str__(self) -> str:
        return "Retention"

    @classmethod
    def current(cls) -> Retention:
        return cls.objects.filter(pk=1).first() or cls(pk=1)
