"""Sends the deliveries that are due, outside quiet hours, and tries again after a failure."""

import logging
from datetime import datetime, time, timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from farm import sealing
from farm.accounts.models import Farm
from farm.alerts import tuning
from farm.alerts.delivery.composing import Message, Undelivered, compose
from farm.alerts.models import Alert, Delivery, Recipient, Sending

logger = logging.getLogger(__name__)

# Taking a delivery puts its next try this far off, so one whose sender is killed is sent by another.
LEASE = timedelta(minutes=3)
FIRST_PAUSE, LONGEST_PAUSE = timedelta(seconds=30), timedelta(minutes=15)
GIVE_UP_AFTER = timedelta(days=3)
QUIET_STEP = timedelta(minutes=5)


def due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(status=Delivery.Status.WAITING, due_at__lte=timezone.now())


def send_due() -> None:
    for recipient_id, channel, reason in list(due().values_list("recipient", "channel", "reason").distinct()):
        if batch := _take(recipient_id, channel, reason):
            _attempt(batch)


def is_quiet(recipient: Recipient, clock: time) -> bool:
    start, end = recipient.quiet_from, recipient.quiet_until
    if start is None or end is None:
        return False
    return start <= clock < end if start <= end else not end <= clock < start


def _rows(deliveries: list[Delivery]) -> QuerySet[Delivery]:
    return Delivery.objects.filter(pk__in=[delivery.pk for delivery in deliveries])


@transaction.atomic
def _take(recipient_id: int, channel: str, reason: str) -> list[Delivery]:
    now, rules = timezone.now(), tuning.current()
    waiting = due().filter(recipient=recipient_id, channel=channel, reason=reason)
    clock = now.astimezone(Farm.current().zone).time()
    needless, held, taken = [], [], []
    for delivery in waiting.select_related("recipient__user", "alert").order_by("pk")[:1000]:
        recipient, alert = delivery.recipient, delivery.alert
        if not _is_needed(delivery):
            needless.append(delivery)
        elif (
            alert
            and is_quiet(recipient, clock)
            and not (recipient.urgent_wakes and rules[alert.kind]["urgent"])
        ):
            held.append(delivery)
        else:
            taken.append(delivery)
    _rows(needless).update(status=Delivery.Status.DROPPED)
    _rows(held).update(due_at=_next_step(now))
    _rows(taken).update(due_at=now + LEASE, attempts=F("attempts") + 1)
    return taken


def _next_step(now: datetime) -> datetime:
    """Held deliveries come due together, so that a night's alerts make one message."""
    return now + QUIET_STEP - timedelta(seconds=now.timestamp() % QUIET_STEP.total_seconds())


def _is_needed(delivery: Delivery) -> bool:
    recipient, alert = delivery.recipient, delivery.alert
    if not recipient.user.is_active or delivery.channel not in recipient.channels:
        return False
    if alert and delivery.reason == Delivery.Reason.ASSIGNED:
        return alert.closed_at is None and alert.assigned_to_id == recipient.pk
    return alert is None or alert.status == Alert.Status.OPEN


def _attempt(batch: list[Delivery]) -> None:
    sending, rows = Sending.current(), _rows(batch)
    try:
        _send(compose(batch, sending.site), batch[0].recipient, batch[0].channel, sending)
    except Exception as error:
        cause = _safely_put(error)
        pause = min(FIRST_PAUSE * 2 ** min(*(delivery.attempts for delivery in batch), 10), LONGEST_PAUSE)
        now = timezone.now()
        patience = timedelta() if batch[0].reason == Delivery.Reason.TEST else GIVE_UP_AFTER
        rows.filter(created_at__lte=now - patience).update(status=Delivery.Status.FAILED)
        rows.update(due_at=now + pause, error=cause[:200])
    else:
        rows.update(status=Delivery.Status.SENT, error="")


def _send(message: Message, recipient: Recipient, channel: str, sending: Sending) -> None:
    from farm.alerts.delivery import mail, push

    if channel == Delivery.Channel.EMAIL:
        mail.send(message, recipient.email, sending)
    else:
        push.send(message, sealing.unseal(recipient.sealed_push), sending.push_servers)


def _safely_put(error: Exception) -> str:
    if isinstance(error, Undelivered):
        return str(error)
    if isinstance(error, sealing.WrongKey):
        return "The stored address or password was encrypted with another key. Enter it again."
    logger.error("A message could not be sent: %s", type(error).__name__)  # its text might hold a secret
    return f"It could not be sent ({type(error).__name__})."
