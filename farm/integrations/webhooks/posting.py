"""One signed request to one checked address. It follows no redirect, uses no proxy and reads no body."""

import base64
import hmac
import socket
import ssl
import threading
import time
from contextlib import suppress
from functools import cache
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple
from urllib.parse import quote

from farm.integrations.webhooks import addresses

SECRET_PREFIX = "whsec_"
_MOST_ADDRESSES = 3


class Outcome(NamedTuple):
    status: int | None = None
    error: str = ""


def signed(secret: str, message_id: str, body: bytes) -> dict[str, str]:
    now = str(int(time.time()))
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{message_id}.{now}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }


@cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def _connect(found: list[str], port: int, seconds: float) -> socket.socket:
    *others, last = found[:_MOST_ADDRESSES]
    for address in others:
        with suppress(OSError):
            return socket.create_connection((address, port), seconds / _MOST_ADDRESSES)
    return socket.create_connection((last, port), seconds)


def _cut(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


def post(url: str, allow_private: bool, body: bytes, headers: dict[str, str], seconds: float) -> Outcome:
    started = time.monotonic()
    try:
        parts = addresses.parse(url, allow_private)
        host, is_secure = str(parts.hostname).encode("idna").decode(), parts.scheme == "https"
        port = parts.port or (443 if is_secure else 80)
        target = quote((parts.path or "/") + (parts.query and f"?{parts.query}"), safe="%/?&=:@!$'()*+,;[]")
        connection = HTTPConnection(host, port)
        connection.default_port = 443 if is_secure else 80
        with _connect(addresses.public_addresses(host, port, allow_private), port, seconds) as line:
            line.settimeout(seconds)
            # A timeout holds for each read, so a reply sent a byte at a time would never meet it.
            with line.dup() as handle:
                deadline = threading.Timer(seconds, _cut, [handle])
                deadline.start()
                try:
                    connection.sock = _tls().wrap_socket(line, server_hostname=host) if is_secure else line
                    usual = {"Content-Type": "application/json", "User-Agent": "Bellwether"}
                    connection.request("POST", target, body, usual | headers)
                    with connection.getresponse() as response:
                        return Outcome(response.status)
                finally:
                    deadline.cancel()
                    connection.close()
    except addresses.Refused as refusal:
        return Outcome(error=str(refusal))
    except ssl.SSLCertVerificationError as error:
        return Outcome(error=f"Its certificate is not trusted: {error.verify_message}.")
    except (OSError, HTTPException) as error:
        if time.monotonic() - started >= seconds:
            return Outcome(error=f"No answer in {seconds:g} seconds.")
        return Outcome(error=f"{getattr(error, 'strerror', None) or 'The answer was not HTTP'}.")
