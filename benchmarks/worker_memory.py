"""Upload a long video to a real server and report the worker's memory as it is analysed. Linux only.

    python -m benchmarks.worker_memory CLIP [--minutes 60] > memory.csv

The video is CLIP looped without re-encoding. Samples go to standard output, the summary to standard error.
"""

import argparse
import re
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path
from statistics import median

import psutil

from tests.serving import Server
from workers.bench.footage import loop
from workers.bench.remote import Remote

SAMPLE_SECONDS = 2


def worker_pid(server: Server) -> int:
    return next(
        each.pid for each in psutil.Process(server.process.pid).children() if each.name() == "bw-video"
    )


def megabytes(pid: int, field: str) -> float:
    found = re.search(rf"{field}:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def watch(server: Server, video: Path) -> str:
    remote, samples, pids = Remote(server), [], set()
    started = time.monotonic()
    clip = remote.upload(video)
    print("seconds,share_analysed,analysing_process_mb", flush=True)
    while clip["status"] in ("queued", "running"):
        time.sleep(SAMPLE_SECONDS)
        clip = remote.clip(clip)
        if clip["status"] != "queued":
            child = worker_pid(server)
            pids.add(child)
            samples.append((clip["progress"] or 0, megabytes(child, "VmRSS")))
            print("{:.0f},{:.3f},{:.0f}".format(time.monotonic() - started, *samples[-1]), flush=True)
    if clip["status"] != "done":
        sys.exit(f"The clip failed: {clip['error']}")
    elapsed = time.monotonic() - started
    quarters = [[mb for share, mb in samples if min(int(share * 4), 3) == quarter] for quarter in range(4)]
    medians = ", ".join(f"{median(quarter):.0f}" if quarter else "-" for quarter in quarters)
    return (
        f"{clip['duration'] / 60:.1f} minutes of {clip['width']}x{clip['height']} video in {elapsed:.0f} s, "
        f"{clip['duration'] / elapsed:.1f} times as fast as it plays, by {len(pids)} process.\n"
        f"Resident memory by quarter (median): {medians} MB. "
        f"Peak {megabytes(child, 'VmHWM'):.0f} MB."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    arguments = parser.parse_args()
    samples = sys.stdout
    # The server prints its log when it stops.
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        video = Path(scratch, "looped.mp4")
        loop(arguments.clip, video, arguments.minutes * 60)
        with Server(Path(scratch, "home")) as server, redirect_stdout(samples):
            summary = watch(server, video)
    print(summary, file=sys.stderr)


if __name__ == "__main__":
    main()
