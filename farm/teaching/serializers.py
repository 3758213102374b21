import math
from typing import Any

from rest_framework import serializers

from farm.footage.cameras.models import Camera
from farm.teaching import reanalysis, runs, serving, versions
from farm.teaching.models import TRAINABLE, Frame, Run, Version
from vision.results import BEHAVIOURS, KEYPOINTS, SPECIES

MOST_BOXES = 500


class Pixels(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        value = super().to_internal_value(data)
        if not (math.isfinite(value) and abs(value) < 10**6):
            self.fail("invalid")
        return value


def _list(child: serializers.Field[Any, Any, Any, Any], length: int, **options: Any) -> serializers.ListField:
    return serializers.ListField(child=child, min_length=length, max_length=length, **options)


class AnimalLabelSerializer(serializers.Serializer[Any]):
    box = _list(Pixels(), 4, help_text="x1, y1, x2, y2")
    species = serializers.ChoiceField(SPECIES, allow_null=True, default=None)
    behaviour = serializers.ChoiceField(BEHAVIOURS, allow_null=True, default=None)
    keypoints = _list(
        _list(Pixels(), 3), len(KEYPOINTS), allow_null=True, default=None, help_text="x, y, and 0 if unseen"
    )
    posed = serializers.BooleanField(default=False, help_text="A person has checked the keypoints.")
    crowd = serializers.BooleanField(default=False, help_text="An area of animals too dense to box.")


class TagLabelSerializer(serializers.Serializer[Any]):
    box = _list(Pixels(), 4, help_text="x1, y1, x2, y2")
    number = serializers.RegexField(
        r"\A[0-9A-Z-]{1,14}\Z",
        allow_null=True,
        default=None,
        error_messages={"invalid": "A tag's number is at most 14 digits, capitals and hyphens."},
    )


class LabelsSerializer(serializers.Serializer[Any]):
    animals = serializers.ListField(child=AnimalLabelSerializer(), max_length=MOST_BOXES)
    tags = serializers.ListField(child=TagLabelSerializer(), max_length=MOST_BOXES)


class LabellingSerializer(serializers.Serializer[Any]):
    labels = LabelsSerializer(required=False)
    status = serializers.ChoiceField(Frame.Status.choices, required=False)


class FrameSerializer(serializers.ModelSerializer[Frame]):
    answers = LabelsSerializer(read_only=True, allow_null=True)
    labels = LabelsSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Frame
        fields = read_only_fields = [
            *("id", "reason", "status", "width", "height", "clip", "t", "camera", "taken_at"),
            *("answers", "labels", "checked_at", "held_out"),
        ]


class OwnModelSerializer(serializers.ModelSerializer[Version]):
    in_use = serializers.SerializerMethodField()
    offered = serializers.SerializerMethodField(help_text="It has proved better than the one in use.")

    class Meta:
        model = Version
        fields = read_only_fields = [
            *("id", "stage", "origin", "made_at", "verdict", "comparison", "adopted_at", "in_use", "offered"),
        ]

    def get_in_use(self, version: Version) -> bool:
        return bool(version.adopted_at) and serving.in_use().get(version.stage) == version

    def get_offered(self, version: Version) -> bool:
        return versions.is_offered(version)


class ModelUploadSerializer(serializers.Serializer[Any]):
    model = serializers.FileField(help_text="An ONNX file.")
    card = serializers.FileField(help_text="The JSON file beside it.")


class TeachingRunSerializer(serializers.ModelSerializer[Run]):
    model = serializers.IntegerField(source="version_id", read_only=True, allow_null=True)

    class Meta:
        model = Run
        fields = ["id", "kind", "stage", "minutes", "count", "days", "camera", "model", "status", "progress"]
        fields += ["note", "asked_at", "finished_at"]


class PickSerializer(serializers.Serializer[Any]):
    count = serializers.IntegerField(min_value=1, max_value=runs.MOST_PICKS, default=40)
    camera = serializers.PrimaryKeyRelatedField(queryset=Camera.objects.all(), allow_null=True, default=None)


class ImproveSerializer(serializers.Serializer[Any]):
    stage = serializers.ChoiceField([stage.value for stage in TRAINABLE])
    minutes = serializers.FloatField()


class FrameExportSerializer(serializers.Serializer[Any]):
    layout = serializers.ChoiceField(["coco", "yolo", "labelme"], default="coco")


class ReanalyseSerializer(serializers.Serializer[Any]):
    days = serializers.IntegerField(min_value=1, max_value=reanalysis.MOST_DAYS)


class ShareSerializer(serializers.Serializer[Any]):
    right = serializers.IntegerField()
    total = serializers.IntegerField()
    share = serializers.FloatField(allow_null=True, help_text="Null while there is too little to go on.")
    low = serializers.FloatField(allow_null=True)
    high = serializers.FloatField(allow_null=True)


class StandingSerializer(serializers.Serializer[Any]):
    camera = serializers.IntegerField(source="camera.pk", allow_null=True, help_text="Null for uploads.")
    frames = serializers.IntegerField()
    view_changed_at = serializers.DateTimeField(allow_null=True)
    found = ShareSerializer(help_text="Animals that got a box.")
    real = ShareSerializer(help_text="Boxes that were an animal.")
    species = ShareSerializer()
    behaviour = ShareSerializer()
    numbers = ShareSerializer(help_text="Legible tags that were read exactly.")
    numbers_wrong = serializers.IntegerField()


class AccuracySerializer(serializers.Serializer[Any]):
    cameras = StandingSerializer(many=True)


def checked(serializer: type[serializers.Serializer[Any]], data: Any) -> dict[str, Any]:
    given = serializer(data=data)
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)
