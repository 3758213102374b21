"""The herd as JSON. A serializer only turns a request into records; `records.save` holds the rules."""

from datetime import date
from functools import cached_property
from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers

from farm.accounts.models import Farm
from farm.herd import entries
from farm.herd.kinds import LARGEST_LITTER
from farm.herd.models import Animal, Event, Identifier, Kind, Move, Pen, Record, Sex
from farm.herd.records import retag

NUMBER_FIELDS = {"tag": "visual", "official": "official", "eid": "eid", "tattoo": "tattoo"}
MOST_AT_ONCE = 5000


def change_field() -> serializers.IntegerField:
    text = "In the reply to a write: the herd change, for undoing it. Null if nothing differed."
    return serializers.IntegerField(read_only=True, allow_null=True, help_text=text)


def cautions_field() -> serializers.ListField:
    text = "In the reply to a write: what was saved, but is worth a second look."
    return serializers.ListField(child=serializers.CharField(), read_only=True, help_text=text)


class LoadedField(serializers.PrimaryKeyRelatedField[Any]):
    """Takes its record from those loaded for a whole request, if it is among them."""

    loaded: dict[int, Record | None] = {}

    def to_internal_value(self, data: Any) -> Any:
        if type(data) not in (int, str):
            self.fail("incorrect_type", data_type=type(data).__name__)
        if data not in self.loaded:
            return super().to_internal_value(data)
        return self.loaded[data] or self.fail("does_not_exist", pk_value=data)


class RecordSerializer(serializers.ModelSerializer[Any]):
    serializer_related_field = LoadedField
    sometimes_absent = ("change", "cautions")

    def get_fields(self) -> dict[str, Any]:
        fields = super().get_fields()
        # The view adds their values. They are declared here for the schema.
        if getattr(self.context.get("view"), "swagger_fake_view", False):
            fields |= {"change": change_field(), "cautions": cautions_field()}
        return fields

    def load_related(self, rows: list[Any]) -> None:
        for name, field in self.fields.items():
            if isinstance(field, LoadedField) and field.queryset is not None:
                keys = {pk for row in rows if isinstance(row, dict) and type(pk := row.get(name)) is int}
                found = field.queryset.in_bulk([pk for pk in keys if 0 < pk < 2**63])
                field.loaded = dict.fromkeys(keys) | found

    def records(self, record: Any, entered: dict[str, Any]) -> list[Record]:
        for name, value in entered.items():
            setattr(record, name, value)
        return [record]


class PenSerializer(RecordSerializer):
    head_count = serializers.IntegerField(read_only=True)

    class Meta:
        model = Pen
        fields = ["id", "name", "notes", "head_count", "updated_at"]


class WornSerializer(serializers.ModelSerializer[Identifier]):
    class Meta:
        model = Identifier
        fields = ["id", "kind", "number", "start", "end"]


class IdentifierSerializer(RecordSerializer):
    class Meta:
        model = Identifier
        fields = ["id", "animal", "kind", "number", "start", "end", "updated_at"]


class MoveSerializer(RecordSerializer):
    class Meta:
        model = Move
        fields = ["id", "animal", "pen", "at", "until", "notes", "updated_at"]
        # Leaving it out must not take an animal out of its pen.
        extra_kwargs = {"pen": {"required": True}}


class CurrentNumberField(serializers.CharField):
    def __init__(self) -> None:
        super().__init__(
            required=False, allow_null=True, help_text="Writing a new one retags the animal today."
        )

    def get_attribute(self, animal: Animal) -> str | None:
        kind = NUMBER_FIELDS[str(self.field_name)]
        worn = [i for i in animal.identifiers.all() if i.kind == kind and i.end is None]
        return max(worn, key=lambda identifier: identifier.pk).number if worn else None


class AnimalSerializer(RecordSerializer):
    tag, official, eid, tattoo = (CurrentNumberField() for _ in NUMBER_FIELDS)
    identifiers = WornSerializer(many=True, read_only=True)
    has_photo = serializers.SerializerMethodField()
    pen = LoadedField(
        queryset=Pen.objects.all(),
        required=False,
        allow_null=True,
        help_text="Writing another moves the animal now.",
    )

    class Meta:
        model = Animal
        fields = [
            *("id", "uuid", *NUMBER_FIELDS, "name", "species", "breed", "sex", "birth_date", "dam", "sire"),
            *("notes", "status", "pen", "identifiers", "left_on", "weight_kg", "weighed_on", "daily_gain_kg"),
            *("due_on", "meat_until", "milk_until", "has_photo", "updated_at"),
        ]

    @cached_property
    def today(self) -> date:
        return Farm.current().today()

    def get_has_photo(self, animal: Animal) -> bool:
        return bool(animal.photo)

    def validate(self, entered: dict[str, Any]) -> dict[str, Any]:
        if self.instance is None and not any(entered.get(name) for name in ("name", *NUMBER_FIELDS)):
            raise serializers.ValidationError({"tag": "Give the animal a number or a name."})
        return entered

    def records(self, record: Animal, entered: dict[str, Any]) -> list[Record]:
        records: list[Record] = []
        worn = list(record.identifiers.all()) if record.pk else []
        for name, kind in NUMBER_FIELDS.items():
            if name in entered:
                try:
                    records += retag(record, worn, kind, entered.pop(name), self.today)
                except ValidationError as error:
                    raise serializers.ValidationError({name: error.messages}) from error
        if "pen" in entered and getattr(pen := entered.pop("pen"), "pk", None) != record.pen_id:
            records.append(Move(animal=record, pen=pen))
        return super().records(record, entered) + records


class NewbornSerializer(serializers.Serializer[Any]):
    tag = serializers.CharField(max_length=40, required=False)
    sex = serializers.ChoiceField(Sex.choices, required=False)
    weight_kg = serializers.DecimalField(10, 3, required=False)


class EventSerializer(RecordSerializer):
    young = serializers.ListField(
        child=NewbornSerializer(),
        max_length=LARGEST_LITTER,
        write_only=True,
        required=False,
        help_text="For a new birth: what is known of those born alive. All are added to the herd.",
    )
    recorded_by = serializers.CharField(source="created_in.author_name", read_only=True)

    class Meta:
        model = Event
        exclude = ["created_in", "deleted_in"]

    def records(self, record: Event, entered: dict[str, Any]) -> list[Record]:
        was_on = record.date
        record.new_partners = entered.pop("partners", None)
        young = [entries.Newborn(**newborn) for newborn in entered.pop("young", ())]
        super().records(record, entered)
        if young and (record.pk or record.kind != Kind.BIRTH or len(young) > (record.value or 0)):
            raise serializers.ValidationError({"young": "Only a new birth has these, up to its `value`."})
        if record.pk:
            return entries.with_litter(record, was_on)
        if record.kind == Kind.BIRTH:
            return [record, *entries.young_of([record], {record.animal.pk: young})]
        return [record]


class IdsSerializer(serializers.Serializer[Any]):
    ids = serializers.ListField(child=serializers.IntegerField(), min_length=1, max_length=MOST_AT_ONCE)


class PhotoSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
