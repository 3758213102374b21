"""What every app's API is built from."""

from typing import Any

from rest_framework import routers, serializers, viewsets
from rest_framework.response import Response


def validated(serializer: type[serializers.BaseSerializer[Any]], data: Any, **options: Any) -> Any:
    given = serializer(data=data, **options)
    given.is_valid(raise_exception=True)
    return given.validated_data


def shown_once(data: dict[str, Any], status: int = 201) -> Response:
    """A reply with a secret in it, which neither a cache nor the store of retries may keep."""
    return Response(data, status, headers={"Cache-Control": "no-store"})


class SingleViewSet(viewsets.GenericViewSet[Any]):
    """For a thing of which there is one, so that its address has no id."""

    filter_backends = ()


class Router(routers.DefaultRouter):
    include_format_suffixes = False

    def get_routes(self, viewset: Any) -> list[Any]:
        if not issubclass(viewset, SingleViewSet):
            return super().get_routes(viewset)
        mapping = {"get": "retrieve", "patch": "partial_update"}
        return [routers.Route(r"^{prefix}{trailing_slash}$", mapping, "{basename}-list", False, {})]
