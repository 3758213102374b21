from typing import Any

from django.http import Http404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from farm.accounts.api_access import sender
from farm.accounts.roles import Ability
from farm.alerts import readiness, tuning
from farm.alerts.catalogue import REPLAYABLE, RULES
from farm.alerts.models import Kind, Readiness, Rule

_KIND = OpenApiParameter("kind", str, OpenApiParameter.PATH, enum=Kind.values)
_LIMITS = {limit.name: type(limit.default) for entry in RULES.values() for limit in entry.limits}


class AlertRuleSerializer(serializers.Serializer[Any]):
    kind = serializers.CharField(read_only=True)
    summary = serializers.CharField(read_only=True)
    enabled = serializers.BooleanField()
    urgent = serializers.BooleanField(help_text="It is sent in quiet hours too.")
    limits = serializers.DictField(child=serializers.FloatField(), help_text="Those left out are kept.")
    default_limits = serializers.DictField(child=serializers.FloatField(), read_only=True)


class WouldRaiseSerializer(serializers.Serializer[Any]):
    at = serializers.DateTimeField()
    message = serializers.CharField()
    animal = serializers.IntegerField(allow_null=True)
    pen = serializers.IntegerField(allow_null=True)
    camera = serializers.IntegerField(allow_null=True)


class AlertReplaySerializer(serializers.Serializer[Any]):
    next = serializers.URLField(allow_null=True, help_text="The rest of the pens or cameras.")
    results = WouldRaiseSerializer(many=True)


def _described(kind: str, settings: tuning.Settings) -> dict[str, Any]:
    entry = RULES[kind]
    limits = {limit.name: settings[limit.name] for limit in entry.limits}
    defaults = {limit.name: limit.default for limit in entry.limits}
    return {**settings, "kind": kind, "summary": entry.summary, "limits": limits, "default_limits": defaults}


class RuleViewSet(viewsets.GenericViewSet[Rule]):
    """The rules that raise alerts, as this farm has tuned them."""

    serializer_class = AlertRuleSerializer
    filter_backends = ()
    lookup_field, lookup_value_regex = "kind", "|".join(Kind.values)
    read_ability = Ability.READ

    def list(self, request: Request) -> Response:
        page = self.paginate_queryset([_described(*rule) for rule in tuning.current().items()])
        return self.get_paginated_response(AlertRuleSerializer(page, many=True).data)

    @extend_schema(parameters=[_KIND])
    def retrieve(self, request: Request, kind: str) -> Response:
        return Response(AlertRuleSerializer(_described(kind, tuning.current()[kind])).data)

    @extend_schema(parameters=[_KIND])
    def partial_update(self, request: Request, kind: str) -> Response:
        given = AlertRuleSerializer(data=request.data, partial=True)
        given.is_valid(raise_exception=True)
        changes = dict(given.validated_data)
        tuning.change(sender(request), kind, changes.pop("limits", {}) | changes)
        return self.retrieve(request, kind)

    @extend_schema(
        parameters=[
            OpenApiParameter("kind", str, OpenApiParameter.PATH, enum=[str(kind) for kind in REPLAYABLE]),
            OpenApiParameter("start", int, description="Taken from `next`."),
            *(
                OpenApiParameter(*limit, description="In place of the saved limit.")
                for limit in _LIMITS.items()
            ),
        ],
        responses=AlertReplaySerializer,
    )
    @action(detail=True, read_ability=Ability.MANAGE)
    def replay(self, request: Request, kind: str) -> Response:
        """What the rule would have raised in the last 30 days."""
        from farm.alerts.replay import replay_asked

        if kind not in REPLAYABLE:
            raise Http404("This rule has no replay.")
        asked = request.query_params.dict()
        found, rest = replay_asked(kind, {name: asked[name] for name in (*_LIMITS, "start") if name in asked})
        following = rest and replace_query_param(request.build_absolute_uri(), "start", rest)
        return Response(AlertReplaySerializer({"next": following, "results": found}).data)


class AlertReadinessSerializer(serializers.Serializer[Any]):
    pen = serializers.IntegerField(allow_null=True)
    animal = serializers.IntegerField(allow_null=True, help_text="Null for the pen as a whole.")
    state = serializers.ChoiceField(readiness.State.choices)
    baseline_days = serializers.IntegerField()
    hours_observed = serializers.FloatField(help_text="Of the last 24, with its behaviour known.")
    at = serializers.DateTimeField(allow_null=True, help_text="When this was last worked out.")


class ReadinessViewSet(viewsets.GenericViewSet[Readiness]):
    """Whether each pen, and each animal recognised in the last 15 days, can be compared with a baseline."""

    serializer_class = AlertReadinessSerializer
    filter_backends = ()

    def list(self, request: Request) -> Response:
        rows = [
            {"pen": each.pen and each.pen.pk, "animal": animal, "at": each.at, **vars(standing)}
            for each in readiness.of_farm()
            for animal, standing in [(None, each.standing), *each.animals.items()]
            if animal or each.pen
        ]
        page = self.paginate_queryset(rows)
        return self.get_paginated_response(AlertReadinessSerializer(page, many=True).data)
