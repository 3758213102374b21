"""What a manager does to webhooks, on the page or through the API. None of it contacts the receiver."""

import base64
import secrets

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from farm import sealing
from farm.accounts.models import User
from farm.accounts.roles import Ability, require
from farm.integrations.journal import reading
from farm.integrations.models import Delivery, Webhook
from farm.integrations.webhooks import addresses, messages, posting

SETTINGS = ("url", "allow_private", "name", "events", "camera_clips", "active")
MOST_WEBHOOKS = 50


def _check(user: User, webhook: Webhook) -> None:
    require(user, Ability.MANAGE)
    try:
        addresses.parse(webhook.url, webhook.allow_private)
    except addresses.Refused as refusal:
        raise ValidationError({"url": str(refusal)}) from None
    webhook.events = sorted(set(webhook.events))


@transaction.atomic
def add(user: User, webhook: Webhook) -> str:
    """Its secret. It is told of what happens from now on."""
    _check(user, webhook)
    if Webhook.objects.count() >= MOST_WEBHOOKS:
        raise ValidationError(f"A farm can have {MOST_WEBHOOKS} webhooks. Delete one first.")
    webhook.told_at, webhook.told_id = reading.end()
    webhook.save()
    return renew_secret(user, webhook)


@transaction.atomic
def edit(user: User, webhook: Webhook) -> None:
    _check(user, webhook)
    if webhook.active:
        # What happened while it was off is not sent.
        at, pk = reading.end()
        Webhook.objects.filter(pk=webhook.pk, active=False).update(told_at=at, told_id=pk)
    webhook.save(update_fields=SETTINGS)


def renew_secret(user: User, webhook: Webhook) -> str:
    require(user, Ability.MANAGE)
    secret = posting.SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook.sealed_secret = sealing.seal(secret)
    webhook.save(update_fields=["sealed_secret"])
    return secret


def send_test(user: User, webhook: Webhook) -> Delivery:
    _require_active(user, webhook)
    body = messages.body(messages.TEST, timezone.now(), {"id": webhook.pk})
    return webhook.deliveries.create(type=messages.TEST, body=body)


def send_again(user: User, delivery: Delivery) -> None:
    _require_active(user, delivery.webhook)
    delivery.status, delivery.due_at = Delivery.Status.PENDING, timezone.now()
    delivery.save(update_fields=["status", "due_at"])


def _require_active(user: User, webhook: Webhook) -> None:
    require(user, Ability.MANAGE)
    if not webhook.active:
        raise ValidationError("This webhook is switched off. Switch it on first.")
