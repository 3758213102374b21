import threading
import time
from collections.abc import Callable

from django.core.exceptions import MiddlewareNotUsed
from django.db import connection
from django.http import HttpRequest, HttpResponseBase

TURN_SECONDS = 0.1

Handler = Callable[[HttpRequest], HttpResponseBase]


def release_connection(get_response: Handler) -> Handler:
    """Django keeps a request's connection until the last byte is sent, so videos would take them all."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if response.streaming and not connection.in_atomic_block:
            connection.close()
        return response

    return handle


class _Turn:
    def __init__(self) -> None:
        self.begun, self.over = threading.Event(), threading.Event()
        self.ends_at = 0.0


class TakeTurns:
    """Serves quick requests one after another, and lets slow ones overlap.

    SQLite gives up Python's lock at every row, and then waits milliseconds for any busy thread to hand it
    back. So two lists read at once take many times as long as one after the other.
    """

    def __init__(self, get_response: Handler) -> None:
        if connection.vendor != "sqlite":
            raise MiddlewareNotUsed
        self.get_response = get_response
        self._lock = threading.Lock()
        self._last: _Turn | None = None

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        turn = _Turn()
        with self._lock:
            ahead, self._last = self._last, turn
        if ahead:
            ahead.begun.wait()
            ahead.over.wait(ahead.ends_at - time.monotonic())
        turn.ends_at = time.monotonic() + TURN_SECONDS
        turn.begun.set()
        try:
            return self.get_response(request)
        finally:
            turn.over.set()
