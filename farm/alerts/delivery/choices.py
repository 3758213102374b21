"""Changing how a person is told, and how the farm sends. Pages and the API both come through here."""

import re
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from farm import sealing
from farm.accounts.models import User
from farm.accounts.roles import Ability, require
from farm.alerts.delivery import planning, push
from farm.alerts.delivery.composing import Undelivered
from farm.alerts.models import Delivery, Recipient, Sending

MOST_TESTS_AN_HOUR = 20


def recipient_of(user: User) -> Recipient:
    return Recipient.objects.filter(user=user).first() or Recipient(user=user)


def choose(user: User, push_address: str | None = None, **choices: Any) -> Recipient:
    """A `push_address` of None keeps the stored one, and an empty one removes it."""
    if push_address is not None:
        try:
            name = push_address and push.service(push_address, Sending.current().push_servers).service_name
        except Undelivered as refusal:
            raise ValidationError({"push_address": str(refusal)}) from None
        choices |= {"sealed_push": sealing.seal(push_address), "push_service": str(name)}
    with transaction.atomic():
        recipient = recipient_of(user)
        if choices.get("digest_at", recipient.digest_at) != recipient.digest_at:
            recipient.digested_at = timezone.now()  # or an earlier hour would send one at once
        for field, value in choices.items():
            setattr(recipient, field, value)
        if (recipient.quiet_from is None) != (recipient.quiet_until is None):
            raise ValidationError({"quiet_until": "Give both ends of the quiet hours, or neither."})
        recipient.save()
    return recipient


@transaction.atomic
def send_test(user: User) -> list[Delivery]:
    recipient = recipient_of(user)
    if not recipient.channels:
        raise ValidationError("Save an email or push address first.")
    lately = recipient.deliveries.filter(created_at__gt=timezone.now() - timedelta(hours=1))
    if lately.filter(reason=Delivery.Reason.TEST).count() >= MOST_TESTS_AN_HOUR:
        raise ValidationError("That is enough tests for one hour.")
    return Delivery.objects.bulk_create(planning.deliveries(recipient, Delivery.Reason.TEST))


@transaction.atomic
def set_up(user: User, password: str | None = None, **settings: Any) -> Sending:
    """A `password` of None keeps the stored one."""
    require(user, Ability.MANAGE)
    sending = Sending.current()
    route = ("host", "port", "security", "username")
    rerouted = any(settings.get(name, getattr(sending, name)) != getattr(sending, name) for name in route)
    for field, value in settings.items():
        setattr(sending, field, value)
    if not sending.username or password is not None:
        sending.sealed_password = sealing.seal(password or "") if sending.username else ""
    elif rerouted and sending.sealed_password:
        raise ValidationError({"password": "Enter the password again, since it would go somewhere new."})
    _check(sending)
    sending.save()
    # What failed under the old settings need not wait out its pause.
    Delivery.objects.filter(status=Delivery.Status.WAITING, error__gt="").update(due_at=timezone.now())
    return sending


def _check(sending: Sending) -> None:
    if not re.fullmatch(r"[\w.:-]*", sending.host, re.ASCII) or sending.host.count(":") == 1:
        raise ValidationError({"host": "Give only the server's name, such as smtp.example.org."})
    if not 0 < sending.port < 65_536:
        raise ValidationError({"port": "Give a port from 1 to 65535."})
    if sending.host and not sending.sender:
        raise ValidationError({"sender": "Give the address that the mail comes from."})
    if not re.fullmatch(r"(https?://[^\s?#]+)?", sending.site):
        raise ValidationError({"site": "Give an address such as http://192.168.1.20:8000."})
    try:
        sending.push_servers = sorted({push.server_name(text) for text in sending.push_servers})
    except ValueError:
        raise ValidationError(
            {"push_servers": "Give each as a name and a port, such as ntfy.farm:443."}
        ) from None


def deliveries_shown_to(user: User) -> QuerySet[Delivery]:
    deliveries = Delivery.objects.order_by("-pk")
    return deliveries if user.can(Ability.MANAGE) else deliveries.filter(recipient=user.pk)
