"""From an alert to a real mail server, and to a stand-in for a push server, both on loopback."""

import json
import logging
import threading
from datetime import UTC, datetime, time, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from random import Random

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.utils import timezone

from farm.accounts.models import User
from farm.alerts import checks, lifecycle
from farm.alerts.delivery import choices, mail, planning, sending
from farm.alerts.models import Alert, Delivery, Recipient, Sending
from tests.farm.footage.building import sighting


def raised(kind="eating_less", about=1):
    lifecycle.begin(f"{kind}:{about}", kind, message=f"Check Bé {about}: {kind}.")
    return Alert.objects.latest("pk")


def run():
    checks.plan_messages()
    sending.send_due()


def later():
    Delivery.objects.update(due_at=timezone.now())
    run()


def subjects(mailbox):
    return [message["Subject"].removeprefix("Test farm: ") for message in mailbox.messages]


def around_now(farm):
    ends = [(timezone.now() + timedelta(hours=h)).astimezone(farm.zone).time() for h in (-2, 2)]
    return dict(zip(("quiet_from", "quiet_until"), ends, strict=True))


def test_an_alert_is_mailed_once_with_its_sentence_and_link(mailbox):
    alert = raised()
    run()
    later()
    (message,) = mailbox.messages
    assert (message["To"], message["Subject"]) == ("boss@example.org", "Test farm: Eating less")
    assert message.get_content().split("\r\n")[:2] == [alert.message, f"http://farm.test/alerts/{alert.pk}/"]


def test_alerts_that_come_together_share_a_message_and_muted_kinds_are_left_out(mailbox, manager):
    choices.choose(manager, muted=["inactive"])
    raised("camera_offline", 1), raised("camera_offline", 2), raised("inactive")
    run()
    assert subjects(mailbox) == ["2 alerts"]


def test_old_footage_wakes_nobody_until_fresh_footage_shows_the_same(mailbox):
    sighting("00099")
    sighting("00098", recorded_at=timezone.now(), recorded_at_source="upload")
    run()
    assert subjects(mailbox) == []
    sighting("00099", recorded_at=timezone.now())
    run()
    assert subjects(mailbox) == ["Unknown tag"]


@pytest.mark.parametrize(("urgent_wakes", "at_night"), [(True, ["Down too long"]), (False, [])])
def test_quiet_hours_hold_all_but_the_urgent(mailbox, manager, farm, urgent_wakes, at_night):
    choices.choose(manager, **around_now(farm), urgent_wakes=urgent_wakes)
    raised("down_too_long"), raised("eating_less"), raised("camera_offline")
    run()
    assert subjects(mailbox) == at_night
    lifecycle.resolve("camera_offline:1", "It is back.")
    choices.choose(manager, quiet_from=None, quiet_until=None)
    later()
    assert subjects(mailbox)[len(at_night) :] == ["Eating less" if urgent_wakes else "2 alerts"]


def test_quiet_hours_cover_their_length_wherever_midnight_falls():
    chance = Random(1)
    for _ in range(30):
        start, length = chance.randrange(24), chance.randrange(24)
        person = Recipient(quiet_from=time(start), quiet_until=time((start + length) % 24))
        quiet = {hour for hour in range(24) if sending.is_quiet(person, time(hour))}
        assert quiet == {(start + hour) % 24 for hour in range(length)}


def test_a_refused_message_is_tried_again_after_a_pause_and_given_up_after_days(mailbox):
    mailbox.refusals = 2
    raised()
    run(), run()
    assert Delivery.objects.values_list("status", "attempts").get() == ("waiting", 1)
    assert "451" in Delivery.objects.get().error
    later(), later()
    assert (subjects(mailbox), Delivery.objects.get().status) == (["Eating less"], "sent")

    mailbox.refusals = 1
    raised(about=2)
    checks.plan_messages()
    Delivery.objects.update(created_at=timezone.now() - sending.GIVE_UP_AFTER)
    run(), later()
    assert (len(mailbox.messages), Delivery.objects.latest("pk").status) == (1, "failed")


@pytest.mark.parametrize("after_sending", [False, True])
def test_a_sender_that_is_killed_loses_nothing_and_a_repeat_has_the_same_id(
    mailbox, monkeypatch, after_sending
):
    def dying(*arguments, send=mail.send):
        if after_sending:
            send(*arguments)
        raise SystemExit

    raised()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(mail, "send", dying)
        run()
    later()
    assert len(mailbox.messages) == 1 + after_sending
    assert len({message["Message-ID"] for message in mailbox.messages}) == 1


@pytest.mark.django_db(transaction=True)
def test_workers_that_race_raise_one_alert_and_send_one_message(mailbox):
    together = threading.Barrier(4)

    def work():
        for step in (raised, checks.plan_messages, sending.send_due):
            together.wait(60)
            step()
        connection.close()

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (Alert.objects.count(), Delivery.objects.count(), len(mailbox.messages)) == (1, 1, 1)


def test_a_snoozed_alert_is_sent_again_when_it_wakes(mailbox, staff):
    alert = raised()
    run()
    lifecycle.acknowledge(staff, alert)
    lifecycle.snooze(staff, alert, 4)
    run()
    assert (len(mailbox.messages), alert.status) == (1, "snoozed")
    Alert.objects.update(snoozed_until=timezone.now())
    run()
    assert (len(mailbox.messages), Alert.objects.get().status) == (2, "open")


