from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone


class Entry(models.Model):
    """A line of the journal: a row was written or deleted, or passed a milestone that webhooks tell of."""

    LIFETIME = timedelta(days=30)

    # A number, because the triggers of both databases must write it exactly as it is compared.
    at = models.BigIntegerField(help_text="Milliseconds since 1970.")
    topic = models.CharField(max_length=40, help_text="A list of the API, or a type of webhook event.")
    row = models.BigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["topic", "row"], name="one_entry_per_row")]
        indexes = [
            models.Index(fields=["at", "id"], name="entry_time"),
            models.Index(fields=["topic", "at"], name="entry_topic"),
        ]

    def __str__(self) -> str:
        return f"{self.topic} {self.row}"


class Receipt(models.Model):
    """The reply to a write that came with an Idempotency-Key."""

    LIFETIME = timedelta(days=1)

    key = models.CharField(max_length=64, unique=True, help_text="A hash of the key and who sent it.")
    fingerprint = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    status = models.PositiveSmallIntegerField(null=True, help_text="Null while the request runs.")
    headers = models.JSONField(default=dict)
    body = models.BinaryField(null=True, help_text="Null if it held a secret.")

    def __str__(self) -> str:
        return self.key


class Transfer(models.Model):
    """A file on its way to being a clip. How much has come is the size of its part on the disk."""

    LIFETIME = timedelta(days=7)

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField(help_text="Bytes in the whole file.")
    sha256 = models.CharField(max_length=64, blank=True)
    details = models.JSONField(default=dict, help_text="The pen, recording time and readers for the clip.")
    created_at = models.DateTimeField(default=timezone.now)
    clip = models.ForeignKey("footage.Clip", models.CASCADE, null=True, related_name="+")
    duplicate = models.BooleanField(default=False, help_text="The clip was here before this upload.")

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def folder() -> Path:
        # Outlasts a restart, and is left out of backups.
        return Path(settings.HOME, "cache", "uploads")

    @property
    def part(self) -> Path:
        return self.folder() / self.id.hex

    @property
    def offset(self) -> int:
        try:
            return self.size if self.clip_id else self.part.stat().st_size
        except FileNotFoundError:
            return 0


class EventType(models.TextChoices):
    ALERT_RAISED = "alert.raised", "An alert is raised"
    ALERT_ACKNOWLEDGED = "alert.acknowledged", "An alert is acknowledged"
    ALERT_CLOSED = "alert.closed", "An alert is closed"
    CLIP_DONE = "clip.done", "A clip is analysed"
    CLIP_FAILED = "clip.failed", "A clip fails"
    SIGHTING_CREATED = "sighting.created", "A known animal is seen"


class Webhook(models.Model):
    url = models.CharField("address", max_length=2000)
    name = models.CharField(max_length=100, blank=True)
    events = models.JSONField(default=list)
    allow_private = models.BooleanField(default=False, help_text="The host is on the farm's own network.")
    camera_clips = models.BooleanField(
        default=False, help_text="Tell of cameras' clips too: one a minute from each. Otherwise only uploads."
    )
    active = models.BooleanField(default=True)
    sealed_secret = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    # How far along the journal its deliveries have been made.
    told_at = models.BigIntegerField(default=0)
    told_id = models.BigIntegerField(default=0)
    busy_until = models.DateTimeField(
        default=timezone.now, help_text="A worker is sending to it, or it did not answer and is left alone."
    )

    def __str__(self) -> str:
        return self.name or self.url

    def get_absolute_url(self) -> str:
        return reverse("integrations:webhook", args=[self.pk])


class Delivery(models.Model):
    """One message to one webhook, however many attempts it takes."""

    LIFETIME = timedelta(days=30)

    class Status(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    uuid = models.UUIDField(default=uuid4, editable=False)
    type = models.CharField(max_length=40)
    body = models.TextField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    status = models.CharField(max_length=9, choices=Status, default=Status.PENDING)
    due_at = models.DateTimeField(null=True, default=timezone.now, help_text="When the next attempt is.")
    attempts = models.JSONField(default=list)

    class Meta:
        indexes = [
            models.Index(
                fields=["webhook", "due_at"], condition=models.Q(due_at__isnull=False), name="delivery_due"
            )
        ]

    def __str__(self) -> str:
        return f"{self.type} to {self.webhook}"

    @property
    def message_id(self) -> str:
        return f"msg_{self.uuid.hex}"

    @property
    def is_imminent(self) -> bool:
        return self.due_at is not None and self.due_at < timezone.now() + timedelta(minutes=1)

    @property
    def log(self) -> list[dict[str, Any]]:
        return [{**attempt, "at": datetime.fromisoformat(attempt["at"])} for attempt in self.attempts]
