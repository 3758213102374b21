"""A clip's page, and what it fetches while it plays."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST, require_safe

from farm.accounts.models import User
from farm.footage import changes, depth
from farm.footage.forms import PlaceAndTimeForm
from farm.footage.models import Clip, Job
from farm.footage.streaming import file_response
from farm.observations.timeline import Timeline, asked_moment, overlay
from farm.operations import bucket

# Analysis waits while a copy is made, so a longer video is converted only when someone asks.
COPIED_UNASKED_SECONDS = 600
READINGS_SHOWN = 100


def _clip(pk: int) -> Clip:
    return get_object_or_404(Clip.objects.select_related("pen", "camera", "uploaded_by"), pk=pk)


def _gone() -> HttpResponse:
    return JsonResponse({"detail": "This clip's video has expired.", "code": "expired"}, status=410)


def _player(clip: Clip) -> dict[str, Any]:
    copy = clip.jobs.filter(kind=Job.Kind.COPY).first()  # read first: it goes only once the copy exists
    files = {"ready": bucket.exists(clip.playable), "stored": bucket.exists(clip.original)}
    return {"clip": clip, "copy": copy, "has_depth": depth.detector() is not None, **files}


def _neighbours(clip: Clip) -> dict[str, Clip | None]:
    if clip.camera_id is None:
        return {}
    clips = Clip.objects.filter(camera=clip.camera_id).order_by("recorded_at")
    return {
        "earlier": clips.filter(recorded_at__lt=clip.recorded_at).last(),
        "later": clips.filter(recorded_at__gt=clip.recorded_at).first(),
    }


def clip_page(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    clip, t = _clip(pk), asked_moment(request)
    known: dict[str, Any] = {"pen": clip.pen_id, "recorded_at": clip.recorded_at if clip.time_known else None}
    known["readers"] = clip.readers.all()
    form = PlaceAndTimeForm(request.POST if request.method == "POST" else None, initial=known)
    if form.is_valid():
        moved = form.cleaned_data["recorded_at"] if "recorded_at" in form.changed_data else None
        try:
            changes.correct(
                request.user, clip, form.cleaned_data["pen"], moved, form.cleaned_data.get("readers")
            )
        except ValidationError as error:
            form.add_error(None, error)
        else:
            messages.success(request, "Saved. Sightings, links and alerts now follow this pen and time.")
            return redirect(clip)
    if clip.is_photo or (clip.duration or float("inf")) <= COPIED_UNASKED_SECONDS:
        changes.ask_for_copy(clip)
    readings = (
        clip.readings.exclude(number="", waiting=False).select_related("animal", "track").order_by("t", "pk")
    )
    context = {
        "form": form,
        "timeline": Timeline(clip, t),
        "readings": readings[:READINGS_SHOWN],
        "readings_left_out": max(readings.count() - READINGS_SHOWN, 0),
        "last_span": clip.spans.order_by("index").last(),
        "neighbours": _neighbours(clip),
        "may_delete": changes.may_delete(request.user, clip),
    }
    return render(request, "footage/clip.html", context | _player(clip))


def player(request: HttpRequest, pk: int) -> HttpResponse:
    clip = _clip(pk)
    if request.method == "POST":
        changes.ask_for_copy(clip)
    return render(request, "footage/_player.html", _player(clip))


@require_safe
def timeline(request: HttpRequest, pk: int) -> HttpResponse:
    clip = _clip(pk)
    return render(
        request, "footage/_timeline.html", {"clip": clip, "timeline": Timeline(clip, asked_moment(request))}
    )


@gzip_page
@require_safe
def boxes(request: HttpRequest, pk: int) -> HttpResponse:
    return JsonResponse(
        overlay(_clip(pk), asked_moment(request)), json_dumps_params={"separators": (",", ":")}
    )


@require_safe
def media(request: HttpRequest, pk: int) -> HttpResponseBase:
    """`?as_recorded` is for a page that will see for itself whether the browser can play the original."""
    clip = _clip(pk)
    if clip.expired_at:
        return _gone()
    if "as_recorded" in request.GET and not bucket.exists(clip.playable):
        return file_response(request, clip.original, clip.mime_type)
    copy_type = "image/jpeg" if clip.is_photo else "video/mp4"
    return file_response(request, clip.playable, clip.mime_type if clip.browser_playable else copy_type)


@require_safe
def thumbnail(request: HttpRequest, pk: int) -> HttpResponseBase:
    response = file_response(request, _clip(pk).thumbnail, "image/jpeg")
    response["Cache-Control"] = "private, max-age=3600"
    return response


@require_safe
def original(request: HttpRequest, pk: int) -> HttpResponseBase:
    clip = _clip(pk)
    if clip.expired_at:
        return _gone()
    response = file_response(request, clip.original, "application/octet-stream")
    response["Content-Disposition"] = content_disposition_header(True, clip.name) or "attachment"
    return response


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    clip = _clip(pk)
    try:
        changes.retry(request.user, clip)
    except ValidationError as error:
        messages.info(request, error.message)
    return redirect(clip)


@require_POST
def reanalyse(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    clip = _clip(pk)
    try:
        changes.reanalyse(request.user, clip)
    except ValidationError as error:
        messages.error(request, error.message)
    return redirect(clip)


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    assert isinstance(request.user, User)
    clip = _clip(pk)
    try:
        changes.delete(request.user, clip)
    except ValidationError as error:
        messages.error(request, error.message)
        return redirect(clip)
    messages.success(request, f"Deleted “{clip.name}” and everything found in it.")
    return redirect("footage:clips")
