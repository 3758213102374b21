from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from farm.footage.cameras.models import Retention, Zone
from farm.herd.models import Pen
from farm.observations.models import Reader


class UnechoedInput(forms.TextInput):
    """Shows the saved address and never a typed one, which may have a password in it."""

    saved = ""

    def format_value(self, value: Any) -> str | None:
        return self.saved or None


def _address(label: str, help_text: str) -> forms.CharField:
    plain = {"autocomplete": "off", "autocapitalize": "none", "spellcheck": "false"}
    return forms.CharField(
        label=label, required=False, max_length=1000, help_text=help_text, widget=UnechoedInput(plain)
    )


class CameraForm(forms.Form):
    name = forms.CharField(max_length=100)
    pen = forms.ModelChoiceField(
        Pen.objects.all(), required=False, empty_label="No pen", help_text="The pen that it watches."
    )
    url = _address("Address", "Such as rtsp://192.168.1.20:554/stream1. The camera's manual gives the path.")
    username = forms.CharField(
        label="User name", required=False, max_length=100, widget=forms.TextInput({"autocomplete": "off"})
    )
    password = forms.CharField(
        required=False,
        strip=False,
        max_length=200,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    substream_url = _address(
        "Substream",
        "Optional. Its smaller picture is analysed, which is less work but too coarse for most tags.",
    )
    folder = forms.CharField(
        label="Folder on the server",
        required=False,
        max_length=1000,
        help_text="Where a recorder drops one camera's clips. They are copied once complete, and left there.",
    )
    readers = forms.ModelMultipleChoiceField(
        Reader.objects.all(), label="EID readers in view", required=False, widget=forms.CheckboxSelectMultiple
    )
    enabled = forms.BooleanField(label="Record and analyse", required=False)

    def __init__(self, *args: Any, is_folder: bool, has_password: bool, **options: Any) -> None:
        super().__init__(*args, **options)
        for name in ("url", "substream_url"):
            self.fields[name].widget.saved = self.initial.get(name, "")
        if has_password:
            self.fields["password"].help_text = "One is stored. Leave this empty to keep it."
        self.fields["folder" if is_folder else "url"].required = True
        for name in ("url", "username", "password", "substream_url") if is_folder else ("folder",):
            del self.fields[name]
        if not Reader.objects.exists():
            del self.fields["readers"]

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value or name != "password"}


class PointsField(forms.CharField):
    """Percentages, as in "10,20 40,20 40,60", so that a zone can be typed as well as drawn."""

    def prepare_value(self, value: Any) -> Any:
        return (
            value if not isinstance(value, list) else " ".join(f"{100 * x:g},{100 * y:g}" for x, y in value)
        )

    def to_python(self, value: Any) -> Any:
        try:
            return [[float(share) / 100 for share in point.split(",")] for point in (value or "").split()]
        except ValueError:
            raise ValidationError("Draw on the picture, or give points such as 10,20 40,20 40,60.") from None


class ZoneForm(forms.ModelForm[Zone]):
    points = PointsField(help_text="Percent across and down. Drawing on the picture fills this in.")

    class Meta:
        model = Zone
        fields = ["kind", "name", "pen", "points"]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["kind"].disabled = self.instance.pk is not None


class RetentionForm(forms.ModelForm[Retention]):
    class Meta:
        model = Retention
        fields = ["days", "evidence_days", "upload_days", "most_gb", "floor_gb"]
