"""The manager's pages for webhooks and their log."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from farm.accounts.roles import Ability, needs
from farm.accounts.views import signed_in
from farm.integrations.models import Delivery, EventType, Webhook
from farm.integrations.webhooks import managing

PAGE_SIZE = 25


class WebhookForm(forms.ModelForm[Webhook]):
    events = forms.MultipleChoiceField(
        label="Send when", choices=EventType.choices, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Webhook
        fields = managing.SETTINGS
        widgets = {"url": forms.URLInput({"placeholder": "https://"})}
        labels = {
            "camera_clips": "Include cameras’ clips",
            "allow_private": "This host is on the farm’s own network",
            "active": "Switched on",
        }
        help_texts = {
            "name": "Optional.",
            "camera_clips": "Each camera makes one a minute.",
            "allow_private": "Without this, nothing is sent to a private address or to this computer.",
        }


def _show_secret(request: HttpRequest, webhook: Webhook, secret: str) -> HttpResponse:
    return render(request, "integrations/secret.html", {"webhook": webhook, "secret": secret})


@needs(Ability.MANAGE)
@never_cache
def webhooks(request: HttpRequest) -> HttpResponse:
    form = WebhookForm(request.POST or None, initial={"events": [EventType.ALERT_RAISED]})
    del form.fields["active"]
    if form.is_valid():
        try:
            return _show_secret(request, form.instance, managing.add(signed_in(request), form.instance))
        except ValidationError as error:
            form.add_error(None, error)
    tried = Delivery.objects.filter(webhook=OuterRef("pk")).exclude(attempts=[]).order_by("-pk")
    listed = Webhook.objects.annotate(latest=Subquery(tried.values("status")[:1])).order_by("pk")
    return render(request, "integrations/webhooks.html", {"form": form, "webhooks": listed})


@needs(Ability.MANAGE)
def webhook(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(Webhook, pk=pk)
    form = WebhookForm(request.POST or None, instance=Webhook.objects.get(pk=pk))
    if form.is_valid():
        try:
            managing.edit(signed_in(request), form.instance)
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, "Saved.")
            return redirect(stored)
    page = Paginator(stored.deliveries.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"webhook": stored, "form": form, "page": page}
    context["awaited"] = stored.active and any(delivery.is_imminent for delivery in page)
    return render(request, "integrations/webhook.html", context)


@needs(Ability.MANAGE)
@require_POST
@never_cache
def renew_secret(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(Webhook, pk=pk)
    return _show_secret(request, stored, managing.renew_secret(signed_in(request), stored))


@needs(Ability.MANAGE)
@require_POST
def send(request: HttpRequest, pk: int, delivery: int | None = None) -> HttpResponse:
    stored = get_object_or_404(Webhook, pk=pk)
    try:
        if delivery is None:
            managing.send_test(signed_in(request), stored)
        else:
            managing.send_again(signed_in(request), get_object_or_404(stored.deliveries, pk=delivery))
    except ValidationError as error:
        messages.error(request, error.message)
    return redirect(stored)


@needs(Ability.MANAGE)
@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    stored = get_object_or_404(Webhook, pk=pk)
    messages.success(request, f"Nothing more is sent to {stored}.")
    stored.delete()
    return redirect("integrations:webhooks")
