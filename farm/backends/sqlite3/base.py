"""SQLite with connections that are used again.

Each request and each task gets a new connection, and SQLite parses the whole schema for it, which takes
longer than most of them do.
"""

import sqlite3
from collections import deque
from contextlib import suppress
from typing import Any
from weakref import WeakSet

from django.db.backends.sqlite3 import base

MOST_IDLE = 4

_idle: deque[sqlite3.Connection] = deque(maxlen=0)


def reuse_connections() -> None:
    """Only for a process that will neither fork nor replace the database's file."""
    global _idle
    _idle = deque(maxlen=MOST_IDLE)


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()
        with suppress(IndexError):
            return _idle.pop()
        return super().get_new_connection(conn_params)

    def create_cursor(self, name: str | None = None) -> Any:
        cursor = super().create_cursor(name)
        self._cursors.add(cursor)
        return cursor

    def _close(self) -> None:
        if self.connection.in_transaction or self.errors_occurred or len(_idle) == _idle.maxlen:
            self.connection.close()
            return
        # One that was left half read would show the next user the database as it was.
        for cursor in self._cursors:
            cursor.close()
        _idle.append(self.connection)
