"""The state of the alerts in a few numbers, cheap enough to read every second."""

from typing import NamedTuple

from django.db.models import Count, Max, Q

from farm.alerts.models import Alert


class Summary(NamedTuple):
    awake: int
    newest: int
    revision: str  # differs whenever the open alerts do


def current() -> Summary:
    found = Alert.objects.unclosed().aggregate(
        count=Count("pk"),
        awake=Count("pk", filter=Q(snoozed_until=None)),
        newest=Max("pk"),
        changed=Max("updated_at"),
    )
    changed = found["changed"].timestamp() if found["changed"] else 0
    return Summary(found["awake"], found["newest"] or 0, f"{found['count']}-{changed}")
