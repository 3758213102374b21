"""Doses, boosters and reminders that are waiting, and ticking them off."""

from datetime import date, timedelta
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import Count, F, Min, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from farm.herd.changes import may_write
from farm.herd.display import describe
from farm.herd.forms.due import DueForm, tick
from farm.herd.models import Event, Kind
from farm.herd.views.common import farm_of, form_options, page_of, saved, user_of

PAGE_SIZE = 200
_IN_COURSE = Q(doses__isnull=False, doses__gt=F("doses_given"))


def waiting(up_to: date) -> list[dict[str, Any]]:
    """One row for each job, however many animals it is for."""
    # Grouped by the columns of an index, which spares the database from sorting every event.
    columns = ("pending_on", "kind", "name", "doses", "doses_given")
    groups = (
        Event.objects.filter(pending_on__lte=up_to).values_list(*columns).annotate(Count("pk"), Min("pk"))
    )
    jobs: dict[tuple[Any, ...], dict[str, Any]] = {}
    for day, kind, name, doses, given, count, first in groups:
        is_dose = doses is not None and given is not None and doses > given
        job = {"pending_on": day, "kind": kind, "name": name, "is_dose": is_dose, "count": 0, "first": first}
        job = jobs.setdefault((day, name, kind, is_dose), job)
        job.update(count=job["count"] + count, first=min(job["first"], first))
    return [jobs[key] for key in sorted(jobs)]


def due_list(request: HttpRequest) -> HttpResponse:
    today = farm_of(request).today()
    jobs = waiting(today + timedelta(days=366))
    page = Paginator(jobs, 100).get_page(request.GET.get("page"))
    return render(request, "herd/due_list.html", {"page": page, "today": today})


def due(request: HttpRequest, pk: int) -> HttpResponse:
    """The job that this event is part of: the same medicine or reminder, due on the same day."""
    job = get_object_or_404(Event, pk=pk)
    if job.pending_on is None:
        unsaved = " Nothing was saved." if request.method == "POST" else ""
        messages.info(request, f"That is no longer waiting.{unsaved}")
        return redirect("herd:due-list")
    same = Event.objects.filter(pending_on=job.pending_on, kind=job.kind, name=job.name)
    same = same.filter(_IN_COURSE if job.doses_left else ~_IN_COURSE)
    if "alone" in request.GET:
        same = same.filter(pk=pk)
    rows = same.order_by("animal__pen_id", "animal__sort_key", "pk")
    page, events = page_of(request, rows, PAGE_SIZE, Event.objects.select_related("animal__pen"))
    others = same.exclude(pk__in=[event.pk for event in events])
    form = DueForm(
        job=job,
        shown=events,
        others=others,
        other_count=page.paginator.count - len(events),
        **form_options(request),
    )
    allowed = may_write(user_of(request), Kind.DOSE if form.is_dose else job.kind)
    if form.is_bound and not allowed:
        raise PermissionDenied("Your role cannot record this.")
    if "repeat" in request.POST and form.ticked:
        ids = ",".join(str(event.animal_id) for event in form.ticked)
        return redirect(f"{reverse('herd:record', args=[job.kind])}?like={job.pk}&booster=1&ids={ids}")
    if saved(request, form):
        return redirect(job.animal if "alone" in request.GET else "herd:today")
    ticks = [
        (event, tick(event), not form.is_bound or event in form.ticked, describe.dose(event))
        for event in events
    ]
    context = {"form": form, "job": job, "page": page, "rows": ticks, "allowed": allowed}
    return render(request, "herd/due.html", context)
