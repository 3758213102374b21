"""The rules, their tuning and replay, and who can be judged by them yet."""

from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_safe

from farm.accounts.models import User
from farm.accounts.roles import Ability, needs
from farm.alerts import readiness, tuning
from farm.alerts.catalogue import REPLAYABLE, RULES
from farm.alerts.models import Alert, Kind
from farm.herd.bulk import rows_in
from farm.herd.models import Animal

MOST_NAMED = 50


def _described() -> dict[str, dict[str, Any]]:
    last_month = Alert.objects.filter(raised_at__gte=timezone.now() - timedelta(days=30))
    raised: dict[str, Counter[str]] = defaultdict(Counter)
    for kind, verdict, count in last_month.values_list("kind", "verdict").annotate(Count("pk")):
        raised[kind].update({"all": count, verdict: count})
    return {
        kind: {
            "kind": kind,
            "name": Kind(kind).label,
            "summary": RULES[kind].summary,
            "settings": settings,
            "tuned": any(settings[limit.name] != limit.default for limit in RULES[kind].limits),
            "raised": raised[kind],
        }
        for kind, settings in tuning.current().items()
    }


@require_safe
def rule_list(request: HttpRequest) -> HttpResponse:
    return render(request, "alerts/rules.html", {"rules": _described().values(), "tab": "rules"})


@needs(Ability.MANAGE)
def rule_page(request: HttpRequest, kind: str) -> HttpResponse:
    assert isinstance(request.user, User)
    rule = _described()[kind]
    form = tuning.RuleForm(kind, request.POST if request.method == "POST" else None, initial=rule["settings"])
    if "restore" in request.POST or form.is_valid():
        tuning.change(
            request.user, kind, RULES[kind].defaults if "restore" in request.POST else form.cleaned_data
        )
        messages.success(request, f"“{rule['name']}” is saved.")
        return redirect("alerts:rules")
    return render(request, "alerts/rule.html", {"rule": rule, "form": form, "replayable": kind in REPLAYABLE})


@require_safe
@needs(Ability.MANAGE)
def replay(request: HttpRequest, kind: str) -> HttpResponse:
    """One batch of pens. It asks for the next one itself, with the count so far."""
    from farm.alerts.replay import replay_asked

    if kind not in REPLAYABLE:
        raise Http404
    query = request.GET.dict()
    names = ["start", *(limit.name for limit in RULES[kind].limits)]
    try:
        found, rest = replay_asked(kind, {name: query[name] for name in names if name in query})
    except ValidationError as refusal:
        return render(request, "alerts/_replay.html", {"refusal": refusal.messages})
    count = len(found) + (int(so_far[:9]) if (so_far := query.get("count", "")).isdecimal() else 0)
    return render(request, "alerts/_replay.html", {"found": found, "rest": rest, "count": count})


@require_safe
def watching(request: HttpRequest) -> HttpResponse:
    pens = readiness.of_farm()
    waiting = [
        [pk for pk, each in pen.animals.items() if each.state != readiness.State.WATCHED][:MOST_NAMED]
        for pen in pens
    ]
    names = Animal.with_deleted.only("number", "name")
    animals = {animal.pk: animal for animal in rows_in(names, "pk", (pk for ids in waiting for pk in ids))}
    context = {
        "tab": "watching",
        "pens": [
            (pen, [(animals[pk], pen.animals[pk]) for pk in ids if pk in animals])
            for pen, ids in zip(pens, waiting, strict=True)
        ],
        "days_needed": tuning.current()[Kind.EATING_LESS]["baseline_days"],
    }
    return render(request, "alerts/watching.html", context)
