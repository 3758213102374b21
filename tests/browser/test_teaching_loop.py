"""Pick, label, improve, compare, adopt, analyse again and roll back: a real browser, server and training."""

import json
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.serving import Server, wait_for
from tests.vision.media import write_video
from vision.runtime import Model, bundled, card_path, read_card
from vision.training.coco import read_pictures

SIZE, FRAMES = (480, 360), 11
SLOW = {"timeout": 300_000}
expect.set_options(timeout=60_000)


def blind_detector(folder):
    """It finds nothing, so the new model is better however few steps a busy machine gives it."""
    path = shutil.copy(bundled("detector"), folder / "blind.onnx")
    card = read_card(bundled("detector"))
    card["thresholds"]["score"] = 0.999
    card_path(path).write_text(json.dumps(card))
    return path


def film(pictures, path):
    """A second of each picture. Returns each second's true boxes."""
    images = [picture.load() for picture in pictures]
    resized = [np.array(Image.fromarray(image).resize(SIZE)) for image in images]
    write_video(path, np.repeat(resized, 2, axis=0), rate=2, options={"crf": "20", "preset": "ultrafast"})
    scales = [np.tile(np.divide(SIZE, image.shape[1::-1]), 2) for image in images]
    return [(picture.boxes() * scale).tolist() for picture, scale in zip(pictures, scales, strict=True)]


def on_screen(page, point):
    to_screen = """([x, y]) => {
        const point = new DOMPoint(x, y).matrixTransform(document.getElementById("canvas").getScreenCTM());
        return [point.x, point.y];
    }"""
    return page.evaluate(to_screen, point)


def drag(page, start, end):
    """Between two points of the picture."""
    page.mouse.move(*on_screen(page, start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, end), steps=3)
    page.mouse.up()


def touch(page, starts, ends):
    """A finger from each start to its end."""
    screen = page.context.new_cdp_session(page)
    places = [[on_screen(page, point) for point in points] for points in (starts, ends, [])]
    for kind, points in zip(("touchStart", "touchMove", "touchEnd"), places, strict=True):
        fingers = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    screen.detach()


def label_by_touch(page, read_labels):
    touch(page, [[40, 40]], [[200, 200]])
    wait_for(lambda: (read_labels() or {}).get("animals"))
    assert read_labels()["animals"][0]["box"] == pytest.approx([40, 40, 200, 200], abs=2)
    touch(page, [[280, 250], [340, 250]], [[250, 250], [370, 250]])
    expect(page.locator("#canvas")).to_have_attribute("viewBox", re.compile(r" 2[34]\d[.\d]* 1[78]\d[.\d]*$"))
    assert len(read_labels()["animals"]) == 1


def label_by_hand(page, read_labels):
    drag(page, [40, 40], [200, 200])
    drag(page, [200, 200], [260, 300])  # its corner
    page.keyboard.press("4")
    page.get_by_role("button", name="Goat").click()
    page.keyboard.press("Delete")
    page.keyboard.press("Control+z")
    page.keyboard.press("n")
    page.keyboard.press("k")
    drag(page, [84, 105], [100, 120])  # the head
    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator("#canvas")).to_have_attribute("viewBox", "80 60 320 240")
    page.keyboard.press("Escape")
    page.keyboard.press("t")
    drag(page, [300, 100], [340, 150])
    page.keyboard.type("00 16a")

    wait_for(lambda: "0016A" in [tag["number"] for tag in (read_labels() or {"tags": []})["tags"]])
    [animal] = read_labels()["animals"]
    assert animal["box"] == pytest.approx([40, 40, 260, 300], abs=2)
    assert (animal["species"], animal["behaviour"], animal["posed"]) == ("goat", "lying", True)
    assert animal["keypoints"][0] == pytest.approx([100, 120, 2], abs=1.5)
    page.reload()
    expect(page.locator("#marks text")).to_contain_text(
        ["goat, lying", "0016A"]
    )  # and any tag that was found


