"""One reader of the database for all of a process's sockets, so that 200 cost little more than one."""

import asyncio
import json
import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from weakref import WeakKeyDictionary

from channels.db import database_sync_to_async
from channels.layers import get_channel_layer
from django.contrib.sessions.models import Session
from django.utils import timezone

from farm.accounts.models import Token, User
from farm.alerts import summary
from farm.alerts.api.alerts import AlertSerializer
from farm.alerts.models import Alert
from farm.alerts.waking import GROUP
from farm.footage.models import Clip
from farm.footage.wording import live_status
from farm.herd.bulk import rows_in

logger = logging.getLogger(__name__)

TICK_SECONDS, LEAST_PAUSE_SECONDS = 1.0, 0.1
MOST_TOASTS = 3
# A change is stamped before its transaction commits, so it can appear this long after its own time.
OVERLAP = timedelta(minutes=5)

Change = tuple[datetime, str]  # when an alert last changed, and the stream's message for it


@dataclass(eq=False)
class Listener:
    """What a socket's admission rests on, and what it wants read."""

    user: tuple[int, str]  # id and password hash
    session: str | None = None
    token: int | None = None
    wants_changes: bool = False
    clips: Collection[int] = ()
    news: asyncio.Queue[News | None] = field(default_factory=lambda: asyncio.Queue(1))


@dataclass
class News:
    at: datetime
    admitted: set[Listener]
    summary: summary.Summary
    waiting: list[int]
    toasts: list[dict[str, Any]]
    clips: dict[int, dict[str, Any]]
    changes: dict[int, Change]


def change_of(alert: Alert) -> Change:
    return alert.updated_at, json.dumps({"type": "alert", "alert": AlertSerializer(alert).data})


def _admitted(listeners: list[Listener]) -> set[Listener]:
    people = User.objects.filter(is_active=True).values_list("pk", "password")
    users = set(rows_in(people, "pk", {each.user[0] for each in listeners}))
    unexpired = Session.objects.filter(expire_date__gt=timezone.now()).values_list("pk", flat=True)
    sessions = set(rows_in(unexpired, "pk", {each.session for each in listeners if each.session}))
    usable = Token.usable().values_list("pk", flat=True)
    tokens = set(rows_in(usable, "pk", {each.token for each in listeners if each.token}))
    return {
        each
        for each in listeners
        if each.token in tokens or (each.session in sessions and each.user in users)
    }


def _changes(before: News | None) -> dict[int, Change]:
    known = before.changes if before else {}
    lately = Alert.objects.filter(updated_at__gte=(before.at if before else timezone.now()) - OVERLAP)
    stamps = dict(lately.values_list("pk", "updated_at"))
    changes = {pk: change for pk, change in known.items() if stamps.get(pk) == change[0]}
    fresh = rows_in(Alert.objects.order_by("updated_at"), "pk", stamps.keys() - changes.keys())
    return changes | {alert.pk: change_of(alert) for alert in fresh}


def _read(listeners: list[Listener], before: News | None) -> News:
    now, current = timezone.now(), summary.current()
    if before and before.summary == current:
        waiting, toasts = before.waiting, before.toasts
    else:
        untouched = Alert.objects.with_status(Alert.Status.OPEN).order_by("-pk")
        waiting = list(untouched.values_list("pk", flat=True))
        toasts = [
            {"id": a.pk, "title": a.get_kind_display(), "message": a.message, "url": a.get_absolute_url()}
            for a in untouched[:MOST_TOASTS]
        ][::-1]
    watched = rows_in(Clip.objects.all(), "pk", {pk for each in listeners for pk in each.clips})
    clips = {clip.pk: live_status(clip) for clip in watched}
    changes = _changes(before) if any(each.wants_changes for each in listeners) else {}
    # Last, so that nothing that happened after a sign-in ended is sent to it.
    return News(now, _admitted(listeners), current, waiting, toasts, clips, changes)


class Board:
    def __init__(self) -> None:
        self.listeners: set[Listener] = set()
        self._tasks: list[asyncio.Task[None]] = []
        self._woken = asyncio.Event()

    def join(self, listener: Listener) -> None:
        self.listeners.add(listener)
        self._tasks = self._tasks or [asyncio.create_task(self._poll()), asyncio.create_task(self._listen())]

    def leave(self, listener: Listener) -> None:
        self.listeners.discard(listener)
        while self._tasks and not self.listeners:
            self._tasks.pop().cancel()

    async def _poll(self) -> None:
        news = None
        while True:
            listeners = list(self.listeners)
            self._woken.clear()
            try:
                news = await database_sync_to_async(_read)(listeners, news)
            except Exception:
                logger.exception("The sockets' news could not be read")
                news = None
            for listener in listeners:
                if listener.news.full():  # a slow socket holds up no other
                    listener.news.get_nowait()
                listener.news.put_nowait(news)
            await asyncio.sleep(min(LEAST_PAUSE_SECONDS, TICK_SECONDS))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), TICK_SECONDS - LEAST_PAUSE_SECONDS)

    async def _listen(self) -> None:
        """With Redis, a new alert cuts the wait short. Without it, or while it is down, the tick finds it."""
        while layer := get_channel_layer():
            try:
                channel = await layer.new_channel()
                await layer.group_add(GROUP, channel)
                try:
                    while await layer.receive(channel):
                        self._woken.set()
                finally:
                    await layer.group_discard(GROUP, channel)
            except Exception as error:  # each layer raises errors of its own
                logger.info("The channel layer is not answering: %s", error)
            if (task := asyncio.current_task()) and task.cancelling():
                return
            await asyncio.sleep(30 * TICK_SECONDS)


_boards: WeakKeyDictionary[asyncio.AbstractEventLoop, Board] = WeakKeyDictionary()


def current() -> Board:
    return _boards.setdefault(asyncio.get_running_loop(), Board())
