"""People, tokens and the farm's settings as JSON."""

from typing import Any

from rest_framework import serializers

from farm.accounts.forms import time_zones
from farm.accounts.models import Farm, Invitation, Token, User
from farm.accounts.roles import Ability


class FarmSerializer(serializers.ModelSerializer[Farm]):
    class Meta:
        model = Farm
        fields = ["name", "time_zone", "weight_unit", "simulated"]
        read_only_fields = ["simulated"]
        extra_kwargs = {"weight_unit": {"help_text": "What pages show. The API is always in kilograms."}}

    def validate_time_zone(self, name: str) -> str:
        if name not in dict(time_zones()):
            raise serializers.ValidationError("Give a name such as Europe/London.")
        return name


class PersonSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["id", "name", "username", "role"]
        read_only_fields = ["name", "username"]


class TokenSerializer(serializers.ModelSerializer[Token]):
    owner = serializers.CharField(source="user", read_only=True)

    class Meta:
        model = Token
        fields = ["id", "name", "role", "owner", "created_at", "expires_at"]
        read_only_fields = ["created_at"]


class NewTokenSerializer(TokenSerializer):
    secret = serializers.CharField(read_only=True)

    class Meta(TokenSerializer.Meta):
        fields = [*TokenSerializer.Meta.fields, "secret"]


class MeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(source="__str__")
    abilities = serializers.SerializerMethodField()
    token = TokenSerializer(allow_null=True, help_text="Null for a signed-in browser.")

    def get_abilities(self, user: User) -> list[str]:
        return [ability.value for ability in Ability if user.can(ability)]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    class Meta:
        model = Invitation
        fields = ["id", "name", "role", "expires_at"]
        read_only_fields = ["expires_at"]


class NewInvitationSerializer(InvitationSerializer):
    link = serializers.CharField(read_only=True)

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link"]


class LinkSerializer(serializers.Serializer[Any]):
    link = serializers.CharField()
