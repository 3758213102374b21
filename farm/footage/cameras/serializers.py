from datetime import UTC, datetime
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from rest_framework import serializers

from farm.accounts.roles import Ability, allows
from farm.footage import space
from farm.footage.cameras import retention, wall
from farm.footage.cameras.models import Camera, Retention, Visit, Zone

_LONGEST_ADDRESS = 1000


def _password() -> serializers.CharField:
    return serializers.CharField(
        write_only=True, required=False, allow_blank=True, trim_whitespace=False, max_length=200
    )


class CameraSerializer(serializers.ModelSerializer[Camera]):
    password = _password()
    has_password = serializers.SerializerMethodField()
    health = serializers.ChoiceField(Camera.Health.choices, read_only=True)
    remarks = serializers.SerializerMethodField(help_text="Why it is doing less than it should.")
    head_count = serializers.SerializerMethodField(help_text="Animals in view now; null if that is unknown.")
    page = serializers.CharField(source="get_absolute_url", read_only=True)

    class Meta:
        model = Camera
        read_only_fields = ["last_packet_at", "analysed_at", "blind_since", "frame_rate"]
        fields = [
            *("id", "name", "url", "substream_url", "username", "password", "has_password", "folder"),
            *("pen", "readers", "enabled", "health", "remarks", "head_count", *read_only_fields, "page"),
        ]
        # Without it, a form post that leaves this out would switch the camera off.
        extra_kwargs = {"enabled": {"default": True}}

    def to_representation(self, camera: Camera) -> dict[str, Any]:
        """Addresses are for managers, in case one holds a secret in a form that was not recognised."""
        shown = super().to_representation(camera)
        if not allows(getattr(self.context.get("request"), "user", None), Ability.MANAGE):
            shown |= dict.fromkeys(("url", "substream_url", "username", "folder"), "")
        return shown

    def get_has_password(self, camera: Camera) -> bool:
        return bool(camera.sealed_password)

    def get_remarks(self, camera: Camera) -> list[str]:
        return wall.remarks(camera)

    def get_head_count(self, camera: Camera) -> int | None:
        return camera.head_count if wall.is_current(camera) else None


class CameraTrialSerializer(serializers.Serializer[Any]):
    camera = serializers.PrimaryKeyRelatedField(
        queryset=Camera.objects.all(), required=False, help_text="Take what is not given from this camera."
    )
    url = serializers.CharField(required=False, max_length=_LONGEST_ADDRESS)
    substream_url = serializers.CharField(required=False, allow_blank=True, max_length=_LONGEST_ADDRESS)
    username = serializers.CharField(required=False, allow_blank=True, max_length=100)
    password = _password()


class CameraPictureSerializer(serializers.Serializer[Any]):
    problem = serializers.CharField(required=False, help_text="Given in place of the rest.")
    codec = serializers.CharField(required=False)
    width = serializers.IntegerField(required=False)
    height = serializers.IntegerField(required=False)
    picture = serializers.CharField(required=False, help_text="A JPEG, as a data URL.")


class CameraPicturesSerializer(serializers.Serializer[Any]):
    stream = CameraPictureSerializer()
    substream = CameraPictureSerializer(allow_null=True)


def _moment() -> serializers.DateTimeField:
    limits = [
        MinValueValidator(datetime(1990, 1, 1, tzinfo=UTC)),
        MaxValueValidator(datetime(3000, 1, 1, tzinfo=UTC)),
    ]
    return serializers.DateTimeField(required=False, validators=limits)


class CameraPeriodSerializer(serializers.Serializer[Any]):
    since = _moment()
    until = _moment()


class ZoneTotalSerializer(serializers.Serializer[Any]):
    zone = serializers.IntegerField(source="zone.pk")
    visits = serializers.IntegerField()
    seconds = serializers.FloatField(help_text="Of all the visits together.")
    inwards = serializers.IntegerField()
    outwards = serializers.IntegerField()


class CameraCountsSerializer(serializers.Serializer[Any]):
    observed = serializers.FloatField(help_text="The seconds of the period that the counts rest on.")
    zones = ZoneTotalSerializer(many=True)
    heat = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()), help_text="Animal-seconds, row by row."
    )


class ZoneSerializer(serializers.ModelSerializer[Zone]):
    points = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField(), min_length=2, max_length=2),
        help_text="[x, y] corners, from 0 to 1 across and down. A gate has two.",
    )

    class Meta:
        model = Zone
        fields = ["id", "camera", "name", "kind", "points", "pen"]


class ZoneVisitSerializer(serializers.ModelSerializer[Visit]):
    clip = serializers.IntegerField(source="track.clip_id")
    animal = serializers.IntegerField(source="track.animal_id", allow_null=True)

    class Meta:
        model = Visit
        fields = ["zone", "clip", "track", "animal", "started_at", "seconds", "begins", "direction"]


class RetentionSerializer(serializers.ModelSerializer[Retention]):
    free_bytes = serializers.SerializerMethodField()
    camera_bytes = serializers.SerializerMethodField()
    paused = serializers.SerializerMethodField(help_text="The disk is below the floor.")

    class Meta:
        model = Retention
        fields = [
            *("days", "evidence_days", "upload_days", "most_gb", "floor_gb"),
            *("free_bytes", "camera_bytes", "paused"),
        ]

    def get_free_bytes(self, policy: Retention) -> int:
        return space.free_bytes()

    def get_camera_bytes(self, policy: Retention) -> int:
        return retention.stored_bytes()

    def get_paused(self, policy: Retention) -> bool:
        return space.is_low()
