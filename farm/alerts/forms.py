from typing import Any

from django import forms

from farm.alerts import lifecycle
from farm.alerts.models import Alert, Kind, Recipient, Sending

# Never sent back to the browser, like a password, but readable while it is typed.
_PLAIN = {"type": "text", "autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}


class AssignForm(forms.Form):
    to = forms.ModelChoiceField(
        lifecycle.assignable(), label="Assigned to", required=False, empty_label="Nobody"
    )


class SnoozeForm(forms.Form):
    hours = forms.TypedChoiceField(
        label="Snooze for",
        coerce=int,
        initial=4,
        choices=[
            (1, "1 hour"),
            (4, "4 hours"),
            (12, "12 hours"),
            (24, "1 day"),
            (72, "3 days"),
            (168, "1 week"),
        ],
    )


class CloseForm(forms.Form):
    verdict = forms.ChoiceField(choices=Alert.Verdict.choices, required=False)
    note = forms.CharField(label="What did you find?", max_length=200, required=False)


def _secret(label: str, help_text: str, hidden: bool) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"} if hidden else _PLAIN)
    return forms.CharField(
        label=label, help_text=help_text, max_length=1000, required=False, strip=not hidden, widget=widget
    )


class RecipientForm(forms.ModelForm[Recipient]):
    push_address = _secret(
        "Push address",
        "For example ntfy://a-long-secret-topic for the ntfy app, or an Apprise address for Pushover, "
        "Telegram, Gotify, Signal, Slack or Discord. It is never shown again.",
        hidden=False,
    )
    forget_push = forms.BooleanField(label="Stop push messages", required=False)
    wanted = forms.MultipleChoiceField(
        label="Send these at once", choices=Kind.choices, required=False, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Recipient
        fields = ["email", "quiet_from", "quiet_until", "urgent_wakes", "digest_at"]
        widgets = dict.fromkeys(
            ("quiet_from", "quiet_until", "digest_at"), forms.TimeInput({"type": "time"}, "%H:%M")
        )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["wanted"] = [kind for kind in Kind.values if kind not in self.instance.muted]

    def chosen(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        wanted = given.pop("wanted")
        given["muted"] = [kind for kind in Kind.values if kind not in wanted]
        given["push_address"] = "" if given.pop("forget_push") else given["push_address"] or None
        return given


class SendingForm(forms.ModelForm[Sending]):
    password = _secret("Password", "Leave it empty to keep the one that is saved.", hidden=True)
    push_servers = forms.CharField(
        label="The farm's own push servers",
        required=False,
        max_length=5000,
        help_text="Such as ntfy.farm.example:443, with spaces between. Anyone who can sign in may have "
        "messages posted to these, and to no other server of their choosing.",
    )

    class Meta:
        model = Sending
        fields = ["site", "host", "port", "security", "username", "sender"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["push_servers"] = " ".join(self.instance.push_servers)

    def chosen(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        given["push_servers"] = given["push_servers"].replace(",", " ").split()
        return given | {"password": given["password"] or None}
