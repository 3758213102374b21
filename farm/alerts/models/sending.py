"""Who is told of alerts, how, and what has been sent."""

import uuid
from datetime import time

from django.conf import settings
from django.db import models
from django.utils import timezone

from farm.alerts.models.alerts import Alert


class Sending(models.Model):
    """How messages leave the farm. There is one row, once a manager has filled it in."""

    class Security(models.TextChoices):
        STARTTLS = "starttls", "STARTTLS (usually port 587)"
        TLS = "tls", "TLS (usually port 465)"
        NONE = "none", "None"

    site = models.CharField(
        "address of Bellwether", max_length=200, blank=True, help_text="For the links in messages."
    )
    host = models.CharField("mail server", max_length=253, blank=True)
    port = models.PositiveIntegerField(default=587)
    security = models.CharField(max_length=8, choices=Security, default=Security.STARTTLS)
    username = models.CharField(max_length=200, blank=True)
    sealed_password = models.TextField(blank=True, editable=False)
    sender = models.EmailField("send from", blank=True)
    push_servers = models.JSONField(default=list, blank=True)

    def __str__(self) -> str:
        return "Sending"

    @classmethod
    def current(cls) -> Sending:
        return cls.objects.filter(pk=1).first() or cls(pk=1)


class Recipient(models.Model):
    """One person's choices."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    email = models.EmailField(blank=True, help_text="Leave it empty for no email.")
    sealed_push = models.TextField(blank=True, editable=False)
    push_service = models.CharField(max_length=40, blank=True, editable=False)
    muted = models.JSONField(default=list, blank=True, help_text="Kinds of alert that are not sent at once.")
    quiet_from = models.TimeField(null=True, blank=True, default=time(22))
    quiet_until = models.TimeField(null=True, blank=True, default=time(6))
    urgent_wakes = models.BooleanField("urgent alerts reach me in quiet hours", default=True)
    digest_at = models.TimeField(
        "morning digest at", null=True, blank=True, default=time(6, 30), help_text="Leave it empty for none."
    )
    digested_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return str(self.user)

    @property
    def channels(self) -> list[str]:
        chosen = {Delivery.Channel.EMAIL: self.email, Delivery.Channel.PUSH: self.sealed_push}
        return [channel for channel, address in chosen.items() if address]


class Delivery(models.Model):
    """One thing to tell one person in one way. It waits here until it is sent, so a crash loses nothing."""

    class Channel(models.TextChoices):
        EMAIL = "email"
        PUSH = "push"

    class Reason(models.TextChoices):
        ALERT = "alert"
        ASSIGNED = "assigned", "Assignment"
        DIGEST = "digest"
        TEST = "test"

    class Status(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed", "Given up"
        DROPPED = "dropped", "No longer needed"

    key = models.UUIDField(default=uuid.uuid4, editable=False)
    recipient = models.ForeignKey(Recipient, models.CASCADE, related_name="deliveries")
    channel = models.CharField(max_length=5, choices=Channel)
    reason = models.CharField(max_length=8, choices=Reason)
    alert = models.ForeignKey(Alert, models.CASCADE, null=True, related_name="deliveries")
    status = models.CharField(max_length=7, choices=Status, default=Status.WAITING)
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now, help_text="When it is next tried.")
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = [models.Index(fields=["status", "due_at"])]

    def __str__(self) -> str:
        return f"{self.get_reason_display()} by {self.channel}"
