from rest_framework import routers

from farm.integrations.journal.api import ChangeViewSet
from farm.integrations.uploads.api import UploadViewSet
from farm.integrations.webhooks.api import DeliveryViewSet, WebhookViewSet


def register(router: routers.BaseRouter) -> None:
    router.register("changes", ChangeViewSet, basename="change")
    router.register("uploads", UploadViewSet, basename="upload")
    router.register("webhooks", WebhookViewSet, basename="webhook")
    router.register("webhook-deliveries", DeliveryViewSet, basename="webhook-delivery")
