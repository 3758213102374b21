"""The rules as this farm has tuned them."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction

from farm.accounts.models import User
from farm.accounts.roles import Ability, require
from farm.alerts.catalogue import RULES
from farm.alerts.models import Alert, Pulse, Rule

HERD_PULSE = "herd"

Settings = dict[str, float]


def current() -> dict[str, Settings]:
    changes = dict(Rule.objects.values_list("kind", "changes"))
    return {kind: entry.defaults | changes.get(kind, {}) for kind, entry in RULES.items()}


class RuleForm(forms.Form):
    enabled = forms.BooleanField(label="Raise this alert", required=False)
    urgent = forms.BooleanField(label="Urgent: it is sent in quiet hours too", required=False)

    def __init__(self, kind: str, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for limit in RULES[kind].limits:
            number = forms.IntegerField if isinstance(limit.default, int) else forms.FloatField
            self.fields[limit.name] = number(
                label=limit.label,
                min_value=limit.least,  # type: ignore[arg-type]
                max_value=limit.most,  # type: ignore[arg-type]
                help_text=f"{limit.default:g} by default.",
            )


def checked(kind: str, changes: Mapping[str, Any]) -> Settings:
    """The rule's settings as they would be after these changes."""
    if unknown := changes.keys() - RULES[kind].defaults.keys():
        raise ValidationError(dict.fromkeys(unknown, "This rule has no such limit."))
    form = RuleForm(kind, current()[kind] | dict(changes))
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    return form.cleaned_data


@transaction.atomic
def change(user: User, kind: str, changes: Mapping[str, Any]) -> None:
    require(user, Ability.MANAGE)
    settings, defaults = checked(kind, changes), RULES[kind].defaults
    Rule(kind, {name: value for name, value in settings.items() if value != defaults[name]}).save()
    if not settings["enabled"]:
        Alert.objects.filter(kind=kind).close(resolution="Its rule was switched off.")
    Pulse.objects.filter(name=HERD_PULSE).update(mark="")  # so that the herd is judged again at once
