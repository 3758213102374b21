import asyncio
import shutil

import pytest
from asgiref.sync import async_to_sync
from django.utils import timezone

from farm.accounts.models import Token
from farm.asgi import application
from tests.conftest import person
from tests.farm.roles import EVERYONE
from workers.bench.addresses import every_socket

MB = 1_000_000
pytestmark = pytest.mark.django_db(transaction=True)


def talk(scope, incoming):
    """Returns the first message sent back, and how many of the incoming ones were read."""
    waiting, sent = list(incoming), []

    async def receive():
        return waiting.pop(0) if waiting else await asyncio.Future()

    async def send(message):
        sent.append(message)

    async_to_sync(application)(scope, receive, send)
    return sent, len(incoming) - len(waiting)


def scope(kind, path, headers):
    encoded = [
        (name.encode(), value.encode()) for name, value in {"host": "localhost:8000", **headers}.items()
    ]
    return {"type": kind, "method": "POST", "path": path, "query_string": b"", "headers": encoded}


def upload(megabytes, headers, declared=True):
    size = {"content-length": str(megabytes * MB)} if declared else {"transfer-encoding": "chunked"}
    chunks = [{"type": "http.request", "body": bytes(MB), "more_body": True} for _ in range(megabytes)]
    chunks[-1]["more_body"] = False
    sent, read = talk(scope("http", "/api/v1/nowhere/", {**size, **headers}), chunks)
    return sent[0]["status"], read, sent[1]["body"].decode()


def bearer(user):
    return {"authorization": f"Bearer {Token.issue(user, 'test', user.role)}"}


def cookie(client):
    return {"cookie": "; ".join(f"{name}={morsel.value}" for name, morsel in client.cookies.items())}


@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer wrong"}])
def test_a_strangers_upload_is_refused_unread(headers):
    assert upload(5, headers)[:2] == (401, 0)


def test_a_stranger_who_declares_no_length_is_cut_off():
    assert upload(5, {}, declared=False)[:2] == (401, 1)


def test_a_role_that_cannot_upload_is_refused_unread(reader):
    assert upload(5, bearer(reader))[:2] == (403, 0)


def test_a_vet_can_send_a_phones_photo(vet):
    assert upload(5, bearer(vet))[:2] == (404, 5)
    assert upload(51, bearer(vet))[:2] == (403, 0)


def test_an_oversized_upload_is_refused_with_the_limit(staff, settings):
    settings.MAX_UPLOAD_BYTES = 3 * MB
    status, read, body = upload(5, bearer(staff))
    assert (status, read) == (413, 0)
    assert "3.0 MB" in body
    assert upload(5, bearer(staff), declared=False)[:2] == (413, 4)


def test_an_upload_that_would_fill_the_disk_is_refused(staff, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=206 * MB)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    status, read, body = upload(5, bearer(staff))
    assert (status, read) == (413, 0)
    assert "disk" in body


def test_a_token_or_a_session_gets_a_large_body_through(staff, client_for):
    for headers in (bearer(staff), cookie(client_for(staff))):
        assert upload(5, headers)[:2] == (404, 5)


def connect(headers, path="/ws/live/", **more):
    messages = [{"type": "websocket.connect"}, {"type": "websocket.disconnect", "code": 1000}]
    return talk(scope("websocket", path, headers) | more, messages)[0][0]["type"]


def test_every_socket_admits_each_role_and_no_stranger(client_for, farm):
    assert {"/ws/live/", "/api/v1/alerts/stream/"} <= set(every_socket())
    users = [person(role, role) for role in EVERYONE]
    expired = Token.issue(users[0], "Old", users[0].role, timezone.now())
    for path in set(every_socket()) - {"/"}:  # that one stands for all unknown addresses
        for headers in ({}, {"authorization": "Bearer wrong"}, {"authorization": f"Bearer {expired}"}):
            assert connect(headers, path) == "websocket.close", path
        for user in users:
            assert connect(cookie(client_for(user)), path) == "websocket.accept", path
            # A token opens the API and no page.
            with_token = "websocket.accept" if path.startswith("/api/") else "websocket.close"
            assert connect(bearer(user), path) == with_token, path
            assert connect({}, path, subprotocols=["bearer", bearer(user)["authorization"][7:]]) == with_token


@pytest.mark.parametrize(
    ("origin", "answer"),
    [
        ("http://localhost:8000", "websocket.accept"),
        ("http://localhost:9000", "websocket.close"),
        ("http://elsewhere.example", "websocket.close"),
        ("null", "websocket.close"),
    ],
)
def test_a_socket_opens_only_from_the_farms_own_pages(client_for, reader, origin, answer):
    assert connect({"origin": origin, **cookie(client_for(reader))}) == answer


def test_an_unknown_socket_address_is_closed(client_for, reader):
    assert connect(cookie(client_for(reader)), "/ws/nowhere/") == "websocket.close"
