"""Each socket sends what its client has not yet had, so a lost message costs time and never an alert."""

import asyncio
import json
import logging
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qs

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db.models import Q
from django.utils import timezone

from farm.alerts.live import board
from farm.alerts.live.board import Change, Listener, News
from farm.alerts.models import Alert

logger = logging.getLogger(__name__)

QUIET_SECONDS = 20
MOST_CLIPS = 500
SIGNED_OUT, NOT_UNDERSTOOD, SERVER_ERROR = 4401, 4400, 4500


class Socket(AsyncWebsocketConsumer):
    """`farm.gate` has admitted it. It closes when what admitted it ends."""

    greets = False  # with a heartbeat at once

    async def connect(self) -> None:
        user = self.scope["user"]
        self.listener = Listener((user.pk, user.password))
        if user.token:
            self.listener.token = user.token.pk
        else:
            self.listener.session = self.scope["session"].session_key
        await self.accept("bearer" if "bearer" in self.scope.get("subprotocols", ()) else None)
        self.following = asyncio.create_task(self.follow())

    async def disconnect(self, code: int) -> None:
        self.following.cancel()

    async def follow(self) -> None:
        try:
            code = await self.begin() or await self.relay()
        except Exception:
            logger.exception("A socket failed")
            code = SERVER_ERROR
        finally:
            board.current().leave(self.listener)
        await self.close(code)

    async def relay(self) -> int:
        board.current().join(self.listener)
        spoke_at = time.monotonic() - QUIET_SECONDS * self.greets
        while news := await self.listener.news.get():
            if self.listener not in news.admitted:
                return SIGNED_OUT
            texts = list(self.unsent(news))
            if time.monotonic() - spoke_at >= QUIET_SECONDS:
                texts.append(self.heartbeat(news))
                spoke_at = time.monotonic()
            for text in texts:
                await self.send(text)
        return SERVER_ERROR  # the client reconnects and catches up

    async def begin(self) -> int | None:
        """A code refuses the client."""
        return None

    def unsent(self, news: News) -> Iterator[str]:
        raise NotImplementedError

    def heartbeat(self, news: News) -> str:
        return "{}"


class PageSocket(Socket):
    """The page says `{"after": ALERT_ID, "clips": [CLIP_ID, ...]}`, first and whenever that changes.

    It is sent `{"alerts": {...}}` and `{"clips": [...]}` when they change, and `{}` as a heartbeat.
    """

    async def connect(self) -> None:
        self.after: int | None = None
        self.announced: set[int] = set()
        self.revision: str | None = None
        self.clips: dict[int, dict[str, Any]] = {}  # what was last sent of each watched clip
        await super().connect()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            wanted = json.loads(text_data or "")
            after, clip_ids = int(wanted["after"]), [int(pk) for pk in wanted["clips"][:MOST_CLIPS]]
        except ValueError, TypeError, KeyError, OverflowError, RecursionError:
            await self.close(NOT_UNDERSTOOD)
            return
        self.after = after if self.after is None else self.after
        self.clips = {pk: self.clips.get(pk, {}) for pk in clip_ids if 0 < pk < 2**63}
        self.listener.clips = tuple(self.clips)

    def unsent(self, news: News) -> Iterator[str]:
        parts: dict[str, Any] = {}
        if self.after is not None and news.summary.revision != self.revision:
            new = [t for t in news.toasts if t["id"] > self.after and t["id"] not in self.announced]
            self.revision, self.announced = news.summary.revision, set(news.waiting)
            parts["alerts"] = {"count": news.summary.awake, "revision": self.revision}
            parts["alerts"] |= {"waiting": news.waiting, "new": new}
        changed = {pk: now for pk, sent in self.clips.items() if (now := news.clips.get(pk, sent)) != sent}
        if changed:
            self.clips |= changed
            parts["clips"] = list(changed.values())
        if parts:
            yield json.dumps(parts)


class AlertStream(Socket):
    """docs/alerts.md describes it."""

    BATCH = 200
    greets = True  # which tells the client that it has caught up

    async def begin(self) -> int | None:
        self.listener.wants_changes = True
        self.sent: dict[int, datetime] = {}
        self.read_at = timezone.now()
        wanted = Q(closed_at=None)
        if since := parse_qs(self.scope.get("query_string", b"").decode("latin-1")).get("since"):
            try:
                # An offset's plus sign arrives as a space unless the client encodes it.
                moment = datetime.fromisoformat(since[0].replace(" ", "+"))
                wanted = Q(updated_at__gte=moment.astimezone(UTC) - board.OVERLAP)
            except ValueError, OverflowError:
                return NOT_UNDERSTOOD
            if moment.tzinfo is None:
                return NOT_UNDERSTOOD
        else:
            self.sent = await database_sync_to_async(self.closed_lately)()
        last = 0
        while batch := await database_sync_to_async(self.batch)(wanted, last):
            for pk, (changed_at, text) in batch.items():
                self.sent[pk], last = changed_at, pk
                await self.send(text)
        return None

    def closed_lately(self) -> dict[int, datetime]:
        closed = Alert.objects.filter(
            closed_at__isnull=False, updated_at__gte=self.read_at - 2 * board.OVERLAP
        )
        return dict(closed.values_list("pk", "updated_at"))

    def batch(self, wanted: Q, after: int) -> dict[int, Change]:
        alerts = Alert.objects.filter(wanted, pk__gt=after).order_by("pk")[: self.BATCH]
        return {alert.pk: board.change_of(alert) for alert in alerts}

    def unsent(self, news: News) -> Iterator[str]:
        if news.at - self.read_at > board.OVERLAP:
            raise TimeoutError("The client fell too far behind.")
        self.read_at = news.at
        for pk, (changed_at, text) in news.changes.items():
            if self.sent.get(pk) != changed_at:
                yield text
        self.sent = {pk: changed_at for pk, (changed_at, _) in news.changes.items()}

    def heartbeat(self, news: News) -> str:
        return json.dumps({"type": "heartbeat", "at": news.at.isoformat().replace("+00:00", "Z")})
