"""The text of a message. It is written as it is sent, so one that had to wait is not out of date."""

import hashlib
from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from django.urls import reverse

from farm.accounts.models import Farm
from farm.alerts import readiness
from farm.alerts.models import Alert, Delivery

MOST_LISTED = 20


class Message(NamedTuple):
    key: str  # the same when a message is sent again, so that a mailbox can drop the repeat
    title: str
    body: str


class Undelivered(Exception):
    """Its text is fit to show, and holds no secret."""


def compose(deliveries: Sequence[Delivery], site: str) -> Message:
    """All have one reason. Alerts that come together, as after a power cut, share a message."""
    reason, site = deliveries[0].reason, site.rstrip("/")
    alerts = list(dict.fromkeys(delivery.alert for delivery in deliveries if delivery.alert))
    if reason == Delivery.Reason.TEST:
        title, parts = "Test", ["Alerts will reach you this way."]
    elif reason == Delivery.Reason.DIGEST:
        title, parts = _digest(deliveries[0], site)
    else:
        title = alerts[0].get_kind_display() if len(alerts) == 1 else f"{len(alerts)} alerts"
        title += " (assigned to you)" * (reason == Delivery.Reason.ASSIGNED)
        parts = _listed(alerts, len(alerts), site)
    farm = Farm.current()
    key = hashlib.sha256(b"".join(delivery.key.bytes for delivery in deliveries)).hexdigest()[:32]
    name = " ".join(farm.name.split()) + " (simulated)" * farm.simulated
    return Message(key, f"{name}: {title}", "\n\n".join(parts))


def _listed(alerts: Sequence[Alert], count: int, site: str) -> list[str]:
    parts = [
        f"{alert.message}\n{site}{alert.get_absolute_url()}" if site else alert.message
        for alert in alerts[:MOST_LISTED]
    ]
    if count > len(parts):
        parts.append(f"And {count - len(parts)} more. {site and site + reverse('alerts:list')}".strip())
    return parts


def _digest(delivery: Delivery, site: str) -> tuple[str, list[str]]:
    """It comes even when all is well, so that its absence tells of a server that is down."""
    awake = Alert.objects.awake().order_by("-pk")
    closed = Alert.objects.filter(closed_at__gt=delivery.created_at - timedelta(days=1)).order_by("-pk")
    open_count, closed_count = awake.count(), closed.count()
    parts = _listed(list(awake[:MOST_LISTED]), open_count, site) or ["No alert is open."]
    if snoozed := Alert.objects.with_status(Alert.Status.SNOOZED).count():
        parts.append(f"Snoozed: {snoozed}.")
    if closed_count:
        parts += ["Closed in the last day:", *_listed(list(closed[:MOST_LISTED]), closed_count, site)]
    pens = readiness.of_farm()
    animals, watched = sum(p.on_record for p in pens), sum(p.counts[readiness.State.WATCHED] for p in pens)
    states = [each.standing.state for each in pens if each.pen]
    parts.append(
        f"Compared with their own baselines: {states.count(readiness.State.WATCHED)} of {len(states)} pens, "
        f"and {watched} of {animals} animals."
    )
    return f"Morning digest, {open_count} open", parts
