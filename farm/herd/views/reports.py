"""The printable books."""

from datetime import date, timedelta
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.html import format_html_join

from farm.herd.display.periods import Period
from farm.herd.display.reports import REPORTS
from farm.herd.forms.fields import DayField
from farm.herd.models import Species
from farm.herd.views.common import farm_of

PAGE_SIZE = 200


class PeriodForm(forms.Form):
    start = DayField(label="From")
    end = DayField(label="To")
    species = forms.ChoiceField(choices=[("", "All"), *Species.choices], required=False)

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["end"] < self.cleaned_data["start"]:
            self.add_error("end", "The period ends before it starts.")


def period_form(query: QueryDict, today: date) -> PeriodForm:
    return PeriodForm({"start": today - timedelta(days=365), "end": today, **query.dict()})


def report_list(request: HttpRequest) -> HttpResponse:
    return render(request, "herd/reports.html", {"reports": REPORTS})


def report(request: HttpRequest, name: str) -> HttpResponse:
    if name not in REPORTS:
        raise Http404("There is no such report.")
    book, today = REPORTS[name], farm_of(request).today()
    form = period_form(request.GET, today)
    keys: Any = book.select(Period(**form.cleaned_data)) if form.is_valid() else []
    page = Paginator(keys, PAGE_SIZE).get_page(request.GET.get("page"))
    # Thousands of cells: a template loop would take most of the page's time.
    rows = format_html_join("\n", "<tr>" + "<td>{}</td>" * len(book.columns) + "</tr>", book.rows(list(page)))
    context = {"report": book, "form": form, "page": page, "rows": rows, "today": today}
    return render(request, "herd/report.html", context)
