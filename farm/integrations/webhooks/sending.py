"""Sends what is due, and decides when to try again."""

import random
import time
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from farm import sealing
from farm.integrations.models import Delivery, Webhook
from farm.integrations.webhooks import messages, posting
from farm.integrations.webhooks.posting import Outcome

TIMEOUT_SECONDS = 15.0
# The schedule that Standard Webhooks suggests: ten attempts over three days.
WAITS = (5, 300, 1800, *(hours * 3600 for hours in (2, 5, 10, 14, 20, 24)))
# A receiver that is down or overloaded is left alone for this long, however much waits for it.
REST = timedelta(minutes=1)
_TURN_SECONDS = 30
_LEASE = timedelta(minutes=3)
_OVERLOADED = (None, 429, 502, 503, 504)


def _due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__isnull=False, due_at__lte=timezone.now())


def ready() -> list[int]:
    """Makes deliveries of what has happened, and gives the webhooks that have some to be sent now."""
    if not (webhooks := list(Webhook.objects.filter(active=True))):
        return []
    for webhook in webhooks:
        messages.gather(webhook)
    free = Webhook.objects.filter(active=True, busy_until__lte=timezone.now())
    return list(free.filter(Exists(_due().filter(webhook=OuterRef("pk")))).values_list("pk", flat=True))


def send_due(pk: int, timeout: float = TIMEOUT_SECONDS) -> None:
    """One worker at a time has a webhook. If it dies, its lease runs out and the message is sent again."""
    webhook, now = Webhook.objects.filter(pk=pk), timezone.now()
    if not webhook.filter(busy_until__lte=now).update(busy_until=now + _LEASE):
        return
    due = _due().filter(webhook=pk, webhook__active=True).select_related("webhook")
    rest, ends = timedelta(), time.monotonic() + _TURN_SECONDS
    while not rest and time.monotonic() < ends and (delivery := due.order_by("due_at", "pk").first()):
        outcome = _attempt(delivery, timeout)
        _record(delivery, outcome)
        if outcome.status in _OVERLOADED:
            rest = REST
    webhook.update(busy_until=timezone.now() + rest)


def _attempt(delivery: Delivery, timeout: float) -> Outcome:
    webhook, body = delivery.webhook, delivery.body.encode()
    try:
        headers = posting.signed(sealing.unseal(webhook.sealed_secret), delivery.message_id, body)
    except sealing.WrongKey:
        return Outcome(error="Its secret was stored with another installation's key. Make a new secret.")
    return posting.post(webhook.url, webhook.allow_private, body, headers, timeout)


@transaction.atomic
def _record(delivery: Delivery, outcome: Outcome) -> None:
    now, failures = timezone.now(), len(delivery.attempts)
    attempts = [*delivery.attempts, {"at": now.isoformat(), **outcome._asdict()}]
    status, due_at = Delivery.Status.FAILED, None
    if outcome.status and 200 <= outcome.status < 300:
        status = Delivery.Status.DELIVERED
    elif outcome.status == 410:  # the receiver wants no more
        Webhook.objects.filter(pk=delivery.webhook_id).update(active=False)
    elif failures < len(WAITS):
        status = Delivery.Status.PENDING
        due_at = now + timedelta(seconds=WAITS[failures] * random.uniform(1, 1.1))
    Delivery.objects.filter(pk=delivery.pk).update(attempts=attempts, status=status, due_at=due_at)
