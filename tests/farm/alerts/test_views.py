import pytest
from django.utils import timezone

from farm.alerts import replay, tuning
from farm.alerts.catalogue import RULES
from farm.alerts.delivery import sending
from farm.alerts.models import Alert, Recipient
from farm.footage.models import Clip
from tests.farm.alerts.herding import EATING, Flock
from tests.farm.footage.building import sighting


@pytest.fixture
def alert(farm):
    sighting("00099")
    return Alert.objects.get()


def test_acknowledging_keeps_it_listed_and_closing_moves_it(client_for, staff, alert):
    client = client_for(staff)
    page = client.post(f"/alerts/{alert.pk}/acknowledge/", follow=True).text
    assert alert.message in page and "by Staff" in page and "?tag=00099" in page
    assert alert.message not in client.post(f"/alerts/{alert.pk}/close/", follow=True).text
    assert alert.message in client.get("/alerts/?show=closed").text


def test_the_api_acknowledges_and_closes(api_for, staff, alert):
    api = api_for(staff)

    def statuses():
        return [s for s in Alert.Status.values if api.get("/api/v1/alerts/", {"status": s}).data["results"]]

    assert statuses() == ["open"]
    for action, status in [("acknowledge", "acknowledged"), ("close", "closed"), ("acknowledge", "closed")]:
        assert api.post(f"/api/v1/alerts/{alert.pk}/{action}/").data["status"] == status
        assert statuses() == [status]


@pytest.mark.parametrize("action", ["acknowledge", "close"])
def test_it_takes_a_post_and_the_right_role(client_for, api_for, staff, reader, alert, action):
    url = f"/alerts/{alert.pk}/{action}/"
    assert client_for(staff).get(url).status_code == 405
    assert (
        client_for(reader).post(url).status_code == api_for(reader).post(f"/api/v1{url}").status_code == 403
    )
    assert Alert.objects.get().status == "open"


def test_a_vet_deals_with_an_alert_only_once_it_is_assigned_to_them(client_for, staff, vet, reader, alert):
    page, as_vet = alert.get_absolute_url(), client_for(vet)
    assert as_vet.post(f"{page}snooze/", {"hours": 4}).status_code == 403
    assert "valid choice" in client_for(staff).post(f"{page}assign/", {"to": reader.pk}, follow=True).text
    client_for(staff).post(f"{page}assign/", {"to": vet.pk})
    assert alert.message in as_vet.get("/alerts/?show=mine").text
    assert alert.message not in as_vet.post(f"{page}snooze/", {"hours": 4}, follow=True).text
    assert alert.message in as_vet.get("/alerts/?show=snoozed").text
    assert alert.message in as_vet.post(f"{page}wake/", follow=True).text
    as_vet.post(f"{page}close/", {"verdict": "false", "note": "<b>Mud</b> on the tag"})
    assert "False alarm.</strong> &lt;b&gt;Mud" in as_vet.get(page).text
    assert "0 called real and 1 false" in as_vet.get("/alerts/rules/").text


def test_the_api_assigns_snoozes_and_gives_a_verdict(api_for, staff, vet, reader, alert):
    def post(action, **body):
        return api_for(staff).post(f"/api/v1/alerts/{alert.pk}/{action}/", body).json()

    assert post("assign", to=vet.pk)["assigned_to"] == vet.pk
    assert post("assign", to=reader.pk)["to"] and post("snooze", hours=-1)["hours"]
    assert post("assign", to=None)["assigned_to"] is None
    assert post("snooze", hours=0.5)["status"] == "snoozed"
    assert post("close")["verdict"] == ""
    assert post("close", verdict="real")["verdict"] == "real"


def test_expired_video_shows_as_expired(client_for, reader, alert):
    Clip.objects.update(expired_at=timezone.now())
    page = client_for(reader).get(alert.get_absolute_url()).text
    assert "This video expired" in page and "<video" not in page


def test_a_manager_tunes_a_rule_on_its_page_or_through_the_api(client_for, api_for, manager):
    client, api, address = client_for(manager), api_for(manager), "/api/v1/alert-rules/down_too_long/"
    assert "less than or equal to 24" in client.post("/alerts/rules/down_too_long/", {"hours": 25}).text
    client.post("/alerts/rules/down_too_long/", {"enabled": "on", "hours": 4})
    assert (api.get(address).json()["limits"], api.get(address).json()["urgent"]) == ({"hours": 4}, False)
    assert api.patch(address, {"limits": {"days": 3}}).json()["days"]
    assert api.patch(address, {"limits": {"hours": 2.5}}).json()["hours"]
    assert api.patch(address, {"limits": {"hours": 3}}).json()["limits"] == {"hours": 3}
    client.post("/alerts/rules/down_too_long/", {"restore": ""})
    assert tuning.current()["down_too_long"] == RULES["down_too_long"].defaults


def test_a_replay_tries_unsaved_limits_pen_by_pen_and_raises_nothing(
    client_for, api_for, manager, barn, monkeypatch
):
    Flock(barn, now=timezone.now()).scale(1, EATING, 0.55, until=48).store()
    monkeypatch.setattr(replay, "DAYS", 5)
    monkeypatch.setattr(replay, "BATCH_SECONDS", -1)

    def replayed(change):
        address, found = f"/api/v1/alert-rules/eating_less/replay/?change={change}", []
        while address:
            reply = api_for(manager).get(address).json()
            address, found = reply["next"], found + reply["results"]
        return [each["message"][:11] for each in found]

    assert (replayed(30), replayed(60)) == (["Check 00002"], [])
    client, page = client_for(manager), "/alerts/rules/eating_less/replay/"
    assert f"start={barn.pk}" in client.get(page).text
    assert "would have raised 3" in client.get(page, {"start": barn.pk, "count": 2}).text
    assert "Enter a whole number" in client.get(page, {"change": "x"}).text
    assert not Alert.objects.exists()


def test_saving_ones_choices_keeps_the_push_address_unless_told(client_for, reader):
    def save(**fields):
        client_for(reader).post("/alerts/notifications/", {"wanted": "down_too_long", **fields})
        return Recipient.objects.get()

    assert "down_too_long" not in save(push_address="ntfy://a-topic").muted
    assert save(email="me@example.org").channels == ["email", "push"]
    assert save(email="half@example.org", quiet_from="22:00").email == "me@example.org"
    assert save(forget_push="on").channels == []


def test_a_test_message_goes_by_the_server_saved_on_the_page(client_for, api_for, manager, mailbox):
    client, saved = client_for(manager), api_for(manager).get("/api/v1/alert-settings/farm/").json()
    assert "a name and a port" in client.post("/alerts/sending/", saved | {"push_servers": "ntfy"}).text
    client.post("/alerts/sending/", saved | {"sender": "barn@example.org", "push_servers": ""})
    client.post("/alerts/notifications/test/")
    sending.send_due()
    assert [message["From"] for message in mailbox.messages] == ["barn@example.org"]
