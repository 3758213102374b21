from datetime import datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.password_validation import validate_password
from django.utils import timezone

from farm.accounts import people, setup
from farm.accounts.models import Farm, User
from farm.accounts.roles import Role

PASSWORD_HELP = "At least 8 characters. A few ordinary words work well."


@cache
def time_zones() -> list[tuple[str, str]]:
    # Etc/GMT+5 is five hours behind Greenwich and has no summer time, which nobody expects.
    names = [name for name in available_timezones() if "/" in name and not name.startswith("Etc/")]
    return [(name, name.replace("_", " ")) for name in ["UTC", *sorted(names)]]


class FarmForm(forms.ModelForm[Farm]):
    time_zone = forms.ChoiceField(choices=time_zones, help_text="Days start and end by this clock.")

    class Meta:
        model = Farm
        fields = ["name", "time_zone", "weight_unit"]
        labels = {"name": "Farm name", "weight_unit": "Weights in"}


class CodeForm(forms.Form):
    code = forms.CharField(
        label="Set-up code",
        max_length=100,
        help_text="It is in the terminal where you started Bellwether.",
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none", "autofocus": True}),
    )

    def clean_code(self) -> str:
        if not setup.is_code(self.cleaned_data["code"]):
            raise forms.ValidationError("That is not the code in the terminal.")
        return str(self.cleaned_data["code"])


class NewPersonForm(forms.ModelForm[User]):
    name = forms.CharField(
        label="Your name", max_length=100, widget=forms.TextInput({"autocomplete": "name"})
    )
    password = forms.CharField(
        strip=False,
        help_text=PASSWORD_HELP,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}, render_value=True),
    )

    class Meta:
        model = User
        fields = ["name", "username"]
        field_classes = {"username": auth_forms.UsernameField}

    def clean_username(self) -> str:
        return User.normalize_username(self.cleaned_data["username"])

    def person(self) -> User:
        self.instance.set_password(self.cleaned_data["password"])
        return self.instance


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "That username and password do not match.",
    }


class ResetForm(auth_forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        self.fields["new_password2"].label = "New password again"
        self.fields["new_password2"].help_text = ""


class ChangePasswordForm(ResetForm, auth_forms.PasswordChangeForm):
    pass


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.STAFF)


class InviteForm(RoleForm):
    name = forms.CharField(max_length=100)
    field_order = ["name", "role"]


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What will use it")
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[("", "Never"), (1, "In a day"), (30, "In 30 days"), (90, "In 90 days"), (365, "In a year")],
        coerce=int,
        required=False,
    )

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [(role.value, role.label) for role in people.token_roles(user)]
        self.fields["role"] = forms.ChoiceField(choices=choices, initial=Role.READONLY)
        self.order_fields(["name", "role"])

    def expires_at(self) -> datetime | None:
        days = self.cleaned_data["days"]
        return timezone.now() + timedelta(days=days) if days else None
