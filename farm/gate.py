"""Turns requests away before Django sees them, since Django stores a whole body before asking whose it is."""

import asyncio
import io
import shutil
from collections.abc import Awaitable, Callable, MutableMapping
from importlib import import_module
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.contrib.auth import get_user
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpResponse
from django.template.loader import render_to_string

from farm.accounts.models import Token
from farm.accounts.roles import Ability, allows
from farm.errors import refusal
from farm.herd import photos
from farm.parsing import PARTS_OF_A_FILE

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Any, Any, Any], Awaitable[None]]

STRANGER_BYTES = 64_000
SPARE_DISK_BYTES = 200_000_000


def _size(count: int) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"


def _sender(request: ASGIRequest) -> object:
    sessions = import_module(settings.SESSION_ENGINE)
    request.session = sessions.SessionStore(request.COOKIES.get(settings.SESSION_COOKIE_NAME))
    return Token.bearer(request.headers.get("Authorization", "")) or get_user(request)


def _allowance(request: ASGIRequest) -> tuple[int, int, str]:
    """The most bytes that this sender may send now, and the status and reason for refusing more."""
    user = _sender(request)
    if not allows(user, Ability.READ):
        return STRANGER_BYTES, 401, "Sign in, or send a valid token, before uploading."
    if allows(user, Ability.HEALTH) and not allows(user, Ability.UPLOAD):
        return photos.MAX_MEGABYTES * 1_000_000, 403, "Your role can upload a photo of a tag, but no video."
    if not allows(user, Ability.UPLOAD):
        return settings.DATA_UPLOAD_MAX_MEMORY_SIZE, 403, "Your role cannot upload files."
    # The body and the file parsed out of it lie on the disk side by side for a moment.
    room = max(0, shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free - SPARE_DISK_BYTES) // 2
    if room < settings.MAX_UPLOAD_BYTES:
        reason = f"The upload is too large for the server's disk, which has room for {_size(room)}."
        return max(room, settings.DATA_UPLOAD_MAX_MEMORY_SIZE), 413, reason
    limit = settings.MAX_UPLOAD_BYTES
    return limit + STRANGER_BYTES, 413, f"The upload is too large: the limit is {_size(limit)}."


async def _refuse(request: ASGIRequest, status: int, reason: str, send: Send) -> None:
    response: HttpResponse = refusal(status, reason)
    if "text/html" in request.headers.get("Accept", ""):
        response = HttpResponse(render_to_string("403.html", {"exception": reason}))
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    response["Content-Length"] = len(response.content)
    headers = [(name.encode(), value.encode()) for name, value in response.items()]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": response.content})


def _ending_at_a_break(receive: Receive) -> Receive:
    """Django drops a body that is cut off. A resumable upload keeps what came."""
    has_ended = False

    async def patient() -> Message:
        nonlocal has_ended
        if has_ended:
            await asyncio.Future()
        message = await receive()
        has_ended = not message.get("more_body")
        return {"type": "http.request"} if message["type"] == "http.disconnect" else message

    return patient


class BodyGate:
    """Checks the declared length before reading anything, then counts, for bodies that declare none."""

    def __init__(self, application: Application) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        declared = int(headers.get(b"content-length", 0))
        if declared <= STRANGER_BYTES and b"transfer-encoding" not in headers:
            return await self.application(scope, receive, send)

        request = ASGIRequest(scope, io.BytesIO())
        limit, status, reason = await database_sync_to_async(_allowance)(request)
        if declared > limit:
            return await _refuse(request, status, reason, send)
        received = 0
        if request.method == "PATCH" and request.content_type in PARTS_OF_A_FILE:
            receive = _ending_at_a_break(receive)

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
            await _refuse(request, status, reason, send)
            return {"type": "http.disconnect"}

        return await self.application(scope, counted, send)


def _authorization(scope: dict[str, Any]) -> str:
    """A browser cannot set a socket's headers, so it offers the subprotocols `bearer` and the token."""
    match scope.get("subprotocols"):
        case ["bearer", secret]:
            return f"Bearer {secret}"
    header: str = dict(scope["headers"]).get(b"authorization", b"").decode("latin-1")
    return header if header.lower().startswith("bearer") else ""


class SocketGate:
    """Admits signed-in people from Bellwether's own pages, and tokens from anywhere to the API's sockets.

    A token's header is left in `scope["authorization"]`, so that a socket can ask again whether it holds.
    """

    def __init__(self, application: Application) -> None:
        self.application = application

    async def __call__(self, scope: dict[str, Any], receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        if scope["path"].startswith("/api/") and (authorization := _authorization(scope)):
            user = await database_sync_to_async(Token.bearer)(authorization)
            scope = {**scope, "user": user, "authorization": authorization}
            is_trusted = True
        else:
            # Browsers send cookies with a socket that any site opens.
            origin = headers.get(b"origin")
            is_trusted = origin is None or origin.partition(b"://")[2] == headers.get(b"host")
        if is_trusted and allows(scope["user"], Ability.READ):
            return await self.application(scope, receive, send)
        return await refuse_socket(scope, receive, send)


async def refuse_socket(scope: dict[str, Any], receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "websocket.close"})
