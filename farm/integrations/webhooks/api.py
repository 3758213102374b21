"""`webhooks/` and `webhook-deliveries/`."""

from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.api_access import sender
from farm.accounts.roles import Ability
from farm.footage.filters import IdFilter, since, until
from farm.integrations.models import Delivery, EventType, Webhook
from farm.integrations.webhooks import managing
from farm.rest import shown_once, validated


class WebhookSerializer(serializers.ModelSerializer[Webhook]):
    events = serializers.ListField(child=serializers.ChoiceField(EventType.choices), min_length=1)

    class Meta:
        model = Webhook
        fields = ["id", *managing.SETTINGS, "created_at"]
        read_only_fields = ["created_at"]


class WebhookWithSecretSerializer(WebhookSerializer):
    secret = serializers.CharField(read_only=True)

    class Meta(WebhookSerializer.Meta):
        fields = [*WebhookSerializer.Meta.fields, "secret"]


class AttemptSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    status = serializers.IntegerField(allow_null=True, help_text="The HTTP status, if there was an answer.")
    error = serializers.CharField()


class WebhookDeliverySerializer(serializers.ModelSerializer[Delivery]):
    message_id = serializers.CharField(read_only=True, help_text="Its `webhook-id` header.")
    attempts = AttemptSerializer(many=True, read_only=True)

    class Meta:
        model = Delivery
        fields = read_only_fields = [
            *("id", "webhook", "message_id", "type", "body", "created_at", "status", "due_at", "attempts"),
        ]


class WebhookViewSet(viewsets.ModelViewSet[Webhook]):
    """Addresses that are told of alerts, finished clips and sightings."""

    queryset = Webhook.objects.order_by("pk")
    serializer_class = WebhookSerializer
    read_ability = Ability.MANAGE
    tracked = False

    @extend_schema(responses=WebhookWithSecretSerializer)
    def create(self, request: Request) -> Response:
        """Add one. The `secret` that signs its messages is shown only in this reply."""
        webhook = Webhook(**validated(WebhookSerializer, request.data))
        secret = managing.add(sender(request), webhook)
        return shown_once({**WebhookSerializer(webhook).data, "secret": secret})

    def perform_update(self, serializer: Any) -> None:
        vars(serializer.instance).update(serializer.validated_data)
        managing.edit(sender(self.request), serializer.instance)

    @extend_schema(request=None, responses=WebhookWithSecretSerializer)
    @action(detail=True, methods=["post"])
    def secret(self, request: Request, pk: str) -> Response:
        """Replace its secret."""
        webhook = self.get_object()
        secret = managing.renew_secret(sender(request), webhook)
        return shown_once({**WebhookSerializer(webhook).data, "secret": secret}, status=200)

    @extend_schema(request=None, responses={202: WebhookDeliverySerializer})
    @action(detail=True, methods=["post"])
    def test(self, request: Request, pk: str) -> Response:
        """Queue a message of the type `webhook.test`."""
        delivery = managing.send_test(sender(request), self.get_object())
        return Response(WebhookDeliverySerializer(delivery).data, status=202)


class DeliveryFilter(django_filters.FilterSet):
    webhook = IdFilter("webhook__pk")
    since, until = since("created_at"), until("created_at")

    class Meta:
        model = Delivery
        fields = ["status", "type"]


class DeliveryViewSet(viewsets.ReadOnlyModelViewSet[Delivery]):
    """The last 30 days' messages, newest first, each with its attempts."""

    queryset = Delivery.objects.order_by("-pk")
    serializer_class = WebhookDeliverySerializer
    filterset_class = DeliveryFilter
    read_ability = Ability.MANAGE
    tracked = False

    @extend_schema(request=None, responses={202: WebhookDeliverySerializer})
    @action(detail=True, methods=["post"])
    def retry(self, request: Request, pk: str) -> Response:
        """Send it again, with the same `webhook-id`."""
        delivery = self.get_object()
        managing.send_again(sender(request), delivery)
        return Response(WebhookDeliverySerializer(delivery).data, status=202)
