"""Raising and resolving alerts, and what people do with them. All of it can be repeated without harm."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from farm.accounts.models import User
from farm.accounts.roles import ABILITIES, Ability, allows, require
from farm.alerts import tuning
from farm.alerts.delivery import planning
from farm.alerts.models import Alert, AlertQuerySet
from farm.alerts.waking import wake_sockets

# After a person closes an alert, a cause that is still there raises no other for this long.
LINGERS = timedelta(days=3)
LONGEST_SNOOZE_HOURS = 14 * 24
# A cause that comes back this soon is flapping, so people are told only if it then lasts.
FLAPPING, FLAPPING_WAIT = timedelta(hours=1), timedelta(minutes=10)


def cause_of(kind: str, *about: object) -> str:
    return ":".join(map(str, (kind, *about)))


def standing(kinds: Collection[str]) -> AlertQuerySet:
    """The alerts whose causes are taken to be there still."""
    lingering = Q(lingers=True, closed_at__gt=timezone.now() - LINGERS)
    return Alert.objects.filter(Q(closed_at=None) | lingering, kind__in=kinds)


@transaction.atomic
def begin(cause: str, kind: str, **fields: Any) -> None:
    """Open an alert, unless one stands for this cause. It keeps the evidence that it began with."""
    if not standing([kind]).filter(cause=cause).exists():
        raise_alert(cause, kind, **fields)


@transaction.atomic
def raise_alert(cause: str, kind: str, quiet: bool = False, **fields: Any) -> None:
    """Open an alert for this cause, or point the one that is open at this evidence."""
    now = timezone.now()
    if alert := Alert.objects.unclosed().filter(cause=cause).first():
        if alert.quiet and not quiet:
            fields |= {"quiet": False, "notify_at": now}
        if any(getattr(alert, name) != value for name, value in fields.items()):
            Alert.objects.filter(pk=alert.pk).change(**fields)
    elif tuning.current()[kind]["enabled"]:
        flaps = Alert.objects.filter(cause=cause, closed_at__gt=now - FLAPPING, quiet=False).exists()
        notify_at = None if quiet else now + FLAPPING_WAIT * flaps
        Alert.objects.create(cause=cause, kind=kind, quiet=quiet, notify_at=notify_at, **fields)
        transaction.on_commit(wake_sockets)


@transaction.atomic
def resolve(cause: str, why: str) -> None:
    Alert.objects.filter(cause=cause).close(resolution=why)
    Alert.objects.filter(cause=cause, lingers=True).update(lingers=False)


def last_closed_by_a_person(cause: str) -> datetime | None:
    closed = Alert.objects.filter(cause=cause, closed_by__isnull=False)
    latest: datetime | None = closed.aggregate(latest=Max("closed_at"))["latest"]
    return latest


def wake_snoozed() -> None:
    now = timezone.now()
    rested = Alert.objects.unclosed().filter(snoozed_until__lte=now)
    if rested.exists():
        rested.change(snoozed_until=None, acknowledged_at=None, acknowledged_by=None, notify_at=now)


def assignable() -> QuerySet[User]:
    roles = [role for role, abilities in ABILITIES.items() if abilities & {Ability.REVIEW, Ability.HEALTH}]
    return User.objects.people().filter(role__in=roles).order_by("name", "username")


def may_handle(user: User, alert: Alert) -> bool:
    return allows(user, Ability.REVIEW) or (alert.assigned_to_id == user.pk and allows(user, Ability.HEALTH))


def require_handler(user: User, alert: Alert) -> None:
    if not may_handle(user, alert):
        require(user, Ability.REVIEW)


def _row(user: User, alert: Alert) -> AlertQuerySet:
    require_handler(user, alert)
    return Alert.objects.filter(pk=alert.pk)


def acknowledge(user: User, alert: Alert) -> None:
    _row(user, alert).filter(acknowledged_at=None).change(
        acknowledged_at=timezone.now(), acknowledged_by=user
    )
    alert.refresh_from_db()


@transaction.atomic
def assign(user: User, alert: Alert, to: User | None) -> None:
    row = _row(user, alert)
    if to and not assignable().filter(pk=to.pk).exists():
        raise ValidationError({"to": "Choose a manager, a vet or one of the staff."})
    if row.exclude(assigned_to=to).change(assigned_to=to) and to and to != user:
        planning.tell_assignee(alert, to)
    alert.refresh_from_db()


def snooze(user: User, alert: Alert, hours: float) -> None:
    """Zero hours ends a snooze."""
    row = _row(user, alert)
    if not 0 <= hours <= LONGEST_SNOOZE_HOURS:
        raise ValidationError({"hours": f"Give from 0 to {LONGEST_SNOOZE_HOURS} hours."})
    row.change(snoozed_until=timezone.now() + timedelta(hours=hours) if hours else None)
    alert.refresh_from_db()


def close(user: User, alert: Alert, verdict: str = "", note: str = "") -> None:
    """An alert that closed by itself can still be called real or false."""
    row = _row(user, alert)
    row.close(closed_by=user, resolution=note, lingers=True, verdict=verdict)
    if verdict:
        row.exclude(verdict=verdict).update(verdict=verdict, updated_at=timezone.now())
    alert.refresh_from_db()
