from typing import Any

from django import template
from django.db.models import Count, Q

from farm.alerts import readiness, summary
from farm.alerts.catalogue import RULES
from farm.alerts.models import Alert, AlertQuerySet, Kind, Readiness

register = template.Library()
register.simple_tag(summary.current, name="alert_summary")
register.simple_tag(readiness.of, name="alert_readiness")


@register.simple_tag
def open_alerts(most: int, **matching: Any) -> AlertQuerySet:
    return Alert.objects.awake().filter(**matching).for_display()[:most]


@register.simple_tag(takes_context=True)
def alert_counts(context: template.RequestContext) -> dict[str, int]:
    counts = Alert.objects.unclosed().aggregate(
        mine=Count("pk", filter=Q(assigned_to=context.request.user.pk)), snoozed=Count("snoozed_until")
    )
    states = Readiness.objects.exclude(pk=0).values_list("of_pen", flat=True)
    return counts | {"unjudged_pens": sum(state != readiness.State.WATCHED for state, *_ in states)}


@register.filter
def tone(alert: Alert) -> str:
    if alert.status != Alert.Status.OPEN:
        return ""
    return "danger" if RULES[alert.kind].urgent or alert.kind == Kind.CLIP_FAILED else "warning"
