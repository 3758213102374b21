"""How the API reads a request."""

from typing import Any

from django_filters import BooleanFilter
from django_filters.rest_framework import DjangoFilterBackend
from rest_framework import negotiation, parsers
from rest_framework.exceptions import ParseError, ValidationError

# The type that tus gives a part, and the one that generated clients can send.
PARTS_OF_A_FILE = ("application/offset+octet-stream", "application/octet-stream")
_BOOLEANS = ("", "true", "false", "1", "0")


class JSONParser(parsers.JSONParser):
    def parse(self, *args: Any, **options: Any) -> Any:
        try:
            return super().parse(*args, **options)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None


class AnyAccept(negotiation.DefaultContentNegotiation):
    """Each address has one type of reply. Asking a picture's for `image/jpeg` must not be refused."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Filters(DjangoFilterBackend):
    def get_filterset(self, request: Any, queryset: Any, view: Any) -> Any:
        """django-filter would pass over `waiting=yes`, and give every row."""
        filterset = super().get_filterset(request, queryset, view)
        for name, each in filterset.filters.items() if filterset else ():
            if (
                isinstance(each, BooleanFilter)
                and request.query_params.get(name, "").lower() not in _BOOLEANS
            ):
                raise ValidationError({name: "Give true or false."})
        return filterset
