from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response

from farm.accounts.api_access import known_sender
from farm.errors import refusal


@cache
def description() -> dict[str, Any]:
    """Made once, since it takes seconds."""
    schema: dict[str, Any] = SchemaGenerator().get_schema(public=True)
    return schema


@cache
def _text(renderer: Any) -> Any:
    return renderer().render(description(), renderer_context={})


class SchemaView(SpectacularAPIView):
    content_negotiation_class: Any = DefaultContentNegotiation

    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponse:
        kind: Any = type(request.accepted_renderer)
        return HttpResponse(_text(kind), content_type=kind.media_type)

    def handle_exception(self, error: Exception) -> Response:
        self.request.accepted_renderer, self.request.accepted_media_type = JSONRenderer(), "application/json"
        return super().handle_exception(error)


@login_not_required
def browse(request: HttpRequest) -> HttpResponse:
    if known_sender(request):
        return require_safe(render)(request, "integrations/api.html")
    if "text/html" in request.headers.get("Accept", ""):
        return redirect_to_login(request.path)
    return refusal(401, "Sign in, or send a valid token.")
