"""How each person is told, and how the farm sends."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from farm.accounts.models import User
from farm.accounts.roles import Ability, needs
from farm.alerts.delivery import choices
from farm.alerts.forms import RecipientForm, SendingForm
from farm.alerts.models import Sending

MOST_SHOWN = 20


def _saved(request: HttpRequest, form: RecipientForm | SendingForm, save: Callable[..., Any]) -> bool:
    if not form.is_valid():
        return False
    try:
        save(request.user, **form.chosen())
    except ValidationError as refusal:
        form.add_error(None, refusal)
        return False
    messages.success(request, "Saved.")
    return True


@sensitive_post_parameters("push_address")
def notifications(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    form = RecipientForm(request.POST or None, instance=choices.recipient_of(request.user))
    if _saved(request, form, choices.choose):
        return redirect("alerts:notifications")
    deliveries = choices.deliveries_shown_to(request.user).filter(recipient=request.user.pk)
    context = {
        "tab": "notifications",
        "form": form,
        "recipient": choices.recipient_of(request.user),
        "sending": Sending.current(),
        "deliveries": deliveries.select_related("alert")[:MOST_SHOWN],
    }
    return render(request, "alerts/notifications.html", context)


@require_POST
def send_test(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    try:
        choices.send_test(request.user)
        messages.success(request, "A test will be sent within ten seconds.")
    except ValidationError as refusal:
        messages.error(request, refusal.message)
    return redirect("alerts:notifications")


@sensitive_post_parameters("password")
@needs(Ability.MANAGE)
def sending(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    current = Sending.current()
    site = current.site if current.host else current.site or request.build_absolute_uri("/").rstrip("/")
    form = SendingForm(request.POST or None, instance=current, initial={"site": site})
    if _saved(request, form, choices.set_up):
        return redirect("alerts:sending")
    deliveries = choices.deliveries_shown_to(request.user).select_related("alert", "recipient__user")
    context = {"form": form, "deliveries": deliveries[:MOST_SHOWN], "everyones": True}
    return render(request, "alerts/sending.html", context)
