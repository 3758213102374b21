"""Someone reads an alert on a phone and deals with it, and a page that slept catches up."""

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from farm.alerts import lifecycle, replay
from farm.alerts.models import Alert
from tests.farm.alerts.herding import EATING, Flock
from tests.farm.footage.building import add_pen

PHONE = {"width": 360, "height": 700}
SLOW = {"timeout": 60_000}


@pytest.fixture
def page(browser, live_server, transactional_db, client_for, manager, settings):
    session = client_for(manager).cookies[settings.SESSION_COOKIE_NAME]
    with browser.new_context(base_url=live_server.url, viewport=PHONE) as context:
        context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


def test_an_alert_is_read_assigned_closed_and_its_rule_tried_on_last_month(
    page, vet, assert_accessible, monkeypatch
):
    monkeypatch.setattr(replay, "DAYS", 2)
    flock = Flock(add_pen("Barn"), now=timezone.now().replace(hour=0, minute=0))
    flock.scale(0, EATING, 0.55).swept()
    page.goto("/alerts/")
    page.get_by_role("link", name="See why").click()
    expect(page.get_by_role("heading", name="Eating, as % of the time observed")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Assigned to").select_option(label="Vet")
    page.get_by_role("button", name="Assign").click()
    page.get_by_label("What did you find?").fill("A sore mouth")
    page.get_by_role("button", name="Close as real").click()
    page.wait_for_url("**/alerts/")
    assert Alert.objects.values_list("assigned_to", "verdict").get() == (vet.pk, "real")

    page.goto("/alerts/rules/eating_less/")
    expect(page.locator("#replay")).to_contain_text("would have raised 1", **SLOW)
    page.get_by_label("Least change").fill("60")
    page.get_by_role("button", name="Try on last month").click()
    expect(page.locator("#replay")).to_contain_text("would have raised none", **SLOW)


def test_a_page_that_slept_says_that_it_is_stale_and_then_catches_up(page):
    """The test server has no sockets, so the test plays the server's part."""
    sockets = []
    page.clock.install()
    page.route_web_socket("**/ws/live/", lambda socket: sockets.append(socket))
    page.goto("/alerts/")
    stale = page.get_by_text("Not connected. This page was last up to date")

    def answer(text):
        for _ in range(600):
            if not sockets:
                page.wait_for_timeout(100)
        sockets.pop().send(text)
        expect(page.locator("#live[data-connected]")).to_be_attached(**SLOW)

    answer("{}")
    expect(stale).to_be_hidden()
    lifecycle.begin("disk_low", "disk_low", message="The disk is nearly full.")
    page.clock.set_system_time(timezone.now().timestamp() + 8 * 3600)
    expect(stale).to_be_visible(**SLOW)
    answer('{"alerts": {"count": 1, "revision": "later", "waiting": [], "new": []}}')
    expect(stale).to_be_hidden()
    expect(page.locator("#alerts")).to_contain_text("The disk is nearly full.", **SLOW)
