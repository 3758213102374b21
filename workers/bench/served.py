"""A real `serve` on a farm of its own: an upload, live cameras, and what it costs when idle."""

import os
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import av
import psutil

from workers.bench import footage
from workers.bench.clips import Clips
from workers.bench.remote import Remote
from workers.bench.rows import Row
from workers.bench.running import BELLWETHER, Unmeasured, is_users_setting

# In seconds.
SETTLING, CATCHING_UP, WATCHING, _POLL = 10, 45, 20, 5
LONGEST_LAG = 15
FULL_RATE = 4.9
_MOST_CAMERAS = 64


class Served:
    def __init__(self, home: str) -> None:
        self.variables = {name: value for name, value in os.environ.items() if not is_users_setting(name)}
        self.variables["BELLWETHER_HOME"] = home
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def run(self, *arguments: str) -> str:
        return subprocess.check_output([*BELLWETHER, *arguments], env=self.variables, text=True).strip()


@contextmanager
def serving(folder: Path) -> Iterator[tuple[Remote, psutil.Process]]:
    with tempfile.TemporaryDirectory(dir=folder) as home:
        farm = Served(home)
        remote, command = Remote(farm), [*BELLWETHER, "serve", "--port", str(farm.port)]
        with subprocess.Popen(command, env=farm.variables, stdout=subprocess.PIPE, text=True) as server:
            try:
                if not any("Ctrl+C" in line for line in server.stdout or ()):
                    raise Unmeasured("the server did not start")
                time.sleep(SETTLING)  # the workers start after the first page can be served
                yield remote, psutil.Process(server.pid)
            finally:
                server.terminate()


def idle(folder: Path) -> Iterator[Row]:
    with serving(folder) as (_, supervisor):
        family = [supervisor, *supervisor.children(recursive=True)]
        before = sum(sum(process.cpu_times()[:2]) for process in family)
        time.sleep(WATCHING)
        used = sum(sum(process.cpu_times()[:2]) for process in family) - before
        memory = sum(process.memory_full_info().pss for process in family)
    yield Row("An idle server's memory, beside the limit", memory / 1e6, 500, "MB", most=1)
    yield Row("Its processor time, beside the limit", 100 * used / WATCHING, 2, "% of a core", most=1)


def upload(clips: Clips) -> Iterator[Row]:
    alone = clips.analysed.seconds
    with serving(clips.folder) as (remote, _):
        began, clip = time.perf_counter(), remote.upload(clips.small)
        while (clip := remote.clip(clip))["status"] in ("queued", "running"):
            time.sleep(0.5)
        seconds = time.perf_counter() - began
    if clip["status"] != "done":
        raise Unmeasured(clip["error"])
    yield Row("Upload to finished results, beside `analyze`", seconds, alone, "s", most=1.2)


def live(clips: Clips) -> Iterator[Row]:
    """Cameras are added two at a time, until one of them gets fewer pictures or lags."""
    theirs, kept = float(clips.peer.output.split()[-1]), 0
    with _camera(clips.small.with_name("360p.mp4")) as url, serving(clips.folder) as (remote, _):
        while kept < _MOST_CAMERAS:
            for number in (kept + 1, kept + 2):
                remote.post("cameras/", name=f"Camera {number}", url=f"{url}/{number}")
            if not _keeps_up(remote):
                break
            kept += 2
    yield Row("Live 360p streams at the full rate, beside YOLO11n", kept, theirs, "streams", least=2)
    yield Row("The same, beside eight", kept, 8, "streams", least=1)


def _keeps_up(remote: Remote) -> bool:
    """New cameras start at a cautious rate, so they get a while to reach the full one and hold it."""
    held = 0
    for _ in range(0, CATCHING_UP + WATCHING, _POLL):
        time.sleep(_POLL)
        held = held + _POLL if all(map(_is_level, remote.get("cameras/")["results"])) else 0
        if held >= WATCHING:
            return True
    return False


def _is_level(camera: dict[str, Any]) -> bool:
    if not camera["analysed_at"]:
        return False
    lag = datetime.now(UTC) - datetime.fromisoformat(camera["analysed_at"])
    return bool(lag.total_seconds() <= LONGEST_LAG and camera["frame_rate"] >= FULL_RATE)


@contextmanager
def _camera(clip: Path) -> Iterator[str]:
    """Plays the clip in real time, as MPEG-TS over HTTP on loopback, to each who asks."""

    class Playing(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            began, target = time.monotonic(), self.connection.makefile("wb", buffering=0)
            with suppress(OSError, av.FFmpegError):
                for t in footage.repeat_into(clip, target, "mpegts", 3600):
                    time.sleep(max(began + t - time.monotonic(), 0))

        def log_message(self, *arguments: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Playing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
