"""The buttons of the teaching pages. Each calls what the API calls, and shows a refusal as a notice."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from rest_framework import exceptions

from farm.accounts.models import User
from farm.accounts.roles import Ability, needs
from farm.teaching import exporting, frames, reanalysis, runs, versions
from farm.teaching import serializers as shapes
from farm.teaching.models import Frame, Run, Version
from farm.teaching.serializers import checked

Action = Callable[..., Any]


def _button(ability: Ability) -> Callable[[Action], Callable[..., HttpResponseBase]]:
    """The action returns a response, where to go next, or None for the overview."""

    def decorate(action: Action) -> Callable[..., HttpResponseBase]:
        @wraps(action)
        def view(request: HttpRequest, **named: int) -> HttpResponseBase:
            target = None
            try:
                target = action(request, cast(User, request.user), **named)
            except ValidationError as refusal:
                messages.error(request, " ".join(refusal.messages))
            except exceptions.ValidationError as refusal:
                for field, reasons in cast(dict[str, list[str]], refusal.detail).items():
                    messages.error(request, f"{field.title()}: {reasons[0]}")
            return target if isinstance(target, HttpResponseBase) else redirect(target or "teaching:overview")

        return require_POST(needs(ability)(view))

    return decorate


@_button(Ability.REVIEW)
def pick(request: HttpRequest, user: User) -> None:
    runs.pick(user, **checked(shapes.PickSerializer, request.POST))


@_button(Ability.REVIEW)
def cancel(request: HttpRequest, user: User, pk: int) -> None:
    runs.cancel(user, get_object_or_404(Run, pk=pk))


@_button(Ability.REVIEW)
def delete_frame(request: HttpRequest, user: User, pk: int) -> str:
    frames.delete(user, get_object_or_404(Frame, pk=pk))
    messages.success(request, "The frame and its picture are deleted.")
    return "teaching:frames"


@_button(Ability.MANAGE)
def export(request: HttpRequest, user: User) -> HttpResponseBase:
    return exporting.download(request, user, **checked(shapes.FrameExportSerializer, request.POST))


@_button(Ability.MANAGE)
def improve(request: HttpRequest, user: User) -> None:
    runs.improve(user, **checked(shapes.ImproveSerializer, request.POST))


@_button(Ability.MANAGE)
def upload(request: HttpRequest, user: User) -> Version:
    return versions.take_in(user, **checked(shapes.ModelUploadSerializer, request.FILES))


@_button(Ability.MANAGE)
def reanalyse(request: HttpRequest, user: User) -> None:
    reanalysis.start(user, **checked(shapes.ReanalyseSerializer, request.POST))


@_button(Ability.MANAGE)
def compare(request: HttpRequest, user: User, pk: int) -> Version:
    runs.compare(user, version := get_object_or_404(Version, pk=pk))
    return version


@_button(Ability.MANAGE)
def adopt(request: HttpRequest, user: User, pk: int) -> Version:
    versions.adopt(user, version := get_object_or_404(Version, pk=pk))
    messages.success(request, "Adopted. Video is analysed with it from now on.")
    return version


@_button(Ability.MANAGE)
def roll_back(request: HttpRequest, user: User, pk: int) -> Version:
    versions.roll_back(user, version := get_object_or_404(Version, pk=pk))
    messages.success(request, "Rolled back. The model that it replaced is in use again.")
    return version


@_button(Ability.MANAGE)
def delete_version(request: HttpRequest, user: User, pk: int) -> None:
    versions.delete(user, get_object_or_404(Version, pk=pk))
    messages.success(request, "The model is deleted.")
