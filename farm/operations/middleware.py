from collections.abc import Callable

from django.db import connection
from django.http import HttpRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]


def release_connection(get_response: Handler) -> Handler:
    """Django keeps a request's connection until the last byte is sent, so videos would take them all."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.streaming and not connection.in_atomic_block:
            connection.close()
        return response

    return handle
