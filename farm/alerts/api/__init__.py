from rest_framework import routers

from farm.alerts.api.alerts import AlertSerializer, AlertViewSet
from farm.alerts.api.rules import ReadinessViewSet, RuleViewSet
from farm.alerts.api.sending import DeliveryViewSet, SettingsViewSet

__all__ = ["AlertSerializer", "AlertViewSet", "register"]


def register(router: routers.BaseRouter) -> None:
    router.register("alerts", AlertViewSet)
    router.register("alert-rules", RuleViewSet, basename="alert-rule")
    router.register("alert-readiness", ReadinessViewSet, basename="alert-readiness")
    router.register("alert-settings", SettingsViewSet, basename="alert-settings")
    router.register("alert-deliveries", DeliveryViewSet, basename="alert-delivery")
