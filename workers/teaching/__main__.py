"""`python -m workers.teaching LANE` works through one lane's runs at a low priority, and then ends."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import django

from farm import home
from workers.supervisor import die_with_supervisor

NICENESS = 10  # training gets a tenth to a quarter of a core that video wants


def niceness(lane: str) -> int:
    given = os.environ.get("BELLWETHER_TEACHING_NICENESS", "")
    chosen = min(int(given), 19) if given.isdecimal() else NICENESS
    return chosen // 2 if lane == "frames" else chosen  # someone is waiting for frames


def main(lane: str) -> None:
    die_with_supervisor()
    os.nice(niceness(lane))
    # Linux may share the processor between sessions first, and heed a process's niceness only within its own.
    with suppress(OSError):
        Path("/proc/self/autogroup").write_text(str(niceness(lane)))
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "farm.settings")
    os.environ["OMP_WAIT_POLICY"] = (
        "PASSIVE"  # a thread that spins for one that video has pushed aside is lost
    )
    os.environ["TQDM_DISABLE"] = "1"
    django.setup()
    from workers.teaching.lanes import work_through

    with home.lock(home.location(), f"teaching-{lane}"):
        work_through(lane)


if __name__ == "__main__":
    main(sys.argv[1])
