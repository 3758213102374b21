"""Turns alerts and the clock into deliveries, in the transaction that notes that it has."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from farm.accounts.models import Farm, User
from farm.alerts.models import Alert, Delivery, Recipient

KEPT = timedelta(days=30)


def recipients() -> QuerySet[Recipient]:
    return Recipient.objects.filter(user__is_active=True).exclude(email="", sealed_push="")


def deliveries(recipient: Recipient, reason: str, alert: Alert | None = None) -> Iterator[Delivery]:
    for channel in recipient.channels:
        yield Delivery(recipient=recipient, channel=channel, reason=reason, alert=alert)


def tell_assignee(alert: Alert, person: User) -> None:
    for recipient in recipients().filter(user=person):
        Delivery.objects.bulk_create(deliveries(recipient, Delivery.Reason.ASSIGNED, alert))


def plan() -> None:
    now = timezone.now()
    untold = Alert.objects.awake().filter(notify_at__lte=now)
    if untold.exists():
        with transaction.atomic():
            people = list(recipients())
            for alert in list(untold.order_by("pk")):
                wanted = (person for person in people if alert.kind not in person.muted)
                Delivery.objects.bulk_create(
                    each for person in wanted for each in deliveries(person, Delivery.Reason.ALERT, alert)
                )
            untold.update(notify_at=None)
    for recipient in recipients().exclude(digest_at=None):
        _plan_digest(recipient, now, Farm.current().zone)


def _plan_digest(recipient: Recipient, now: datetime, zone: ZoneInfo) -> None:
    assert recipient.digest_at is not None
    today = now.astimezone(zone).date()
    turns = (datetime.combine(today - timedelta(ago), recipient.digest_at, zone) for ago in (0, 1, 2))
    latest = next(turn for turn in (each.astimezone(UTC) for each in turns) if turn <= now)
    if recipient.digested_at >= latest:
        return
    with transaction.atomic():
        if Recipient.objects.filter(pk=recipient.pk, digested_at__lt=latest).update(digested_at=now):
            recipient.deliveries.filter(created_at__lt=now - KEPT).delete()
            unsent = recipient.deliveries.filter(
                reason=Delivery.Reason.DIGEST, status=Delivery.Status.WAITING
            )
            unsent.update(status=Delivery.Status.DROPPED)
            Delivery.objects.bulk_create(deliveries(recipient, Delivery.Reason.DIGEST))
