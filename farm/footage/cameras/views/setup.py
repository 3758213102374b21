"""The pages on which a manager sets up cameras, zones and retention."""

from collections.abc import Callable
from typing import cast

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.forms.models import model_to_dict
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from farm.accounts.models import User
from farm.accounts.roles import Ability, needs
from farm.footage import space
from farm.footage.cameras import changes, retention
from farm.footage.cameras.forms import CameraForm, RetentionForm, ZoneForm
from farm.footage.cameras.models import Camera, Retention, Zone
from farm.footage.models import Clip


def _attempt[Result](form: forms.BaseForm, deed: Callable[[], Result]) -> Result | None:
    """What the deed returns, if the form is valid and it is not refused. The form takes the refusal."""
    if form.is_valid():
        try:
            return deed()
        except ValidationError as error:
            for field, errors in error.update_error_dict({}).items():
                form.add_error(field if field in form.fields else None, errors)
    return None


def _posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


@needs(Ability.MANAGE)
@sensitive_post_parameters()
def edit_camera(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    """The page posts with htmx and keeps its fields, so a typed password never has to be sent back."""
    user, saved = cast(User, request.user), get_object_or_404(Camera, pk=pk) if pk else None
    is_folder = bool(saved.folder) if saved else "folder" in request.GET
    initial = model_to_dict(saved) if saved else {"enabled": True, "pen": request.GET.get("pen")}
    has_password = bool(saved and saved.sealed_password)
    form = CameraForm(_posted(request), initial=initial, is_folder=is_folder, has_password=has_password)
    camera, trial = Camera.objects.filter(pk=pk or 0).first() or Camera(), None
    if "test" in request.POST:
        form.fields["name"].required = False
        trial = _attempt(form, lambda: changes.try_camera(user, camera, **form.given()))
    elif _attempt(form, lambda: changes.save_camera(user, camera, **form.given())):
        messages.success(request, f"Saved {camera}.")
        wall = redirect("cameras:wall")
        return HttpResponseClientRedirect(wall.url) if request.headers.get("HX-Request") else wall
    context: dict[str, object] = {"form": form, "camera": saved, "trial": trial, "is_folder": is_folder}
    context["refused"] = saved.taken_files.exclude(refusal="").order_by("-pk")[:10] if saved else None
    partial = request.headers.get("HX-Request")
    return render(request, "cameras/_outcome.html" if partial else "cameras/edit.html", context)


@require_POST
@needs(Ability.MANAGE)
def delete_camera(request: HttpRequest, pk: int) -> HttpResponse:
    camera = get_object_or_404(Camera, pk=pk)
    changes.delete_camera(cast(User, request.user), camera)
    messages.success(request, f"Removed {camera}. What it saw is kept.")
    return redirect("cameras:wall")


@needs(Ability.MANAGE)
def edit_zone(request: HttpRequest, pk: int, zone_pk: int | None = None) -> HttpResponse:
    camera = get_object_or_404(Camera, pk=pk)
    zone = (
        get_object_or_404(camera.zones, pk=zone_pk) if zone_pk else Zone(camera=camera, kind=Zone.Kind.FEEDER)
    )
    form = ZoneForm(_posted(request), instance=zone)
    if _attempt(form, lambda: changes.save_zone(cast(User, request.user), zone)):
        messages.success(request, f"Saved {zone}. It counts from now on.")
        return redirect("cameras:zones", pk)
    context = {"camera": camera, "form": form, "zone": zone, "zones": camera.zones.exclude(pk=zone_pk or 0)}
    return render(request, "cameras/zone.html", context)


@require_POST
@needs(Ability.MANAGE)
def delete_zone(request: HttpRequest, pk: int, zone_pk: int) -> HttpResponse:
    changes.delete_zone(cast(User, request.user), get_object_or_404(Zone, camera=pk, pk=zone_pk))
    return redirect("cameras:zones", pk)


@needs(Ability.MANAGE)
def edit_retention(request: HttpRequest) -> HttpResponse:
    form = RetentionForm(_posted(request), instance=Retention.current())
    if _attempt(form, lambda: changes.save_retention(cast(User, request.user), form.instance)):
        messages.success(request, "Saved. Video that is now too old goes within a few minutes.")
        return redirect("cameras:retention")
    kept = Clip.objects.filter(from_camera=True, expired_at=None)
    context = {
        "form": form,
        "free": space.free_bytes() / space.GB,
        "stored": retention.stored_bytes() / space.GB,
        "oldest": kept.order_by("recorded_at").values_list("recorded_at", flat=True).first(),
        "low_disk": space.is_low() and space.warning(),
    }
    return render(request, "cameras/retention.html", context)
