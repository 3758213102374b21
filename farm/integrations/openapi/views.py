from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.views import SpectacularAPIView
from rest_framework.negotiation import DefaultContentNegotiation

from farm.accounts.api_access import known_sender
from farm.errors import refusal


@cache
def description() -> dict[str, Any]:
    """Made once, since it takes seconds."""
    schema: dict[str, Any] = SchemaGenerator().get_schema(public=True)
    return schema


class _Remembering(SchemaGenerator):
    def get_schema(self, request: Any = None, public: bool = False) -> dict[str, Any]:
        return description()


class SchemaView(SpectacularAPIView):
    generator_class = _Remembering
    content_negotiation_class: Any = DefaultContentNegotiation


@login_not_required
def browse(request: HttpRequest) -> HttpResponse:
    if known_sender(request):
        return render(request, "integrations/api.html")
    if "text/html" in request.headers.get("Accept", ""):
        return redirect_to_login(request.path)
    return refusal(401, "Sign in, or send a valid token.")
