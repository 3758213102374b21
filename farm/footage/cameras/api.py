from datetime import timedelta
from typing import Any, cast

import django_filters
from django.http import HttpResponseBase
from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, routers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from farm.accounts.models import User
from farm.footage.cameras import changes, reports, serializers
from farm.footage.cameras.models import Camera, Retention, Visit, Zone
from farm.footage.filters import IdFilter, since, until
from farm.footage.streaming import file_response


class CameraFilter(django_filters.FilterSet):
    pen = IdFilter("pen__pk")

    class Meta:
        model = Camera
        fields = ["enabled"]


class CameraViewSet(viewsets.ModelViewSet[Camera]):
    """Cameras and watched folders. A password can be given, apart or inside the URL, but never read."""

    queryset = Camera.objects.prefetch_related("readers").order_by("pk")
    serializer_class = serializers.CameraSerializer
    filterset_class = CameraFilter
    slow_actions = ("test",)
    untracked_fields = ("last_packet_at", "analysed_at", "frame_rate", "head_count", "view", "skipped_at")

    def perform_create(self, serializer: BaseSerializer[Camera]) -> None:
        camera = serializer.instance or Camera()
        user = cast(User, self.request.user)
        serializer.instance = changes.save_camera(user, camera, **serializer.validated_data)

    perform_update = perform_create

    def perform_destroy(self, instance: Camera) -> None:
        changes.delete_camera(cast(User, self.request.user), instance)

    @extend_schema(request=serializers.CameraTrialSerializer, responses=serializers.CameraPicturesSerializer)
    @action(detail=False, methods=["post"])
    def test(self, request: Request) -> Response:
        """Open these addresses and return a picture of each, or what is wrong. Nothing is saved."""
        given = serializers.CameraTrialSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        camera = given.validated_data.pop("camera", None) or Camera()
        return Response(changes.try_camera(cast(User, request.user), camera, **given.validated_data))

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    @action(detail=True)
    def picture(self, request: Request, pk: str) -> HttpResponseBase:
        """The latest analysed picture, taken at `analysed_at`."""
        return file_response(request, self.get_object().picture, "image/jpeg")

    @extend_schema(
        parameters=[serializers.CameraPeriodSerializer], responses=serializers.CameraCountsSerializer
    )
    @action(detail=True)
    def counts(self, request: Request, pk: str) -> Response:
        """Visits, gate counts and the heat map of a period: the last 24 hours, unless one is given."""
        camera, asked = self.get_object(), serializers.CameraPeriodSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        end = asked.validated_data.get("until") or timezone.now()
        period = asked.validated_data.get("since") or end - timedelta(days=1), end
        counts = {
            "observed": reports.observed_seconds(camera, *period),
            "zones": reports.zone_totals(camera, *period),
            "heat": reports.heat_cells(camera, *period).round(1).tolist(),
        }
        return Response(serializers.CameraCountsSerializer(counts).data)


class ZoneFilter(django_filters.FilterSet):
    camera = IdFilter("camera__pk")

    class Meta:
        model = Zone
        fields = ["kind"]


def _with(instance: Any, fields: dict[str, Any]) -> Any:
    for name, value in fields.items():
        setattr(instance, name, value)
    return instance


class ZoneViewSet(viewsets.ModelViewSet[Zone]):
    """Places on a camera's picture. They count from when they are saved."""

    queryset = Zone.objects.order_by("pk")
    serializer_class = serializers.ZoneSerializer
    filterset_class = ZoneFilter

    def perform_create(self, serializer: BaseSerializer[Zone]) -> None:
        zone = _with(serializer.instance or Zone(), serializer.validated_data)
        serializer.instance = changes.save_zone(cast(User, self.request.user), zone)

    perform_update = perform_create

    def perform_destroy(self, instance: Zone) -> None:
        changes.delete_zone(cast(User, self.request.user), instance)


class VisitFilter(django_filters.FilterSet):
    zone, camera = IdFilter("zone__pk"), IdFilter("zone__camera__pk")
    animal, clip = IdFilter("track__animal__pk"), IdFilter("track__clip__pk")
    since, until = since("started_at"), until("started_at")


class VisitViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Visit]):
    """Stays at feeders and water, a row for each minute or less, and crossings of gates.

    Those of a clip that is still being recorded are written anew every few seconds.
    """

    queryset = Visit.objects.select_related("track").order_by("pk")
    serializer_class = serializers.ZoneVisitSerializer
    filterset_class = VisitFilter
    tracked = False


class RetentionViewSet(viewsets.GenericViewSet[Retention]):
    """How long video is kept, and the room that it has."""

    serializer_class = serializers.RetentionSerializer
    filter_backends = ()
    pagination_class = None

    @action(detail=False, methods=["get", "patch"])
    def retention(self, request: Request) -> Response:
        policy = Retention.current()
        if request.method == "PATCH":
            given = serializers.RetentionSerializer(data=request.data, partial=True)
            given.is_valid(raise_exception=True)
            changes.save_retention(cast(User, request.user), _with(policy, given.validated_data))
        return Response(serializers.RetentionSerializer(policy).data)


def register(router: routers.BaseRouter) -> None:
    router.register("cameras", CameraViewSet)
    router.register("zones", ZoneViewSet)
    router.register("zone-visits", VisitViewSet)
    router.register("storage", RetentionViewSet, "storage")
