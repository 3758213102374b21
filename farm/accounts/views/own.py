"""Pages about the signed-in person's own password and tokens."""

from django.contrib import messages
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from farm.accounts import forms, people
from farm.accounts.views import signed_in


class Account(SuccessMessageMixin[PasswordChangeForm], PasswordChangeView):
    template_name = "accounts/account.html"
    form_class = forms.ChangePasswordForm
    success_url = reverse_lazy("accounts:account")
    success_message = "Your password is changed, and your other devices are signed out."


@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = forms.TokenForm(user, request.POST or None)
    secret = None
    if form.is_valid():
        secret = people.make_token(
            user, form.cleaned_data["name"], form.cleaned_data["role"], form.expires_at()
        )
        form = forms.TokenForm(user)
    context = {"form": form, "secret": secret, "tokens": people.visible_tokens(user)}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(people.visible_tokens(signed_in(request)), pk=pk)
    token.delete()
    messages.success(request, f"The token “{token}” no longer works.")
    return redirect("accounts:tokens")
