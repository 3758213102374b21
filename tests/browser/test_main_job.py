"""The main job as a farmer does it: a real browser, the real server and its worker, the bundled models."""

import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.serving import Server
from tests.vision.media import write_video
from vision.video import still

PICTURE, NUMBER = "tags/scenes/dairy_01.jpg", "400"
CLOSE_UP, OTHER_NUMBER = "tags/closeups/0006.jpg", "4831"
PHONE = {"width": 375, "height": 700}
WORKER = {"timeout": 180_000}
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("farm") / "home") as server:
        with browser.new_context() as first_visit:
            first_visit.set_default_timeout(WORKER["timeout"])
            server.set_up(first_visit.new_page())
        yield server


@pytest.fixture
def page(browser, server):
    errors = []
    with browser.new_context() as context:
        context.set_default_timeout(WORKER["timeout"])
        context.on("weberror", lambda error: errors.append(error.error))
        page = context.new_page()
        server.sign_in(page)
        yield page
    assert not errors


def add_animal(page, server, number, name, pen=None):
    page.goto(f"{server.url}/herd/add/")
    page.get_by_label("Tag number").fill(number)
    page.get_by_label("Name", exact=True).fill(name)
    if pen:
        page.get_by_label("Pen", exact=True).fill(pen)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text(name)
    return page.url


def test_a_clip_goes_in_and_the_link_and_the_alert_arrive_live(
    page, server, shared_data, tmp_path, assert_accessible
):
    picture = still(shared_data / PICTURE, 0)
    drifting = [picture[n : n + 1700, n + 320 : n + 1500] for n in range(12)]  # without her neighbour
    clip = write_video(tmp_path / "yard.mp4", drifting, rate=5, options={"crf": "18", "preset": "ultrafast"})
    daisy = add_animal(page, server, NUMBER, "Daisy", pen="North")
    page.goto(f"{server.url}/pens/add/")
    page.get_by_label("Name").fill("South")
    page.get_by_role("button", name="Save").click()

    elsewhere = page.context.new_page()
    elsewhere.goto(f"{server.url}/alerts/")
    expect(elsewhere.locator("#live[data-connected]")).to_be_attached(**WORKER)
    page.goto(f"{server.url}/upload/")
    page.get_by_label("Pen", exact=True).select_option(label="South")
    page.locator("input[type=file]").set_input_files(clip)
    page.get_by_role("link", name="yard.mp4").and_(page.locator("[href]")).click(**WORKER)

    # Neither page is loaded again from here on.
    expect(page.locator("#readings").get_by_role("link", name="Daisy")).to_be_visible(**WORKER)
    warning = re.compile(f"Check {NUMBER} Daisy: it was seen in South .* had it in North")
    expect(elsewhere.get_by_role("log")).to_contain_text(warning, **WORKER)
    expect(elsewhere.locator("#alerts")).to_contain_text(warning, **WORKER)
    expect(page.locator(".clip-status")).to_have_text("Analysed", **WORKER)
    assert_accessible(elsewhere)

    page.goto(daisy)
    page.get_by_role("region", name="Sightings").get_by_role("listitem").get_by_role("link").first.click()
    page.wait_for_function("() => document.querySelector('video')?.readyState > 1")
    page.locator("#timeline").get_by_role("link", name=f"{NUMBER} Daisy").click()
    panel = page.locator("#track")
    expect(panel).to_contain_text("Named by its tag")
    expect(panel.get_by_role("img").first).to_be_visible()
    assert_accessible(page)

    panel.get_by_role("button", name=f"Not {NUMBER} Daisy").click()
    expect(page.locator("#timeline")).not_to_contain_text("Daisy")
    expect(elsewhere.locator("#alerts")).not_to_contain_text("Daisy")
    panel.get_by_role("button", name="Undo").click()
    expect(page.locator("#timeline")).to_contain_text("Daisy")
    page.set_viewport_size(PHONE)
    assert_accessible(page)


def test_a_photographed_tag_is_reviewed_by_key_and_then_opens_its_animal(
    page, server, shared_data, tmp_path, assert_accessible
):
    add_animal(page, server, OTHER_NUMBER[:-1] + "0", "Clover")
    page.set_viewport_size(PHONE)
    page.goto(f"{server.url}/find/")
    page.locator("input[type=file]").set_input_files(shared_data / CLOSE_UP)
    expect(page.get_by_role("heading", name=f"Read as {OTHER_NUMBER}")).to_be_visible(**WORKER)
    assert_accessible(page)

    page.goto(f"{server.url}/review/?number={OTHER_NUMBER}")
    assert_accessible(page)
    for key, outcome in (("1", "Corrected"), ("u", "Undone: Corrected"), ("n", f"Added {OTHER_NUMBER}")):
        page.keyboard.press(key)
        expect(page.get_by_role("status").filter(has_text=outcome)).to_be_visible()
        page.wait_for_load_state()

    Image.open(shared_data / CLOSE_UP).save(tmp_path / "again.png")
    page.goto(f"{server.url}/find/")
    page.locator("input[type=file]").set_input_files(tmp_path / "again.png")
    page.wait_for_url(re.compile(r"/herd/\d+/"), **WORKER)
    expect(page.get_by_role("heading", level=1)).to_contain_text(OTHER_NUMBER)


def test_a_refused_file_says_why_and_the_other_pages_are_accessible(page, server, assert_accessible):
    page.set_viewport_size(PHONE)
    page.goto(f"{server.url}/upload/")
    page.locator("input[type=file]").set_input_files(
        {"name": "a.mp4", "mimeType": "video/mp4", "buffer": b""}
    )
    expect(page.locator("#uploads")).to_contain_text("The file is empty", **WORKER)
    assert_accessible(page)
    for path in ("clips", "review/decisions", "readers"):
        page.goto(f"{server.url}/{path}/")
        assert_accessible(page)
    page.get_by_label("Name").fill("Gate")
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Gate")
    assert_accessible(page)
