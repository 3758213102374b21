from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, parsers, routers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.api_access import sender
from farm.accounts.models import User
from farm.accounts.roles import Ability
from farm.footage import changes, intake
from farm.footage.depth import ask as ask_for_depth
from farm.footage.filters import ClipFilter
from farm.footage.models import Clip
from farm.footage.views import depth as depth_views
from farm.footage.views import watching
from farm.herd.models import Pen
from farm.herd.serializers import PhotoSerializer
from farm.observations.models import Reader
from farm.observations.timeline import asked_moment
from farm.parsing import JSONParser
from farm.rest import validated

_T = OpenApiParameter("t", float, description="Seconds into the clip.")


def _file(*types: str) -> dict[Any, Any]:
    return {(status, *types): OpenApiTypes.BINARY for status in (200, 206)}


class ClipSerializer(serializers.ModelSerializer[Clip]):
    progress = serializers.FloatField(read_only=True, allow_null=True, help_text="From 0 to 1.")
    page = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = Clip
        fields = read_only_fields = [
            *("id", "name", "kind", "status", "progress", "error", "pen", "readers"),
            *("camera", "from_camera", "recording", "skipped", "expired_at"),
            *("recorded_at", "recorded_at_source", "uploaded_at"),
            *("width", "height", "duration", "analysed_to", "times_estimated", "cut_off"),
            *("size", "sha256", "mime_type", "page"),
        ]


class ClipCorrectionSerializer(serializers.Serializer[Any]):
    pen = serializers.PrimaryKeyRelatedField(queryset=Pen.objects.all(), required=False, allow_null=True)
    recorded_at = serializers.DateTimeField(required=False, allow_null=True)
    readers = serializers.PrimaryKeyRelatedField(
        queryset=Reader.objects.all(), many=True, required=False, help_text="The EID readers in its picture."
    )


class ClipUploadSerializer(ClipCorrectionSerializer):
    file = serializers.FileField(allow_empty_file=True)


class ClipViewSet(mixins.DestroyModelMixin, viewsets.ReadOnlyModelViewSet[Clip]):
    """Uploaded videos and photos, newest first."""

    queryset = Clip.objects.prefetch_related("readers").order_by("-pk")
    serializer_class = ClipSerializer
    filterset_class = ClipFilter
    parser_classes = [parsers.MultiPartParser, JSONParser]
    write_ability = Ability.UPLOAD
    untracked_fields = ("reached",)
    other_refusals = (410,)

    @property
    def user(self) -> User:
        return sender(self.request)

    @extend_schema(
        request={"multipart/form-data": ClipUploadSerializer},
        responses={201: ClipSerializer, 200: ClipSerializer},
    )
    def create(self, request: Request) -> Response:
        """Upload a file. One that is here already gets 200 and its existing clip, unchanged."""
        given = ClipUploadSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        clip, is_new = intake.accept(self.user, given.validated_data.pop("file"), **given.validated_data)
        return Response(ClipSerializer(clip).data, status=201 if is_new else 200)

    @extend_schema(request=ClipCorrectionSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Correct the pen, the recording time or the readers in view. Sightings, links and alerts follow."""
        clip = self.get_object()
        given = ClipCorrectionSerializer(data=request.data, partial=True)
        given.is_valid(raise_exception=True)
        wanted = given.validated_data
        changes.correct(
            self.user, clip, wanted.get("pen", clip.pen), wanted.get("recorded_at"), wanted.get("readers")
        )
        return Response(ClipSerializer(clip).data)

    def perform_destroy(self, instance: Clip) -> None:
        changes.delete(self.user, instance)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Go on with a failed clip from where it stopped."""
        clip = self.get_object()
        changes.retry(self.user, clip)
        return Response(ClipSerializer(clip).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def reanalyse(self, request: Request, pk: str) -> Response:
        """Replace the results with those of today's models. People's decisions and corrections are kept."""
        clip = self.get_object()
        changes.reanalyse(self.user, clip)
        return Response(ClipSerializer(clip).data)

    @extend_schema(responses=_file("application/octet-stream"))
    @action(detail=True)
    def original(self, request: Request, pk: str) -> HttpResponseBase:
        """The file as it was uploaded. Takes a Range header."""
        return watching.original(request._request, self.get_object().pk)

    @extend_schema(responses=_file("video/*", "image/*"))
    @action(detail=True)
    def media(self, request: Request, pk: str) -> HttpResponseBase:
        """What a browser can play: the original, or else a copy once it is made. Takes a Range header."""
        return watching.media(request._request, self.get_object().pk)

    @extend_schema(request=None, responses={202: None})
    @media.mapping.post
    def make_media(self, request: Request, pk: str) -> Response:
        """Have that copy made, if one is needed."""
        changes.ask_for_copy(self.get_object())
        return Response(status=202)

    @extend_schema(responses=_file("image/jpeg"))
    @action(detail=True)
    def thumbnail(self, request: Request, pk: str) -> HttpResponseBase:
        return watching.thumbnail(request._request, self.get_object().pk)

    @extend_schema(parameters=[_T], responses=OpenApiTypes.OBJECT)
    @action(detail=True)
    def boxes(self, request: Request, pk: str) -> HttpResponseBase:
        """The boxes in each frame of the minute that holds `t`. The next minute begins at its `end`."""
        return watching.boxes(request._request, self.get_object().pk)

    @extend_schema(parameters=[_T], responses=_file("image/jpeg"))
    @action(detail=True)
    def depth(self, request: Request, pk: str) -> HttpResponseBase:
        """The depth map of the frame at `t`. 404 until it has been drawn."""
        return depth_views.picture(request._request, self.get_object().pk)

    @extend_schema(parameters=[_T], request=None, responses={202: None})
    @depth.mapping.post
    def draw_depth(self, request: Request, pk: str) -> Response:
        """Have that depth map drawn."""
        clip = self.get_object()
        ask_for_depth(clip, 0 if clip.is_photo else round(asked_moment(request._request), 1))
        return Response(status=202)


class TagPhotoViewSet(viewsets.ViewSet):
    parser_classes = [parsers.MultiPartParser]
    write_ability = (Ability.UPLOAD, Ability.HEALTH)

    @extend_schema(request=PhotoSerializer, responses=ClipSerializer)
    def create(self, request: Request) -> Response:
        """A close-up of a tag, read ahead of any video. Once it is done, its sightings say who it is."""
        clip = intake.accept_tag_photo(sender(request), validated(PhotoSerializer, request.data)["file"])
        return Response(ClipSerializer(clip).data, status=201)


def register(router: routers.BaseRouter) -> None:
    router.register("clips", ClipViewSet)
    router.register("tag-photos", TagPhotoViewSet, basename="tag-photo")
