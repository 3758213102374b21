"""The list, one alert, and what people do with it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from farm.accounts.models import User
from farm.alerts import drawing, forms, lifecycle
from farm.alerts.catalogue import RULES
from farm.alerts.models import Alert
from farm.operations import bucket

_FORMS = {"assign": forms.AssignForm, "snooze": forms.SnoozeForm, "close": forms.CloseForm}


def alert_list(request: HttpRequest) -> HttpResponse:
    alerts = Alert.objects.for_display()
    lists = {
        "mine": alerts.unclosed().filter(assigned_to=request.user.pk),
        "snoozed": alerts.with_status(Alert.Status.SNOOZED),
        "closed": alerts.with_status(Alert.Status.CLOSED).order_by("-closed_at"),
    }
    shown = request.GET.get("show", "")
    page = Paginator(lists.get(shown, alerts.awake()), 50).get_page(request.GET.get("page"))
    return render(request, "alerts/list.html", {"page": page, "tab": shown if shown in lists else "open"})


def open_alerts(request: HttpRequest) -> HttpResponse:
    return render(request, "alerts/_open.html")


@require_safe
def alert_page(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    alert = get_object_or_404(Alert.objects.for_display(), pk=pk)
    context = {
        "alert": alert,
        "rule": RULES[alert.kind],
        "chart": alert.chart and drawing.draw(alert.chart),
        "playable": alert.clip and not alert.clip.expired_at and bucket.exists(alert.clip.playable),
        "may_handle": lifecycle.may_handle(request.user, alert),
        "assign": forms.AssignForm(initial={"to": alert.assigned_to_id}),
        "snooze": forms.SnoozeForm(),
        "close": forms.CloseForm(),
        "earlier": Alert.objects.filter(cause=alert.cause).exclude(pk=pk).order_by("-pk")[:5],
    }
    return render(request, "alerts/alert.html", context)


@require_POST
def act(request: HttpRequest, pk: int, action: str) -> HttpResponse:
    assert isinstance(request.user, User)
    alert = get_object_or_404(Alert, pk=pk)
    lifecycle.require_handler(request.user, alert)
    if action == "wake":
        lifecycle.snooze(request.user, alert, 0)
    elif action == "acknowledge":
        lifecycle.acknowledge(request.user, alert)
    elif (form := _FORMS[action](request.POST)).is_valid():
        getattr(lifecycle, action)(request.user, alert, **form.cleaned_data)
    else:
        messages.error(request, " ".join(str(text) for errors in form.errors.values() for text in errors))
        return redirect(alert)
    if request.headers.get("HX-Request"):
        return HttpResponse(status=204, headers={"HX-Trigger": "alerts-changed"})
    return redirect(alert if "stay" in request.POST else "alerts:list")