def test_the_whole_loop(browser, shared_data, tmp_path, assert_accessible):
    pytest.importorskip("torch")
    goats = [one for one in read_pictures(shared_data / "goats/train.json") if len(one.labels) == 1][::9]
    # At its usual priority the training would wait for the other tests.
    settings = {
        "BELLWETHER_DETECTOR_MODEL": str(blind_detector(tmp_path)),
        "BELLWETHER_TEACHING_NICENESS": "0",
    }
    errors = []
    with (
        Server(tmp_path / "home", **settings) as server,
        browser.new_context() as visit,
    ):
        visit.set_default_timeout(SLOW["timeout"])
        visit.on("weberror", lambda error: errors.append(error.error))
        server.set_up(page := visit.new_page())
        headers = {"X-CSRFToken": page.locator("body").get_attribute("data-csrf")}

        def api(address, method="GET", **body):
            reply = visit.request.fetch(
                f"{server.url}/api/v1/{address}", method=method, headers=headers, **body
            )
            assert reply.ok, reply.text()
            return reply.json()

        def analysed():
            return all(clip["status"] == "done" for clip in api("clips/")["results"])

        truth = {}
        for number in range(2):
            boxes = film(goats[number::2][:FRAMES], path := tmp_path / f"{number}.mp4")
            file = {"name": path.name, "mimeType": "video/mp4", "buffer": path.read_bytes()}
            truth[api("clips/", "POST", multipart={"file": file})["id"]] = boxes
        wait_for(analysed)
        assert api("tracks/")["results"] == []

        page.goto(f"{server.url}/teach/")
        page.get_by_role("button", name="Pick frames").click()
        expect(page.get_by_text("Picked")).to_be_visible(**SLOW)
        assert page.get_by_text(f"Picked {2 * FRAMES} of 60 frames").is_visible()
        page.get_by_role("link", name="Check frames").click()
        page.wait_for_url("**/frames/1/")
        label_by_hand(page, lambda: api("frames/1/")["labels"])
        assert_accessible(page)
        page.keyboard.press("Enter")
        page.wait_for_url("**/frames/2/")
        assert api("frames/1/")["status"] == "checked"
        label_by_touch(page, lambda: api("frames/2/")["labels"])
        for frame in api("frames/")["results"]:
            boxes = truth[frame["clip"]][int(frame["t"] + 0.0005)]
            labels = {"animals": [{"box": box} for box in boxes], "tags": []}
            api(f"frames/{frame['id']}/", "PATCH", data={"labels": labels, "status": "checked"})

        page.goto(f"{server.url}/teach/")
        page.get_by_label("Minutes").fill("0.03")
        page.get_by_role("button", name="Improve").click()
        expect(page.get_by_role("progressbar", name="Improving")).to_be_visible()
        page.get_by_role("link", name="See the result").click()
        expect(page.get_by_text("Better.", exact=True)).to_be_visible()
        expect(page.get_by_role("row", name="Animals found")).to_have_text(re.compile(rf"found0\d+{FRAMES}"))
        assert_accessible(page)
        page.get_by_role("button", name="Adopt").click()
        expect(page.get_by_text("It is in use.")).to_be_visible()
        [adopted] = server.home.glob("media/teaching/models/*/detector.onnx")
        assert Model("detector", adopted).version != Model("detector").version

        page.get_by_role("button", name="Analyse again").click()
        wait_for(lambda: api("tracks/")["results"])
        wait_for(lambda: api("accuracy/cameras/")["cameras"])
        page.goto(f"{server.url}/teach/accuracy/")
        expect(page.get_by_role("row", name="Other footage")).to_be_visible()

        page.goto(f"{server.url}/teach/models/1/")
        page.get_by_role("button", name="Roll back").click()
        expect(page.get_by_role("button", name="Adopt")).to_be_visible()
        assert not api("models/1/")["in_use"]
    assert not errors