def test_an_assignee_is_told_once_and_a_removed_person_never(mailbox, manager, staff):
    alert = raised()
    checks.plan_messages()
    choices.choose(staff, email="hand@example.org", quiet_from=None, quiet_until=None)
    lifecycle.assign(manager, alert, staff), lifecycle.assign(manager, alert, staff)
    User.objects.filter(pk=manager.pk).update(is_active=False)
    run()
    assert subjects(mailbox) == ["Eating less (assigned to you)"]


def test_the_digest_tells_of_open_and_closed_alerts(mailbox, manager):
    choices.choose(manager, digest_at=time(6), muted=["eating_less"])
    raised(about=1), raised(about=2)
    lifecycle.resolve("eating_less:2", "It is back to usual.")
    run()
    assert subjects(mailbox) == []
    Recipient.objects.update(digested_at=timezone.now() - timedelta(days=3))
    run(), later()
    assert subjects(mailbox) == ["Morning digest, 1 open"]
    still_open, closed = mailbox.messages[0].get_content().split("Closed in the last day")
    assert "Bé 1" in still_open and "Bé 2" in closed


@pytest.mark.parametrize(
    "eve", [datetime(2026, 3, 28, 12, tzinfo=UTC), datetime(2026, 10, 24, 12, tzinfo=UTC)]
)
def test_a_digest_set_in_the_hour_that_the_clocks_change_comes_once_a_day(manager, monkeypatch, eve):
    Recipient.objects.create(user=manager, email="boss@example.org", digest_at=time(1, 30), digested_at=eve)
    for half_hours in range(96):
        monkeypatch.setattr(timezone, "now", lambda n=half_hours: eve + timedelta(minutes=30 * n))
        planning.plan()
    assert Recipient.objects.get().digested_at.day == eve.day + 2
    assert Delivery.objects.count() == 2


def test_the_mail_password_is_sealed_and_goes_to_no_new_server_unasked(mailbox, manager):
    choices.set_up(manager, username="farm", password="wrong")
    raised()
    run()
    assert "password" in Delivery.objects.get().error
    choices.set_up(manager, password="p@ss word")
    run()
    assert (mailbox.logins[-1], len(mailbox.messages)) == ("p@ss word", 1)
    assert "p@ss" not in str(list(Sending.objects.values()))
    with pytest.raises(ValidationError, match="password again"):
        choices.set_up(manager, host="elsewhere.invalid")


def test_a_server_that_offers_no_tls_is_not_sent_the_password(mailbox, manager):
    choices.set_up(manager, username="farm", password="p@ss word", security="starttls")
    raised()
    run()
    assert (mailbox.logins, mailbox.messages) == ([], [])
    assert "STARTTLS" in Delivery.objects.get().error


class TestPush:
    @pytest.fixture
    def server(self, manager, reader, monkeypatch):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                found.posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response(found.status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()

            def log_message(self, *arguments):
                pass

        monkeypatch.setenv("no_proxy", "127.0.0.1")
        with HTTPServer(("127.0.0.1", 0), Handler) as found:
            found.posts, found.status, found.name = [], 200, f"127.0.0.1:{found.server_port}"
            found.address = f"ntfy://{found.name}/secret-topic"
            threading.Thread(target=found.serve_forever, args=[0.01], daemon=True).start()
            choices.set_up(manager, push_servers=[found.name])
            choices.choose(reader, push_address=found.address, quiet_from=None, quiet_until=None)
            yield found
            found.shutdown()

    def test_it_is_retried_follows_no_redirect_and_shows_its_address_nowhere(
        self, server, reader, client_for, api_for, caplog
    ):
        caplog.set_level(logging.DEBUG)
        server.status = 307
        alert = raised()
        run()
        assert len(server.posts) == 1
        shown = [client_for(reader).get("/alerts/notifications/").text]
        shown += [api_for(reader).get(f"/api/v1/alert-{at}/").text for at in ("settings/mine", "deliveries")]
        assert "refused the message" in shown[0]
        server.status = 200
        later()
        assert (server.posts[1]["topic"], server.posts[1]["message"]) == ("secret-topic", alert.message)
        assert Delivery.objects.get().status == "sent"
        assert "secret-topic" not in str([*shown, caplog.text, *Recipient.objects.values()]).replace(
            "long-secret-topic", ""
        )

    def test_a_server_taken_off_the_list_is_no_longer_called(self, server, manager, reader):
        choices.set_up(manager, push_servers=[])
        raised()
        run()
        assert server.posts == []
        with pytest.raises(ValidationError, match="manager has listed"):
            choices.choose(reader, push_address=server.address)

    @pytest.mark.parametrize(
        "address",
        [
            "json://127.0.0.1:{other}/",
            "ntfy://{name}@127.0.0.1:{other}/topic",
            "ntfy://{name}/topic?redirect=yes",
            "ntfy://{name}/topic?token=a;attach=x",
            "ntfy://{name}/a json://127.0.0.1:{other}/",
            "mailto://{name}/",
            "http://{name}/",
            "syslog://",
            "gotify://",
        ],
    )
    def test_an_address_that_reaches_anything_else_is_refused_on_saving(self, server, reader, address):
        with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as other, pytest.raises(ValidationError):
            choices.choose(reader, push_address=address.format(name=server.name, other=other.server_port))

    def test_hosted_services_need_no_listing(self, reader):
        named = {
            "ntfy://a-topic": "ntfy",
            "ntfys://ntfy.sh/a-topic": "ntfy",
            f"pover://{'u' * 30}@{'a' * 30}": "Pushover",
        }
        assert {
            address: choices.choose(reader, push_address=address).push_service for address in named
        } == named
