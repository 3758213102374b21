"""Makes Kombu's SQL transport fit to run for months, with no broker to set up."""

import sqlite3
from contextlib import closing
from functools import cached_property
from pathlib import Path
from queue import Empty
from typing import Any

from kombu import Connection
from kombu.transport.sqlalchemy import Channel, Transport

POLL_SECONDS = 0.2
QUEUES = ("light", "video")
_ANY_WAITING = "SELECT 1 FROM kombu_message JOIN kombu_queue ON kombu_queue.id = queue_id WHERE name = ?"


class PeekingChannel(Channel):
    """Kombu's own look at an empty queue costs far more than this one, and takes the write lock."""

    @cached_property
    def _peeker(self) -> sqlite3.Connection:
        return sqlite3.connect(self.session.bind.url.database, check_same_thread=False)

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        if not self._peeker.execute(f"{_ANY_WAITING} LIMIT 1", [queue]).fetchall():
            raise Empty
        return super()._get(queue)


def tune() -> None:
    # As a transport option this would also be handed to SQLAlchemy, which refuses it.
    Transport.polling_interval = POLL_SECONDS
    Transport.Channel = PeekingChannel


def start_afresh(file: Path, url: str) -> None:
    """Messages are only nudges, so those of an earlier run can go, and any damage to the file with them."""
    for suffix in ("", "-wal", "-shm"):
        Path(f"{file}{suffix}").unlink(missing_ok=True)
    file.touch(mode=0o600)
    # Declared here, because processes that start together would race to create the tables.
    with Connection(url) as connection:
        for queue in QUEUES:
            connection.default_channel.queue_declare(queue)
        connection.default_channel.session.close()
        connection.default_channel.session.bind.dispose()
    with closing(sqlite3.connect(file)) as database:
        # Kombu only hides the messages that it has delivered.
        database.executescript(
            """
            PRAGMA journal_mode=WAL;
            CREATE TRIGGER prune AFTER UPDATE OF visible ON kombu_message WHEN NOT new.visible
            BEGIN DELETE FROM kombu_message WHERE id = new.id; END;
            """
        )
