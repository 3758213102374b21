"""Record and analyse four RTSP streams on a real server, and report its memory, handles and gaps.

    python -m benchmarks.camera_soak CLIP [--minutes 60] [--width 320] [--rate 5] > soak.csv

Each stream is CLIP, slowed down to a new picture every two seconds; two are H.264 and two H.265. It needs
mediamtx and Linux. Samples go to standard output, the summary to standard error.
"""

import argparse
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from datetime import datetime
from itertools import islice, pairwise
from pathlib import Path
from statistics import median

import av
import psutil

from tests.serving import Server
from tests.streaming import PASSWORD, USERNAME, Loop, Publisher, RtspServer
from workers.bench.remote import Remote

SAMPLE_SECONDS = 10
SEAMLESS = 0.25  # seconds between two clips


class Api(Remote):
    def add_camera(self, name: str, url: str) -> dict:
        return self.post("cameras/", name=name, url=url, username=USERNAME, password=PASSWORD)


def pictures(clip: Path, width: int, every: int, count: int) -> list:
    with av.open(clip) as source:
        frames = islice(source.decode(video=0), 0, every * count, every)
        return [f.to_ndarray(format="rgb24", width=width, height=width * 9 // 32 * 2) for f in frames]


def report_processes(samples: list[tuple[float, str, int, float, int]], seconds: float) -> None:
    print("Medians in the second and the last sixth of the run:", file=sys.stderr)
    for name in sorted({sample[1] for sample in samples}):
        own = [sample for sample in samples if sample[1] == name]
        parts = [[s for s in own if n * seconds / 6 <= s[0] < (n + 1) * seconds / 6] for n in (1, 5)]
        memory, handles = (
            " to ".join(f"{median(s[at] for s in part):.0f}" for part in parts) for at in (3, 4)
        )
        at_first = sum(sample[0] == own[0][0] for sample in own)  # the web has several processes
        restarts = len({sample[2] for sample in own}) - at_first
        print(f"{name}: {memory} MB, {handles} handles, {restarts} restarts", file=sys.stderr)


def report_clips(home: Path) -> None:
    with closing(sqlite3.connect(home / "farm.sqlite3")) as database:
        for camera, name in database.execute("SELECT id, name FROM cameras_camera").fetchall():
            clips = database.execute(
                "SELECT recorded_at, duration, analysed_to, skipped, status FROM footage_clip"
                " WHERE camera_id = ? ORDER BY recorded_at",
                [camera],
            ).fetchall()
            steps = [
                (datetime.fromisoformat(b[0]) - datetime.fromisoformat(a[0])).total_seconds() - a[1]
                for a, b in pairwise(clips)
            ]
            gaps = [round(step, 1) for step in steps if abs(step) > SEAMLESS]
            recorded, analysed, skipped = (sum(clip[at] for clip in clips) for at in (1, 2, 3))
            failed = sum(clip[4] == "failed" for clip in clips)
            print(
                f"{name}: {len(clips)} clips, {recorded:.0f} s recorded, gaps {gaps},"
                f" {analysed:.0f} s analysed, {skipped:.0f} s left out, {failed} failed",
                file=sys.stderr,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--width", type=int, default=320)
    parser.add_argument("--rate", type=int, default=5)
    options = parser.parse_args()
    images = [
        image for image in pictures(options.clip, options.width, 1, 10) for _ in range(2 * options.rate)
    ]
    loops = [Loop(images, codec, options.rate, 2 * options.rate) for codec in ("libx264", "libx265")]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        rtsp = stack.enter_context(RtspServer(folder))
        server = stack.enter_context(Server(folder / "home", echo=False))
        api = Api(server)
        for n, loop in enumerate(loops * 2):
            api.add_camera(f"{loop.codec} {n}", stack.enter_context(Publisher(rtsp.url(f"pen{n}"), loop)).url)
        print("seconds,process,pid,megabytes,handles")
        began, samples = time.monotonic(), []
        while (seconds := time.monotonic() - began) < options.minutes * 60:
            api.get("cameras/")
            for child in psutil.Process(server.process.pid).children():
                megabytes = round(child.memory_info().rss / 1e6, 1)
                samples.append((round(seconds), child.name(), child.pid, megabytes, child.num_fds()))
                print(*samples[-1], sep=",", flush=True)
            time.sleep(SAMPLE_SECONDS)
        report_clips(server.home)
        report_processes(samples, options.minutes * 60)
        print(f"The server's output:\n{server.output}", file=sys.stderr)


if __name__ == "__main__":
    main()
