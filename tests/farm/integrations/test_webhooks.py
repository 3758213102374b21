import pytest
from django.db import transaction
from django.utils import timezone
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from farm.alerts import lifecycle
from farm.alerts.models import Alert
from farm.integrations.models import Delivery, EventType, Webhook
from farm.integrations.webhooks import messages, sending
from tests.farm.footage.building import add_animal, add_clip, add_pen, fail, sighting
from tests.farm.integrations.receiver import Receiver
from tests.farm.integrations.test_changes import tick


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def hook(api, receiver):
    tick()
    settings = {"url": f"{receiver.url}/in?key=1", "events": EventType.values, "allow_private": True}
    made = api.post("/api/v1/webhooks/", settings).json()
    return made | {"address": f"/api/v1/webhooks/{made['id']}/"}


def work(**options):
    tick()
    for pk in sending.ready():
        sending.send_due(pk, **options)


def later():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    Webhook.objects.update(busy_until=timezone.now())
    work()


def heard(receiver, secret):
    return [Verifier(secret).verify(body, headers) for _, headers, body in receiver.received]


def test_each_event_arrives_once_signed_and_as_the_api_gives_it(api, manager, hook, receiver):
    daisy = add_animal("00016", add_pen("North"))
    clip = sighting("00016", pen=add_pen("South"))
    alert = Alert.objects.get()
    lifecycle.acknowledge(manager, alert)
    lifecycle.close(manager, alert)
    work()
    data = {message["type"]: message["data"] for message in heard(receiver, hook["secret"])}
    assert len(receiver.received) == 5 and set(data) == set(EventType.values) - {"clip.failed"}
    assert data["clip.done"] == api.get(f"/api/v1/clips/{clip.pk}/").json()
    assert (data["sighting.created"]["animal"], data["alert.raised"]["id"]) == (daisy.pk, alert.pk)
    assert receiver.received[0][0] == "/in?key=1"

    api.patch(hook["address"], {"events": ["clip.done", "clip.failed"]})
    api.patch(f"/api/v1/clips/{clip.pk}/", {"pen": None})
    sighting(None, from_camera=True)
    fail(add_clip())
    work()
    assert [message["type"] for message in heard(receiver, hook["secret"])[5:]] == ["clip.failed"]


def test_what_is_rolled_back_is_not_told_and_two_workers_tell_once(hook):
    with transaction.atomic():
        sighting(None)
        transaction.set_rollback(True)
    sighting(None)
    tick()
    for seen_by_a_worker in [Webhook.objects.get(), Webhook.objects.get()]:
        messages.gather(seen_by_a_worker)
    assert Delivery.objects.count() == 1


def test_a_failure_is_retried_with_the_same_id_and_logged(api, hook, receiver):
    receiver.answers = [500, 302]
    api.post(f"{hook['address']}test/")
    work()
    work()
    assert len(receiver.received) == 1
    later()
    later()
    (logged,) = api.get("/api/v1/webhook-deliveries/").json()["results"]
    assert [attempt["status"] for attempt in logged["attempts"]] == [500, 302, 204]
    assert logged["status"] == "delivered"
    sent = {(path, headers["webhook-id"]) for path, headers, _ in receiver.received}
    assert sent == {("/in?key=1", logged["message_id"])}  # so the redirect was not followed


def test_it_gives_up_after_ten_attempts_until_a_manager_asks(api, hook, receiver):
    receiver.answers = [500] * 10
    delivery = api.post(f"{hook['address']}test/").json()["id"]
    for _ in range(11):
        later()
    assert (len(receiver.received), Delivery.objects.get().status) == (10, "failed")
    api.post(f"/api/v1/webhook-deliveries/{delivery}/retry/")
    work()
    assert Delivery.objects.get().status == "delivered"


def test_a_receiver_that_never_finishes_is_cut_off_and_left_to_rest(api, hook, receiver):
    receiver.answers = ["drip"]
    for _ in range(2):
        api.post(f"{hook['address']}test/")
    work(timeout=0.3)
    work()
    first, second = Delivery.objects.order_by("pk")
    assert "No answer" in first.attempts[0]["error"] and second.attempts == []


def test_gone_switches_it_off_and_what_happens_meanwhile_is_not_sent(api, hook, receiver):
    receiver.answers = [410]
    api.post(f"{hook['address']}test/")
    work()
    assert api.get(hook["address"]).json()["active"] is False
    sighting(None)
    tick()
    api.patch(hook["address"], {"active": True})
    work()
    assert len(receiver.received) == 1


def test_the_secret_is_shown_once_stored_sealed_and_can_be_replaced(api, hook, receiver):
    assert hook["secret"] not in api.get(hook["address"]).text + Webhook.objects.get().sealed_secret
    renewed = api.post(f"{hook['address']}secret/").json()["secret"]
    api.post(f"{hook['address']}test/")
    work()
    assert heard(receiver, renewed)[0]["type"] == "webhook.test"
    with pytest.raises(WebhookVerificationError):
        heard(receiver, hook["secret"])
