"""Time how long a real browser takes to show an animal that walks in, and a camera that is lost.

    python -m benchmarks.camera_latency CLIP [--cameras 1] [--events 5]

The cameras show an empty pen at 640 x 360, 10 pictures a second with a keyframe every two, and CLIP when the
animals come. Any cameras beyond the first show CLIP throughout. It needs mediamtx and Chromium.
"""

import argparse
import random
import shutil
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.camera_soak import Api, pictures
from tests.serving import Server, wait_for
from tests.streaming import Loop, Publisher, RtspServer
from tests.vision.scripted import texture


def seconds_until(condition) -> float:
    began = time.monotonic()
    wait_for(condition, 300)
    return round(time.monotonic() - began, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--cameras", type=int, default=1)
    parser.add_argument("--events", type=int, default=5)
    options = parser.parse_args()
    there = pictures(options.clip, 640, 2, 50)
    animals = Loop(there + there[::-1], keyframes=20)
    straw = texture(640, 360, 0)[..., None] // 3 + np.array([90, 80, 40], np.uint8)
    empty = Loop([straw + n // 20 * 3 for n in range(40)], keyframes=20)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        rtsp = stack.enter_context(RtspServer(folder))
        server = stack.enter_context(Server(folder / "home", echo=False))
        browser = stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=shutil.which("chromium")
        )
        server.set_up(page := browser.new_page())
        api = Api(server)
        publishers = [Publisher(rtsp.url(f"pen{n}"), animals if n else empty) for n in range(options.cameras)]
        for n, publisher in enumerate(publishers):
            api.add_camera(f"Pen {n}", stack.enter_context(publisher).url)
        page.goto(f"{server.url}/cameras/")
        tile, camera, delays = page.locator(".tile").first, publishers[0], []
        for _ in range(options.events):
            camera.loop = empty
            wait_for(lambda: tile.get_by_text("0 in view").count() and not tile.locator(".box").count(), 300)
            time.sleep(random.uniform(0, 3))
            camera.loop = animals
            delays.append(seconds_until(tile.locator(".box").count))
        print(
            f"An animal's box was on the wall after {delays} s.", *tile.locator(".remark").all_inner_texts()
        )
        camera.silent = True
        offline = seconds_until(tile.get_by_text("Offline", exact=True).count)
        alert = offline + seconds_until(page.locator(".toast", has_text="offline").count)
        print(f"A silent camera was offline on the wall after {offline} s, with its alert by {alert:.1f} s.")


if __name__ == "__main__":
    main()
