import json
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.utils import timezone

from farm.accounts.models import Token, User
from farm.alerts import lifecycle
from farm.alerts.live import board, consumers
from farm.alerts.models import Alert
from farm.asgi import application
from tests.farm.footage.building import add_clip, analyse, sighting, span

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(board, "TICK_SECONDS", 0.01)
    monkeypatch.setattr(consumers, "QUIET_SECONDS", 10**6)


@pytest.fixture
def browser_of_staff(client_for, staff):
    return client_for(staff)


class Socket(ApplicationCommunicator):
    async def say(self, message):
        await self.send_input({"type": "websocket.receive", "text": json.dumps(message)})

    async def hear(self):
        message = await self.receive_output(20)
        return json.loads(message["text"]) if "text" in message else message


def connected(client):
    cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())
    return opened(path="/ws/live/", headers=[(b"cookie", cookies.encode())])


def stream(token, query=""):
    headers = [(b"authorization", f"Bearer {token}".encode())]
    return opened(path="/api/v1/alerts/stream/", headers=headers, query_string=query.encode())


@asynccontextmanager
async def opened(**scope):
    socket = Socket(application, {"type": "websocket", **scope})
    await socket.send_input({"type": "websocket.connect"})
    socket.accepted = (await socket.hear())["type"] == "websocket.accept"
    yield socket
    await socket.send_input({"type": "websocket.disconnect", "code": 1000})
    await socket.wait(20)


def test_a_stranger_is_refused(client, farm):
    async def visit():
        async with connected(client) as socket:
            return socket.accepted

    assert not async_to_sync(visit)()


def test_a_page_catches_up_and_then_hears_each_alert_once(browser_of_staff, staff):
    sighting("00001")
    shown = Alert.objects.get()
    sighting("00002")

    async def listen():
        async with connected(browser_of_staff) as socket:
            await socket.say({"after": shown.pk, "clips": []})
            heard = [await socket.hear()]
            await sync_to_async(sighting)("00003")
            heard.append(await socket.hear())
            await sync_to_async(lifecycle.close)(staff, shown)
            return [*heard, await socket.hear()]

    heard = [news["alerts"] for news in async_to_sync(listen)()]
    assert [alerts["count"] for alerts in heard] == [2, 3, 2]
    assert [[new["message"][:9] for new in alerts["new"]] for alerts in heard] == [
        ["Tag 00002"],
        ["Tag 00003"],
        [],
    ]


def test_a_page_hears_the_progress_of_the_clips_it_shows(browser_of_staff):
    watched, _ = add_clip(), add_clip()

    async def texts(socket):
        while "clips" not in (message := await socket.hear()):
            pass
        return [clip["text"] for clip in message["clips"]]

    async def listen():
        async with connected(browser_of_staff) as socket:
            await socket.say({"after": 0, "clips": [watched.pk]})
            first = await texts(socket)
            await sync_to_async(analyse)(watched, span(last=False))
            return first + await texts(socket)

    assert async_to_sync(listen)() == ["Waiting its turn", "Analysing, 50%"]


@pytest.mark.parametrize("ending", ["removed", "signed out", "new password"])
def test_the_socket_closes_when_its_sign_in_ends(browser_of_staff, ending):
    def end():
        if ending == "signed out":
            browser_of_staff.logout()
        else:
            User.objects.update(**({"is_active": False} if ending == "removed" else {"password": "other"}))

    async def listen():
        async with connected(browser_of_staff) as socket:
            await sync_to_async(end)()
            return await socket.hear()

    assert async_to_sync(listen)()["code"] == consumers.SIGNED_OUT


@pytest.mark.parametrize("message", [None, {"after": "x", "clips": []}, {"after": 0, "clips": 3}])
def test_a_message_that_makes_no_sense_closes_the_socket(browser_of_staff, message):
    async def talk():
        async with connected(browser_of_staff) as socket:
            await socket.say(message)
            return await socket.hear()

    assert async_to_sync(talk)()["code"] == consumers.NOT_UNDERSTOOD


def test_many_sockets_share_each_reading_of_the_database(browser_of_staff, monkeypatch):
    audiences, read = [], board._read
    monkeypatch.setattr(board, "_read", lambda who, before: audiences.append(len(who)) or read(who, before))

    async def listen():
        async with AsyncExitStack() as stack:
            sockets = [await stack.enter_async_context(connected(browser_of_staff)) for _ in range(8)]
            await sync_to_async(sighting)("00001")
            for socket in sockets:
                await socket.say({"after": 0, "clips": []})
            return [(await socket.hear())["alerts"]["count"] for socket in sockets]

    assert async_to_sync(listen)() == [1] * 8
    assert max(audiences) == 8


class TestStream:
    @pytest.fixture
    def token(self, reader):
        return Token.issue(reader, "stream", "readonly")

    @staticmethod
    async def until_heartbeat(socket):
        heard = []
        while (message := await socket.hear())["type"] == "alert":
            heard.append((message["alert"]["number"], message["alert"]["status"]))
        return heard, message["at"]

    def test_it_sends_what_is_open_then_each_change_once_and_catches_up_after_a_break(self, token, staff):
        def close(number):
            lifecycle.close(staff, Alert.objects.get(number=number))

        for number in ("00001", "00002", "00003"):
            sighting(number)
        close("00001")

        async def listen():
            async with stream(token) as socket:
                first, at = await self.until_heartbeat(socket)
                await sync_to_async(sighting)("00004")
                live = [(await socket.hear())["alert"]]
                await sync_to_async(close)("00004")
                live.append((await socket.hear())["alert"])
            await Alert.objects.aupdate(updated_at=timezone.now() - timedelta(hours=1))
            await sync_to_async(close)("00002")
            async with stream(token, f"since={at}") as socket:
                missed, _ = await self.until_heartbeat(socket)
            return first, [(alert["number"], alert["status"]) for alert in live], missed

        assert async_to_sync(listen)() == (
            [("00002", "open"), ("00003", "open")],
            [("00004", "open"), ("00004", "closed")],
            [("00002", "closed")],
        )

    @pytest.mark.parametrize("ending", ["revoked", "expired", "removed"])
    def test_it_closes_when_its_token_ends_and_will_not_open_again(self, token, ending):
        def end():
            if ending == "revoked":
                Token.objects.all().delete()
            elif ending == "expired":
                Token.objects.update(expires_at=timezone.now())
            else:
                User.objects.update(is_active=False)
            sighting("00001")

        async def listen():
            async with stream(token) as socket:
                await self.until_heartbeat(socket)
                await sync_to_async(end)()
                code = (await socket.hear())["code"]
            async with stream(token) as socket:
                return code, socket.accepted

        assert async_to_sync(listen)() == (consumers.SIGNED_OUT, False)

    @pytest.mark.parametrize("since", ["yesterday", "2026-01-01T00:00", "0001-01-01T00:00Z"])
    def test_a_since_that_is_no_moment_closes_it(self, token, since):
        async def listen():
            async with stream(token, f"since={since}") as socket:
                return await socket.hear()

        assert async_to_sync(listen)()["code"] == consumers.NOT_UNDERSTOOD

    def test_the_channel_layer_brings_an_alert_before_the_next_tick(self, token, settings, monkeypatch):
        settings.CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
        monkeypatch.setattr(board, "TICK_SECONDS", 3600)

        async def listen():
            async with stream(token) as socket:
                await self.until_heartbeat(socket)
                await sync_to_async(sighting)("00001")
                return await socket.hear()

        assert async_to_sync(listen)()["alert"]["number"] == "00001"
