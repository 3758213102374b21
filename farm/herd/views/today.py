"""The first page: what needs doing, and each pen at a glance."""

from datetime import date, timedelta
from typing import Any

from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from farm.herd.models import Animal, Status
from farm.herd.search import due_soon, under_withdrawal
from farm.herd.views.common import farm_of
from farm.herd.views.due import waiting
from farm.herd.views.pens import pens_at_a_glance

SHOWN = 6
WEEK = timedelta(days=7)


def today(request: HttpRequest) -> HttpResponse:
    day = farm_of(request).today()
    here = Animal.objects.filter(status=Status.ACTIVE)
    # Only animals on the farm have a due date.
    births = Animal.objects.filter(due_soon(day))
    due = waiting(day + WEEK)
    context = {
        "today": day,
        "head_count": here.count(),
        "is_empty": not Animal.objects.exists(),
        "births": births.select_related("pen").order_by("due_on", "pk")[:SHOWN],
        "birth_count": births.count(),
        "due": due[:SHOWN],
        "due_count": sum(job["count"] for job in due),
        "ending": _withdrawals_ending(day)[:SHOWN],
        "withheld_count": here.filter(under_withdrawal(day)).count(),
        "pens": pens_at_a_glance(day),
    }
    return render(request, "herd/today.html", context)


def _withdrawals_ending(day: date) -> list[dict[str, Any]]:
    """Animals treated together come clear together, so they share a row."""
    groups = []
    for product in ("meat", "milk"):
        until = f"{product}_until"
        ending = Animal.objects.filter(status=Status.ACTIVE, **{f"{until}__range": (day, day + WEEK)})
        rows = ending.values(until).annotate(count=Count("pk"), first=Min("pk"))
        groups += [{**row, "product": product, "until": row[until]} for row in rows]
    named = Animal.objects.in_bulk([group["first"] for group in groups])
    groups.sort(key=lambda group: group["until"])
    return [{**group, "animal": named[group["first"]]} for group in groups]
