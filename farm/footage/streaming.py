"""Send a file, or the range of it that a player asks for, a piece at a time."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import closing
from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

from farm.operations import bucket

PIECE = 512 * 1024
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})", re.ASCII)


def asked_range(header: str, size: int) -> range | None:
    """The bytes asked for, empty if the file has none of them. None for a header to ignore."""
    match = _RANGE.fullmatch(header.strip())
    if match is None or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


async def _pieces(path: Path, part: range) -> AsyncIterator[bytes]:
    """Asynchronous, because under ASGI Django reads any other iterator into memory before sending it."""
    if not part:
        return
    with closing(await asyncio.to_thread(bucket.open_at, path, part.start)) as file:
        for offset in part[::PIECE]:
            yield await asyncio.to_thread(file.read, min(PIECE, part.stop - offset))


def file_response(request: HttpRequest, path: Path, content_type: str) -> HttpResponseBase:
    if (size := bucket.size(path)) is None:
        raise Http404("That file is not on this server.")
    asked = asked_range(request.headers.get("Range", ""), size)
    if asked is not None and not asked:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    part = asked or range(size)
    headers = {
        "Accept-Ranges": "bytes",
        "Content-Length": str(len(part)),
        "Cache-Control": "private, no-cache",
    }
    if asked:
        headers["Content-Range"] = f"bytes {part.start}-{part.stop - 1}/{size}"
    body = _pieces(path, range(0) if request.method == "HEAD" else part)
    return StreamingHttpResponse(
        body, content_type=content_type, status=206 if asked else 200, headers=headers
    )
