"""`uploads/`: tus 1.0.0 with its creation, expiration and termination extensions."""

import base64
from typing import Any

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.http import http_date
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.api_access import sender
from farm.accounts.roles import Ability
from farm.footage.api import ClipCorrectionSerializer, ClipSerializer
from farm.integrations.models import Transfer
from farm.integrations.uploads import transfers
from farm.parsing import PARTS_OF_A_FILE
from farm.rest import validated

_VERSION = "1.0.0"


class NewUploadSerializer(ClipCorrectionSerializer):
    name = serializers.CharField(max_length=255, default="Unnamed")
    size = serializers.IntegerField(min_value=1, help_text="Bytes in the whole file.")
    sha256 = serializers.RegexField(r"^[0-9a-fA-F]{64}$", required=False, help_text="Checked at the end.")

    def validate_name(self, name: str) -> str:
        try:
            return UploadedFile(name=name).name or ""
        except SuspiciousFileOperation:
            raise serializers.ValidationError("That is not the name of a file.") from None


class UploadSerializer(serializers.ModelSerializer[Transfer]):
    offset = serializers.IntegerField(read_only=True, help_text="Bytes that have come.")
    clip = ClipSerializer(read_only=True, allow_null=True, help_text="Null until all of it has come.")

    class Meta:
        model = Transfer
        fields = read_only_fields = ["id", "name", "size", "offset", "clip", "duplicate"]


def _from_headers(request: Request) -> dict[str, Any]:
    pairs = (pair.strip().partition(" ") for pair in request.headers.get("Upload-Metadata", "").split(","))
    try:
        given: dict[str, Any] = {key: base64.b64decode(value).decode() for key, _, value in pairs if value}
    except ValueError:
        raise serializers.ValidationError(
            {"Upload-Metadata": "Its values must be UTF-8 in base64."}
        ) from None
    if "filename" in given:
        given["name"] = given["filename"]
    if "readers" in given:
        given["readers"] = given["readers"].split(",")
    return given | {"size": request.headers["Upload-Length"]}


def _progress(transfer: Transfer) -> dict[str, str]:
    return {
        "Upload-Offset": str(transfer.offset),
        "Upload-Length": str(transfer.size),
        "Upload-Expires": http_date((transfer.created_at + Transfer.LIFETIME).timestamp()),
    }


class UploadViewSet(mixins.DestroyModelMixin, viewsets.GenericViewSet[Transfer]):
    """Your own unfinished or recent uploads. Deleting one discards what has come, but never its clip."""

    queryset = Transfer.objects.none()
    serializer_class = UploadSerializer
    lookup_value_regex = "[0-9a-f-]{36}"
    read_ability = write_ability = Ability.UPLOAD

    def get_queryset(self) -> QuerySet[Transfer]:
        return Transfer.objects.filter(user=sender(self.request))

    @property
    def default_response_headers(self) -> dict[str, str]:
        return super().default_response_headers | {
            "Tus-Resumable": _VERSION,
            "Tus-Version": _VERSION,
            "Tus-Extension": "creation,expiration,termination",
            "Tus-Max-Size": str(settings.MAX_UPLOAD_BYTES),
        }

    @extend_schema(request=NewUploadSerializer, responses={201: UploadSerializer})
    def create(self, request: Request) -> Response:
        """Announce a file, in JSON or in the headers of tus."""
        given = _from_headers(request) if "Upload-Length" in request.headers else request.data
        transfer = transfers.begin(sender(request), **validated(NewUploadSerializer, given))
        address = request.build_absolute_uri(reverse("upload-detail", args=[transfer.pk]))
        return Response(
            UploadSerializer(transfer).data, 201, headers={"Location": address, **_progress(transfer)}
        )

    def retrieve(self, request: Request, pk: str) -> Response:
        """How much has come, and the clip once all has."""
        transfer = self.get_object()
        transfers.settle(sender(request), transfer)
        headers = {"Cache-Control": "no-store", **_progress(transfer)}
        return Response(UploadSerializer(transfer).data, headers=headers)

    @extend_schema(
        parameters=[OpenApiParameter("Upload-Offset", int, OpenApiParameter.HEADER, required=True)],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses={204: None},
    )
    def partial_update(self, request: Request, pk: str) -> Response:
        """Send the bytes from `Upload-Offset` on: all that remain, or some. 409 if the offset is wrong."""
        transfer, offset = self.get_object(), request.headers.get("Upload-Offset", "")
        if request.content_type not in PARTS_OF_A_FILE:
            raise exceptions.UnsupportedMediaType(request.content_type)
        if not (offset.isascii() and offset.isdecimal() and len(offset) < 20):
            raise serializers.ValidationError({"Upload-Offset": "Give the number of bytes sent so far."})
        transfers.append(sender(request), transfer, int(offset), request._request)
        return Response(status=204, headers=_progress(transfer))

    def perform_destroy(self, instance: Transfer) -> None:
        transfers.cancel(instance)
