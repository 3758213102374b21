from collections.abc import Callable
from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.api_access import sender
from farm.accounts.models import User
from farm.accounts.roles import Ability
from farm.alerts import lifecycle
from farm.alerts.models import Alert, AlertQuerySet
from farm.footage.filters import IdFilter, since, until


class AlertPointSerializer(serializers.Serializer[Any]):
    label = serializers.CharField()  # type: ignore[assignment]
    value = serializers.FloatField(allow_null=True, help_text="Null where nothing was observed.")
    expected = serializers.FloatField(allow_null=True)


class AlertChartSerializer(serializers.Serializer[Any]):
    title = serializers.CharField()
    expected_label = serializers.CharField(allow_blank=True)
    marked = serializers.IntegerField(help_text="How many of the last points raised the alert.")
    points = AlertPointSerializer(many=True)


class AlertSerializer(serializers.ModelSerializer[Alert]):
    status = serializers.ChoiceField(Alert.Status.choices, read_only=True)
    verdict = serializers.CharField(read_only=True, help_text="real, false, or empty if nobody has said.")
    page = serializers.CharField(source="evidence_url", read_only=True, help_text="Its moment of video.")
    alert_page = serializers.CharField(source="get_absolute_url", read_only=True)
    model_versions = serializers.DictField(child=serializers.CharField(), read_only=True)
    chart = AlertChartSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Alert
        fields = read_only_fields = [
            *("id", "kind", "status", "message", "animal", "pen", "camera", "number", "clip", "t", "page"),
            *("alert_page", "chart", "model_versions", "quiet", "raised_at", "updated_at", "acknowledged_at"),
            *("assigned_to", "snoozed_until", "closed_at", "verdict", "resolution"),
        ]


class AlertAssignmentSerializer(serializers.Serializer[Any]):
    to = serializers.PrimaryKeyRelatedField(
        queryset=User.objects.people(),
        pk_field=serializers.IntegerField(min_value=1, max_value=2**63 - 1),
        allow_null=True,
        help_text="A person's id, or null for nobody.",
    )


class AlertSnoozeSerializer(serializers.Serializer[Any]):
    hours = serializers.FloatField(
        min_value=0, max_value=lifecycle.LONGEST_SNOOZE_HOURS, help_text="0 ends a snooze."
    )


class AlertClosingSerializer(serializers.Serializer[Any]):
    verdict = serializers.ChoiceField(Alert.Verdict.choices, required=False)
    note = serializers.CharField(max_length=200, required=False, allow_blank=True)


class AlertFilter(django_filters.FilterSet):
    clip, animal, pen = IdFilter("clip__pk"), IdFilter("animal__pk"), IdFilter("pen__pk")
    camera, assigned_to = IdFilter("camera__pk"), IdFilter("assigned_to__pk")
    since, until = since("raised_at"), until("raised_at")
    status = django_filters.ChoiceFilter(choices=Alert.Status.choices, method="with_status")

    class Meta:
        model = Alert
        fields = ["kind", "number", "verdict"]

    def with_status(self, alerts: AlertQuerySet, name: str, status: str) -> AlertQuerySet:
        return alerts.with_status(status)


class AlertViewSet(viewsets.ReadOnlyModelViewSet[Alert]):
    """Alerts, newest first. A vet can act on those assigned to them."""

    queryset = Alert.objects.order_by("-pk")
    serializer_class = AlertSerializer
    filterset_class = AlertFilter
    write_ability = (Ability.REVIEW, Ability.HEALTH)
    untracked_fields = ("notify_at", "lingers")

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def acknowledge(self, request: Request, pk: str) -> Response:
        """Say that someone is looking into it. The alert stays open."""
        return self._apply(lifecycle.acknowledge, serializers.Serializer)

    @extend_schema(request=AlertAssignmentSerializer)
    @action(detail=True, methods=["post"])
    def assign(self, request: Request, pk: str) -> Response:
        """Give it to a manager, a vet or one of the staff, who is told."""
        return self._apply(lifecycle.assign, AlertAssignmentSerializer)

    @extend_schema(request=AlertSnoozeSerializer)
    @action(detail=True, methods=["post"])
    def snooze(self, request: Request, pk: str) -> Response:
        """Put it aside. If it has not closed by then, it opens again and people are told again."""
        return self._apply(lifecycle.snooze, AlertSnoozeSerializer)

    @extend_schema(request=AlertClosingSerializer)
    @action(detail=True, methods=["post"])
    def close(self, request: Request, pk: str) -> Response:
        """Close it, as real or false if that is known."""
        return self._apply(lifecycle.close, AlertClosingSerializer)

    def _apply(self, change: Callable[..., None], body: type[serializers.Serializer[Any]]) -> Response:
        alert, user = self.get_object(), sender(self.request)
        lifecycle.require_handler(user, alert)
        given = body(data=self.request.data)
        given.is_valid(raise_exception=True)
        change(user, alert, **given.validated_data)
        return Response(AlertSerializer(alert).data)
