"""Two video workers of one core each, against one: `python -m benchmarks.scaling CLIP [--copies 12]`.

PostgreSQL, Redis and the other processes share the same cores.
"""

import argparse
import os
import signal
import tempfile
import time
from pathlib import Path

import psutil

from tests.serving import wait_for
from tests.stack import Stack, distinct_copy
from workers.bench.remote import Remote


def seconds_to_analyse(stack: Stack, remote: Remote, workers: list[str], files: list[Path]) -> float:
    """The workers stand still during the uploads, so that only analysis is timed."""
    inner = [wait_for(psutil.Process(stack.running[name].process.pid).children)[0] for name in workers]
    for process in inner:
        process.send_signal(signal.SIGSTOP)
    clips = [remote.upload(file) for file in files]
    start = time.perf_counter()
    for process in inner:
        process.send_signal(signal.SIGCONT)
    with stack.connect() as database:
        wait_for(lambda: not database.execute("SELECT 1 FROM footage_job WHERE error = ''").fetchone(), 900)
    seconds = time.perf_counter() - start
    assert all(remote.clip(clip)["status"] == "done" for clip in clips), stack.output
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--copies", type=int, default=12)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder), BELLWETHER_HTTPS="0") as stack:
        stack.up("web", "light", "scheduler", "recorder")
        remote, workers, seconds = Remote(stack), [], []
        for core in sorted(os.sched_getaffinity(0))[:2]:
            workers.append(f"video{core}")
            stack.up(workers[-1], prefix=["taskset", "--cpu-list", str(core)])
            copies = [
                distinct_copy(options.clip, Path(folder), f"{core}-{n}") for n in range(options.copies + 3)
            ]
            seconds_to_analyse(stack, remote, workers, copies[:3])  # loads the models
            seconds.append(seconds_to_analyse(stack, remote, workers, copies[3:]))
            print(f"{len(workers)} worker(s): {options.copies} clips in {seconds[-1]:.1f} s", flush=True)
    print(f"Two give {seconds[0] / seconds[1]:.2f} times one.")


if __name__ == "__main__":
    main()
