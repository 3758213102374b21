"""What one live camera costs the production stack, and from that, what 10 and 100 would.

    python -m benchmarks.sizing CLIP [--seconds 70]

CLIP is looped as a 1280x720 H.264 stream at 15 frames a second. An idle stack is measured first, and the
difference is the camera's. It needs mediamtx.
"""

import argparse
import tempfile
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from benchmarks.camera_soak import Api, pictures
from tests.serving import wait_for
from tests.stack import Stack
from tests.streaming import Loop, Publisher, RtspServer

DAY = 86_400
IDLE_SECONDS = 15
WRITING = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND granted"


def totals(stack: Stack, database) -> tuple[Counter, Counter]:
    """Running totals, and each service's memory."""
    used, memory = Counter(), Counter()
    for name, service in stack.running.items():
        parent = psutil.Process(service.process.pid)
        for process in [parent, *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                if process.pid != database.info.backend_pid:  # which only serves this measurement
                    used["video cores" if name == "video" else "other cores"] += sum(process.cpu_times()[:4])
                    memory[name] += process.memory_full_info().pss / 1e6
    for (table,) in database.execute(
        "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    ).fetchall():
        size = database.execute(f"SELECT sum(pg_column_size(t.*)) FROM {table} t").fetchone()[0]
        used["record bytes"] += size or 0
    for file in stack.home.glob("media/clips/*/*/*"):
        used["video bytes" if file.name == "original" else "other file bytes"] += file.stat().st_size
    return used, memory


def each_second(stack: Stack, seconds: float) -> tuple[dict[str, float], Counter]:
    with stack.connect() as database:
        before, start, writing = totals(stack, database)[0], time.monotonic(), []
        while (elapsed := time.monotonic() - start) < seconds:
            writing.append(database.execute(WRITING).fetchone()[0])
            time.sleep(0.02)
        after, memory = totals(stack, database)
    rates = {name: (after[name] - before[name]) / elapsed for name in after}
    return rates | {"share of time in a write transaction": sum(writing) / len(writing)}, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--seconds", type=float, default=70)
    options = parser.parse_args()
    loop = Loop(pictures(options.clip, 1280, 2, 150), "libx264", 15, 30)

    with ExitStack() as held:
        folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
        stack = held.enter_context(Stack(folder / "stack", BELLWETHER_HTTPS="0"))
        stack.up("web", "video", "light", "scheduler", "recorder")
        api, rtsp = Api(stack), held.enter_context(RtspServer(folder))
        time.sleep(6)  # until each scheduled task has run once
        idle, _ = each_second(stack, IDLE_SECONDS)
        api.add_camera("Shed", held.enter_context(Publisher(rtsp.url("shed"), loop)).url)
        wait_for(lambda: stack.query("SELECT analysed_at FROM cameras_camera") or time.sleep(1))
        time.sleep(8)  # until it has caught up with the time that loading the models took
        busy, memory = each_second(stack, options.seconds)
        rate = stack.query("SELECT frame_rate FROM cameras_camera")
        stack.run("doctor")

    print(
        f"{rate:.1f} pictures analysed a second. Idle: {idle['video cores'] + idle['other cores']:.3f} cores"
    )
    print("MB:", ", ".join(f"{name} {megabytes:.0f}" for name, megabytes in memory.items()))
    print("| | 1 camera, measured | 10, calculated | 100, calculated |\n| --- | --- | --- | --- |")
    for name, value in busy.items():
        one = value - idle.get(name, 0)
        if name.endswith("bytes"):
            name, one = name.replace("bytes", "GB a day"), one * DAY / 1e9
        figures = (f"{float(f'{cameras * one:.2g}'):,g}" for cameras in (1, 10, 100))
        print(f"| {name[0].upper()}{name[1:]} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
