"""Pens: who is there, and who was."""

from datetime import date
from typing import Any

from django import forms
from django.db.models import Count, F, Q, QuerySet, Value
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from farm.accounts.roles import Ability, needs
from farm.herd.forms.animals import PlainForm
from farm.herd.forms.fields import DayField
from farm.herd.lookup import pens_with_head_counts, stays_on
from farm.herd.models import Animal, Move, Pen
from farm.herd.rules.numbering import natural_key
from farm.herd.search import due_soon, under_withdrawal
from farm.herd.views.common import farm_of, form_options, form_page, page_of, recordable, user_of

PAGE_SIZE = 100


def pens_at_a_glance(today: date) -> list[dict[str, Any]]:
    def of_each_pen(name: str, condition: Q) -> QuerySet[Any, Any]:
        # The sum keeps SQLite on the condition's index, which is far shorter than that of pens.
        return Animal.objects.filter(condition).values_list(Value(name), F("pen") + 0).annotate(Count("pk"))

    pens = sorted(pens_with_head_counts(), key=lambda pen: natural_key(pen.name))
    rows = {pen.pk: {"pen": pen, "count": pen.head_count, "withheld": 0, "due": 0} for pen in pens}
    withheld, due = of_each_pen("withheld", under_withdrawal(today)), of_each_pen("due", due_soon(today))
    for name, pk, count in withheld.union(due, all=True):
        if pk in rows:
            rows[pk][name] = count
    return list(rows.values())


def pen_list(request: HttpRequest) -> HttpResponse:
    return render(request, "herd/pens.html", {"pens": pens_at_a_glance(farm_of(request).today())})


@needs(Ability.RECORD)
def add(request: HttpRequest) -> HttpResponse:
    return form_page(
        request, PlainForm(record=Pen(), **form_options(request)), "Add a pen", reverse("herd:pens")
    )


class DayForm(forms.Form):
    on = DayField(required=False, label="Who was here on")


def pen_page(request: HttpRequest, pk: int) -> HttpResponse:
    pen = get_object_or_404(Pen.with_deleted, pk=pk)
    if pen.deleted_in_id:
        return redirect("herd:change", pen.deleted_in_id)
    farm, past = farm_of(request), request.GET.get("show") == "past"
    form = DayForm(request.GET)
    present = pen.moves.filter(until=None)
    if form.is_valid() and (day := form.cleaned_data["on"]):
        stays = stays_on(day, farm.zone).filter(pen=pen).order_by("animal__sort_key", "pk")
    elif past:
        stays = pen.moves.filter(until__isnull=False).order_by("-until", "-pk")
    else:
        stays = present.order_by("animal__sort_key", "pk")
    page, shown = page_of(request, stays, PAGE_SIZE, Move.objects.select_related("animal__pen"))
    context = {
        "pen": pen,
        "head_count": present.count(),
        "past": past,
        "form": form,
        "page": page,
        "stays": shown,
        "today": farm.today(),
        "kinds": recordable(user_of(request)),
    }
    return render(request, "herd/pen.html", context)
