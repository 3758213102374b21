"""The history of an animal or a pen: its page, its printed report and its CSV."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from farm.herd.changes import may_write
from farm.herd.models import Kind, Pen
from farm.herd.views.common import farm_of, user_of
from farm.observations.history import baselines, evidence, exporting, figures, marks, reading
from farm.observations.history.display import chart, words
from farm.observations.history.forms import NoteForm, PeriodForm
from farm.observations.history.period import Period
from farm.observations.history.reading import History, Subject
from farm.observations.history.views.common import focus_of, period_context, subject_of
from vision.results import BEHAVIOURS

DAYS_A_PAGE, ANIMALS_A_PAGE = 14, 50
MARKS_SHOWN, MARKS_PRINTED = 20, 8


def _context(request: HttpRequest, subject: Subject, most_marks: int, focus: str) -> dict[str, Any]:
    form = PeriodForm(request.GET, farm_of(request), [subject])
    context = period_context(request, form) | {
        "subject": subject,
        "kind": reading.kind_of(subject),
        "here": chart.url_of(subject),
    }
    if not form.is_valid():
        return context
    history, found = History(subject, form.period), marks.marks_of(subject, form.period)
    observed = figures.observed(history.whole.seen)
    return context | {
        "history": history,
        "observed": bool(observed),
        "coverage": words.percent(min(float(figures.ratio(observed, form.period.elapsed.sum())), 1)),
        "days_seen": int(np.count_nonzero(figures.observed(history.days.seen))),
        "summary": words.summary(history.whole),
        "baseline_days": baselines.DAYS,
        "chart": chart.of_history(history, found, focus),
        "marks": found[::-1][:most_marks],
        "more_marks": max(len(found) - most_marks, 0),
    }


@require_safe
def history_page(request: HttpRequest, kind: str, pk: int) -> HttpResponse:
    subject = subject_of(kind, pk)
    context = _context(request, subject, MARKS_SHOWN, focus_of(request))
    if history := context.get("history"):
        period = history.period
        page = Paginator(range(len(period))[::-1], DAYS_A_PAGE).get_page(request.GET.get("page"))
        today = farm_of(request).today()
        context |= {
            "page": page,
            "days": [
                (
                    period.dates[at],
                    period.lengths[at].sum() / figures.HOUR,
                    words.Budget.of(history.days.seen[at]),
                )
                for at in page
            ],
            "untimed": evidence.clips_without_a_time(subject).order_by("-pk")[:3],
            "exports": exporting.ROWS,
        }
        if may_write(user_of(request), Kind.NOTE):
            context["note_form"] = NoteForm(initial={"date": min(period.last, today)})
        if isinstance(subject, Pen):
            context |= _members(request, subject, period)
    return render(request, "history/history.html", context, status=200 if history else 400)


def _members(request: HttpRequest, pen: Pen, period: Period) -> dict[str, Any]:
    """Only the animals that were recognised. A sort puts the lowest share first, or with "-" the highest."""
    members = reading.members(pen, period)
    seen = list(reading.recognised(members, period).items())
    times = np.reshape([seconds for _, seconds in seen], (-1, len(figures.STATES)))
    shares, brief, rows = figures.shares(times), figures.glimpsed(times), list(range(len(seen)))
    sort = request.GET.get("sort", "")
    if sort.removeprefix("-") in BEHAVIOURS:
        column = shares[:, BEHAVIOURS.index(sort.removeprefix("-"))] * (-1 if sort.startswith("-") else 1)
        rows = np.lexsort((column, brief | np.isnan(column))).tolist()
    page = Paginator(rows, ANIMALS_A_PAGE).get_page(request.GET.get("animals"))
    return {
        "members": [
            (seen[at][0], words.duration(times[at].sum()), map(words.percent, shares[at]), brief[at])
            for at in page
        ],
        "members_page": page,
        "unrecognised": members.count() - len(rows),
        "sorts": [
            (
                name,
                f"-{name}" if sort == name else name,
                {name: "ascending", f"-{name}": "descending"}.get(sort),
            )
            for name in BEHAVIOURS
        ],
    }


@require_safe
def report(request: HttpRequest, kind: str, pk: int) -> HttpResponse:
    subject = subject_of(kind, pk)
    context = _context(request, subject, MARKS_PRINTED, focus="")
    if "history" not in context:
        return redirect(f"{chart.url_of(subject)}?{request.GET.urlencode()}")
    return render(request, "history/report.html", context)


@require_safe
def export(request: HttpRequest, kind: str, pk: int) -> HttpResponse:
    subject = subject_of(kind, pk)
    return csv_of(request, [subject], str(subject), chart.url_of(subject))


def csv_of(request: HttpRequest, subjects: Sequence[Subject], name: str, page: str) -> HttpResponse:
    """Goes back to `page`, which says what is wrong, if the export cannot be made."""
    farm, by = farm_of(request), request.GET.get("by", "day")
    form, back = PeriodForm(request.GET, farm, subjects), f"{page}?{request.GET.urlencode()}"
    if not form.is_valid() or not subjects:
        return redirect(back)
    try:
        if by not in exporting.ROWS:
            raise ValidationError("An export is by day, hour or bout.")
        content = exporting.as_csv(subjects, form.period, by, farm.simulated)
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))
        return redirect(back)
    file = f"{slugify(name) or 'history'}-{by}s-{form.period.first}-to-{form.period.last}.csv"
    headers = {"Content-Disposition": content_disposition_header(True, file)}
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers=headers)
