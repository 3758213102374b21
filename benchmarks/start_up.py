"""How long commands take to start: `python -m benchmarks.start_up`."""

import tempfile
import time
from pathlib import Path
from statistics import median

from tests.serving import Server, run

COMMANDS = ("--help", "analyze --help", "create_token --role staff", "export_animals", "doctor")
REPEATS = 5


def seconds_to_run(home: Path, command: str) -> float:
    start = time.perf_counter()
    result = run(home, *command.split())
    assert result.returncode == 0, result.stderr
    return time.perf_counter() - start


def seconds_to_serve(home: Path, command: str) -> float:
    start = time.perf_counter()
    with Server(home, command, echo=False):
        return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder, "home")
        for command in ("serve", "demo"):
            first, later = seconds_to_serve(home, command), seconds_to_serve(home, command)
            print(f"{command:28}{later:.2f} s ({first:.2f} s on a fresh folder)")
        for command in COMMANDS:
            print(f"{command:28}{median(seconds_to_run(home, command) for _ in range(REPEATS)):.2f} s")


if __name__ == "__main__":
    main()
