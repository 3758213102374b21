import email
import email.policy
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.utils import timezone

from farm.alerts.delivery import choices
from farm.footage.cameras.models import Camera
from tests.farm.footage.building import add_pen
from tests.serving import free_port


@pytest.fixture
def barn(farm):
    return add_pen("Barn")


@pytest.fixture
def camera(barn):
    """It has been sending video for days. Nothing here connects to its address."""
    now = timezone.now()
    times = {"enabled_at": now - timedelta(days=3), "last_packet_at": now}
    return Camera.objects.create(name="Trough", pen=barn, url="rtsp://camera.invalid/", **times)


class Mailbox:
    """A real mail server on loopback. It refuses as many messages as `refusals` says."""

    def __init__(self):
        self.messages, self.logins, self.refusals = [], [], 0

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            self.refusals -= 1
            return "451 Try again later"
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def admit(self, server, session, envelope, mechanism, login):
        self.logins.append(login.password.decode())
        return AuthResult(success=login.password == b"p@ss word", handled=False)


@pytest.fixture
def mailbox(manager):
    box = Mailbox()
    server = Controller(box, "127.0.0.1", free_port(), authenticator=box.admit, auth_require_tls=False)
    server.start()
    route = {"host": "127.0.0.1", "port": server.port, "security": "none"}
    choices.set_up(manager, **route, sender="farm@example.org", site="http://farm.test")
    choices.choose(manager, email="boss@example.org", quiet_from=None, quiet_until=None, digest_at=None)
    yield box
    server.stop()
