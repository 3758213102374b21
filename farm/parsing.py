"""How the API reads a request."""

from typing import Any

from rest_framework import negotiation, parsers
from rest_framework.exceptions import ParseError

# The type that tus gives a part, and the one that generated clients can send.
PARTS_OF_A_FILE = ("application/offset+octet-stream", "application/octet-stream")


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
