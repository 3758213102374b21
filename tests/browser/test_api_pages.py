"""The pages for integrators, and an upload on a bad line. No worker runs, so no webhook is sent."""

import pytest
from django.conf import settings
from playwright.sync_api import expect

from farm.footage.models import Clip
from farm.integrations.models import Transfer
from tests.vision.media import write_video

PATIENT = {"timeout": 120_000}


@pytest.fixture
def page(browser, live_server, manager, client_for):
    faults = []
    with browser.new_context(base_url=live_server.url, viewport={"width": 375, "height": 700}) as context:
        context.set_default_timeout(PATIENT["timeout"])
        session = client_for(manager).cookies[settings.SESSION_COOKIE_NAME]
        context.add_cookies([{"name": session.key, "value": session.value, "url": live_server.url}])
        context.on("weberror", lambda error: faults.append(error.error))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and faults.append(line.text)
        )
        context.on(
            "request", lambda sent: sent.url.startswith((live_server.url, "data:")) or faults.append(sent.url)
        )
        context.route_web_socket("**/ws/**", lambda socket: None)  # this server has none
        yield context.new_page()
    assert not faults


def test_an_upload_goes_on_after_a_dropped_connection_and_after_a_reload(page, tmp_path):
    video = write_video(tmp_path / "pen.ts", 25, format="mpegts")
    video.write_bytes(video.read_bytes().ljust(4_000_000, b"\0"))
    offsets, line = [], {"parts": 1}

    def carry(route):
        if route.request.method == "PATCH":
            if not line["parts"]:
                return route.abort("connectionreset")
            line["parts"] -= 1
            offsets.append(int(route.request.headers["upload-offset"]))
        return route.continue_()

    page.route("**/api/v1/uploads/*/", carry)
    page.goto("/upload/")
    page.locator("input[type=file]").set_input_files(video)
    expect(page.locator("#uploads")).to_contain_text("Reconnecting at 26%", **PATIENT)
    line["parts"] = 1
    expect(page.locator("#uploads")).to_contain_text("Reconnecting at 52%", **PATIENT)
    page.on("dialog", lambda leaving: leaving.accept())
    page.reload()
    line["parts"] = 9
    page.locator("input[type=file]").set_input_files(video)
    expect(page.locator("#uploads")).to_contain_text("Sent", **PATIENT)
    assert offsets[:3] == [0, 2**20, 2**21] and Transfer.objects.count() == 1
    assert Clip.objects.get().original.read_bytes() == video.read_bytes()


def test_a_webhook_is_added_and_the_reference_tries_a_request(page, assert_accessible):
    page.goto("/webhooks/")
    page.get_by_label("Address", exact=True).fill("http://localhost/hook")
    page.get_by_role("button", name="Add the webhook").click()
    expect(page.locator("form.card")).to_contain_text("private address", **PATIENT)
    page.get_by_label("own network").check()
    page.get_by_role("button", name="Add the webhook").click()
    assert page.get_by_label("Secret").input_value().startswith("whsec_")
    page.get_by_role("link", name="Go to the webhook").click()
    page.get_by_role("button", name="Send a test").click()
    expect(page.locator("#deliveries")).to_contain_text("webhook.test", **PATIENT)
    assert_accessible(page)

    page.goto("/api/v1/docs/#/me/me_retrieve")
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"Manager"', **PATIENT)
