from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.api_access import sender
from farm.accounts.roles import Ability
from farm.alerts.delivery import choices
from farm.alerts.models import Delivery, Kind, Recipient, Sending


class AlertRecipientSerializer(serializers.ModelSerializer[Recipient]):
    push_address = serializers.CharField(
        max_length=1000, write_only=True, allow_blank=True, help_text="An Apprise address. Empty removes it."
    )
    muted = serializers.ListField(child=serializers.ChoiceField(Kind.choices), max_length=len(Kind))

    class Meta:
        model = Recipient
        fields = [
            *("email", "push_address", "push_service", "muted"),
            *("quiet_from", "quiet_until", "urgent_wakes", "digest_at"),
        ]


class AlertSendingSerializer(serializers.ModelSerializer[Sending]):
    site = serializers.CharField(max_length=200, allow_blank=True)
    password = serializers.CharField(max_length=500, write_only=True, allow_blank=True, trim_whitespace=False)
    push_servers = serializers.ListField(child=serializers.CharField(max_length=260), max_length=50)

    class Meta:
        model = Sending
        fields = ["site", "host", "port", "security", "username", "password", "sender", "push_servers"]


class AlertDeliverySerializer(serializers.ModelSerializer[Delivery]):
    class Meta:
        model = Delivery
        fields = read_only_fields = [
            *("id", "recipient", "channel", "reason", "alert", "status"),
            *("created_at", "due_at", "attempts", "error"),
        ]


class SettingsViewSet(viewsets.GenericViewSet[Recipient]):
    read_ability = Ability.READ
    write_ability: Any = (Ability.REVIEW, Ability.HEALTH)
    # Each can make the worker contact an address that it was given.
    slow_actions = ("mine", "farm", "test")
    filter_backends = ()
    pagination_class = None

    @action(detail=False, methods=["get", "patch"], serializer_class=AlertRecipientSerializer)
    def mine(self, request: Request) -> Response:
        """How the token's owner is told of alerts."""
        if request.method == "PATCH":
            choices.choose(sender(request), **self._given())
        return Response(self.get_serializer(choices.recipient_of(sender(request))).data)

    @extend_schema(request=None, responses={202: AlertDeliverySerializer(many=True)})
    @action(detail=False, methods=["post"], url_path="mine/test")
    def test(self, request: Request) -> Response:
        """Queue a test to each of the owner's addresses. `alert-deliveries/` tells what came of it."""
        return Response(AlertDeliverySerializer(choices.send_test(sender(request)), many=True).data, 202)

    @action(
        detail=False,
        methods=["get", "patch"],
        serializer_class=AlertSendingSerializer,
        read_ability=Ability.MANAGE,
        write_ability=Ability.MANAGE,
    )
    def farm(self, request: Request) -> Response:
        """The farm's mail server, and the push servers that people may use."""
        if request.method == "PATCH":
            choices.set_up(sender(request), **self._given())
        return Response(self.get_serializer(Sending.current()).data)

    def _given(self) -> dict[str, Any]:
        given = self.get_serializer(data=self.request.data, partial=True)
        given.is_valid(raise_exception=True)
        return dict(given.validated_data)


class DeliveryViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Delivery]):
    """Emails and push messages, newest first: one's own, or for a manager everyone's."""

    queryset = Delivery.objects.none()
    serializer_class = AlertDeliverySerializer
    filterset_fields = ["status", "channel"]
    tracked = False

    def get_queryset(self) -> QuerySet[Delivery]:
        if getattr(self, "swagger_fake_view", False):
            return super().get_queryset()
        return choices.deliveries_shown_to(sender(self.request))
