from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from farm.footage.models import Clip


class Kind(models.TextChoices):
    EATING_LESS = "eating_less", "Eating less"
    LYING_MORE = "lying_more", "Lying more"
    LYING_LESS = "lying_less", "Lying less"
    INACTIVE = "inactive", "Inactive"
    RESTLESS = "restless", "Restless near the due date"
    DOWN_TOO_LONG = "down_too_long", "Down too long"
    NOT_SEEN = "not_seen", "Not seen"
    COUNT_SHORT = "count_short", "Count short"
    WRONG_PEN = "wrong_pen", "Wrong pen"
    UNKNOWN_TAG = "unknown_tag", "Unknown tag"
    CAMERA_OFFLINE = "camera_offline", "Camera offline"
    CAMERA_BLIND = "camera_blind", "Camera blind"
    WORKER_STALLED = "worker_stalled", "Worker stalled"
    DISK_LOW = "disk_low", "Disk low"
    BACKUP_FAILED = "backup_failed", "Backup failed"
    CLIP_FAILED = "clip_failed", "Clip failed"


class AlertQuerySet(models.QuerySet["Alert"]):
    def unclosed(self) -> AlertQuerySet:
        return self.filter(closed_at=None)

    def awake(self) -> AlertQuerySet:
        return self.filter(closed_at=None, snoozed_until=None)

    def with_status(self, status: str) -> AlertQuerySet:
        if status == Alert.Status.CLOSED:
            return self.filter(closed_at__isnull=False)
        if status == Alert.Status.SNOOZED:
            return self.unclosed().filter(snoozed_until__isnull=False)
        return self.awake().filter(acknowledged_at__isnull=status == Alert.Status.OPEN)

    def change(self, **fields: Any) -> int:
        """Only an alert that is not closed can change."""
        return self.unclosed().update(updated_at=timezone.now(), **fields)

    def close(self, **fields: Any) -> None:
        self.change(closed_at=timezone.now(), snoozed_until=None, notify_at=None, **fields)

    def for_display(self) -> AlertQuerySet:
        return self.select_related("acknowledged_by", "assigned_to", "closed_by").order_by("-pk")


def _person() -> models.ForeignKey:
    return models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")


class Alert(models.Model):
    """Something to check, why, and the moment of video that shows it."""

    Kind = Kind

    class Status(models.TextChoices):
        OPEN = "open"
        ACKNOWLEDGED = "acknowledged"
        SNOOZED = "snoozed"
        CLOSED = "closed"

    class Verdict(models.TextChoices):
        REAL = "real", "Real"
        FALSE = "false", "False alarm"

    kind = models.CharField(max_length=30, choices=Kind)
    cause = models.CharField(max_length=100, db_index=True, help_text="One alert stays open per cause.")
    message = models.TextField()

    animal = models.ForeignKey("herd.Animal", models.SET_NULL, null=True, related_name="alerts")
    pen = models.ForeignKey("herd.Pen", models.SET_NULL, null=True, related_name="alerts")
    camera = models.ForeignKey("cameras.Camera", models.SET_NULL, null=True, related_name="alerts")
    number = models.CharField(max_length=40, blank=True, help_text="The tag number read.")
    clip = models.ForeignKey(Clip, models.SET_NULL, null=True, related_name="alerts")
    t = models.FloatField(null=True, help_text="Seconds into the clip.")
    track_index = models.PositiveIntegerField(null=True, help_text="Which animal of the clip it is about.")
    model_versions = models.JSONField(default=dict)
    chart = models.JSONField(null=True, help_text="The figures as they stood when it was raised.")
    level = models.FloatField(null=True, help_text="What was usual then, which a recovery must get back to.")
    quiet = models.BooleanField(default=False, help_text="It comes from old footage, and wakes nobody.")

    raised_at = models.DateTimeField(default=timezone.now, db_index=True)
    updated_at = models.DateTimeField(auto_now=True, db_index=True)
    notify_at = models.DateTimeField(null=True, db_index=True, help_text="When people are next to be told.")
    acknowledged_at = models.DateTimeField(null=True)
    acknowledged_by = _person()
    assigned_to = _person()
    snoozed_until = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True, db_index=True)
    closed_by = _person()
    verdict = models.CharField(max_length=5, choices=Verdict, blank=True)
    resolution = models.CharField(max_length=200, blank=True, help_text="Why it was closed.")
    lingers = models.BooleanField(default=False, help_text="A person closed it, and its cause has not gone.")

    objects = AlertQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["cause"], condition=Q(closed_at=None), name="one_open_alert_per_cause"
            )
        ]

    def __str__(self) -> str:
        return self.message

    def get_absolute_url(self) -> str:
        return reverse("alerts:alert", args=[self.pk])

    @property
    def status(self) -> str:
        if self.closed_at:
            return self.Status.CLOSED
        if self.snoozed_until:
            return self.Status.SNOOZED
        return self.Status.ACKNOWLEDGED if self.acknowledged_at else self.Status.OPEN

    @property
    def evidence_url(self) -> str:
        if self.clip_id is None:
            return self.get_absolute_url()
        if self.track_index is None:
            return Clip.moment_url(self.clip_id, self.t or 0)
        return f"{Clip.moment_url(self.clip_id, 0)}?t={self.t:.2f}&track={self.track_index}"
