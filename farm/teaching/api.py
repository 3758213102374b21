from typing import cast

import django_filters
from django.http import Http404, HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import BaseRouter

from farm.accounts.models import User
from farm.accounts.roles import Ability
from farm.footage.filters import IdFilter
from farm.teaching import accuracy, exporting, frames, reanalysis, runs, versions
from farm.teaching import serializers as shapes
from farm.teaching.models import Frame, Run, Version
from farm.teaching.serializers import checked


def _user(request: Request) -> User:
    return cast(User, request.user)


def _started(run: Run) -> Response:
    return Response(shapes.TeachingRunSerializer(run).data, status=202)


class FrameFilter(django_filters.FilterSet):
    clip, camera = IdFilter("clip__pk"), IdFilter("camera__pk")

    class Meta:
        model = Frame
        fields = ["status", "reason", "held_out"]


class FrameViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Frame]):
    """Stills for people to label, with the models' answers."""

    queryset = Frame.objects.exclude(width=0).order_by("pk")
    serializer_class = shapes.FrameSerializer
    filterset_class = FrameFilter
    slow_actions = ("export",)
    write_ability = Ability.REVIEW

    @extend_schema(request=shapes.PickSerializer, responses={202: shapes.TeachingRunSerializer})
    @action(detail=False, methods=["post"])
    def pick(self, request: Request) -> Response:
        """Pick the frames that are most worth labelling, in the background."""
        return _started(runs.pick(_user(request), **checked(shapes.PickSerializer, request.data)))

    @extend_schema(request=shapes.LabellingSerializer, responses=shapes.FrameSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """`labels` replaces them all. Checking a frame that has none takes the answers as right."""
        frame, given = self.get_object(), checked(shapes.LabellingSerializer, request.data)
        frames.label(_user(request), frame, given.get("labels"), given.get("status"))
        return Response(shapes.FrameSerializer(frame).data)

    @extend_schema(
        request=shapes.FrameExportSerializer, responses={(200, "application/zip"): OpenApiTypes.BINARY}
    )
    @action(detail=False, methods=["post"], write_ability=Ability.MANAGE)
    def export(self, request: Request) -> HttpResponseBase:
        """The checked frames as a data set, whose val split is the held-out frames."""
        given = checked(shapes.FrameExportSerializer, request.data)
        return exporting.download(request, _user(request), **given)

    def perform_destroy(self, frame: Frame) -> None:
        frames.delete(_user(self.request), frame)

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    @action(detail=True)
    def picture(self, request: Request, pk: str) -> HttpResponse:
        """With `?small`, a thumbnail."""
        frame = self.get_object()
        try:
            jpeg = (frame.thumbnail if "small" in request.query_params else frame.picture).read_bytes()
        except FileNotFoundError:
            raise Http404("This frame's picture is not in the data folder.") from None
        return HttpResponse(
            jpeg, content_type="image/jpeg", headers={"Cache-Control": "private, max-age=600"}
        )


class OwnModelViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Version]):
    """The farm's own models, newest first."""

    queryset = Version.objects.order_by("-pk")
    serializer_class = shapes.OwnModelSerializer

    @extend_schema(request=shapes.ImproveSerializer, responses={202: shapes.TeachingRunSerializer})
    @action(detail=False, methods=["post"])
    def improve(self, request: Request) -> Response:
        """Fine-tune a bundled model on the checked frames, and compare it with the one in use."""
        return _started(runs.improve(_user(request), **checked(shapes.ImproveSerializer, request.data)))

    @extend_schema(request=shapes.ModelUploadSerializer, responses={201: shapes.OwnModelSerializer})
    @action(detail=False, methods=["post"], parser_classes=[MultiPartParser])
    def upload(self, request: Request) -> Response:
        """Take in a model that was trained elsewhere, and compare it with the one in use."""
        version = versions.take_in(_user(request), **checked(shapes.ModelUploadSerializer, request.data))
        return Response(shapes.OwnModelSerializer(version).data, status=201)

    @extend_schema(request=shapes.ReanalyseSerializer, responses={202: shapes.TeachingRunSerializer})
    @action(detail=False, methods=["post"])
    def reanalyse(self, request: Request) -> Response:
        """Analyse the last days' clips again, with the models in use."""
        return _started(reanalysis.start(_user(request), **checked(shapes.ReanalyseSerializer, request.data)))

    @extend_schema(request=None, responses={202: shapes.TeachingRunSerializer})
    @action(detail=True, methods=["post"])
    def compare(self, request: Request, pk: str) -> Response:
        """Compare it again, on today's held-out frames."""
        return _started(runs.compare(_user(request), self.get_object()))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def adopt(self, request: Request, pk: str) -> Response:
        versions.adopt(_user(request), version := self.get_object())
        return Response(shapes.OwnModelSerializer(version).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="roll-back")
    def roll_back(self, request: Request, pk: str) -> Response:
        versions.roll_back(_user(request), version := self.get_object())
        return Response(shapes.OwnModelSerializer(version).data)

    def perform_destroy(self, version: Version) -> None:
        versions.delete(_user(self.request), version)


class TeachingRunViewSet(viewsets.ReadOnlyModelViewSet[Run]):
    """Picking, training and comparing, newest first."""

    queryset = Run.objects.order_by("-pk")
    serializer_class = shapes.TeachingRunSerializer
    filterset_fields = ["kind", "status"]
    write_ability = Ability.REVIEW
    untracked_fields = ("progress", "note", "fruitless_starts", "cursor")

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        runs.cancel(_user(request), run := self.get_object())
        return Response(shapes.TeachingRunSerializer(run).data)


class AccuracyViewSet(viewsets.ViewSet):
    @extend_schema(responses=shapes.AccuracySerializer)
    @action(detail=False)
    def cameras(self, request: Request) -> Response:
        """How right the models in use are for each camera, on checked frames that were drawn at random."""
        return Response(shapes.AccuracySerializer({"cameras": accuracy.standings()}).data)


def register(router: BaseRouter) -> None:
    router.register("frames", FrameViewSet)
    router.register("models", OwnModelViewSet)
    router.register("teaching-runs", TeachingRunViewSet)
    router.register("accuracy", AccuracyViewSet, basename="accuracy")
