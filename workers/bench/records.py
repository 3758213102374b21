"""Times pages, lists and jobs on simulated farms, each beside a farm of a tenth the size."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tqdm import tqdm

from workers.bench.records_process import FarmProcess
from workers.bench.rows import Row

GROWTH = 10
USUAL = 20_000  # animals
MOST_SLOWDOWN = 1.5
_FEWEST_TURNS, _MOST_TURNS, _DOUBTFUL, _ENOUGH_SECONDS = 3, 9, 1.3, 2.0
# A reply that is five times as long, and longer than any page of a list, holds a whole herd or pen.
_WHOLE_HERD_GROWTH, _WHOLE_HERD_BYTES = 5, 200_000


@dataclass(frozen=True)
class Timing:
    address: str
    usual: float
    large: float
    is_whole_herd: bool

    @property
    def most(self) -> float:
        return GROWTH if self.is_whole_herd else MOST_SLOWDOWN

    @property
    def ratio(self) -> float:
        return self.large / self.usual

    def row(self, work: str) -> Row:
        return Row(work, 1000 * self.large, 1000 * self.usual, "ms", most=self.most)


def measure(folder: Path, animals: int = USUAL) -> Iterator[Row]:
    now = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    with _farms(folder / "farms", now, animals // GROWTH, animals, animals * GROWTH) as (small, usual, large):
        addresses = tqdm(usual.call("records_pages:addresses", now), "Pages", leave=False, mininterval=5)
        timings = [timing for address in addresses if (timing := time_page(address, usual, large))]
        table = (f"{t.address}\t{1000 * t.usual:.1f}\t{1000 * t.large:.1f}\t{t.ratio:.2f}\n" for t in timings)
        (folder / "pages.tsv").write_text("".join(table))
        yield from page_rows(timings)

        for work, job in (
            ("Roll-ups", ("records_jobs:roll_up",)),
            ("Alert sweep", ("records_jobs:sweep", now)),
        ):
            _say(work)
            turns = [(large.call(*job), usual.call(*job)) for _ in range(_FEWEST_TURNS)]
            ours, beside = map(median, zip(*turns, strict=True))
            yield Row(f"{work}, {animals * GROWTH:,} animals", ours, beside, "s", most=GROWTH)
        with TemporaryDirectory(dir=folder) as scratch:
            tenth, whole = _commands(small, Path(scratch, "tenth")), _commands(usual, Path(scratch, "whole"))
            for (work, beside), (_, ours) in zip(tenth, whole, strict=True):
                yield Row(f"{work}, {animals:,} animals", ours, beside, "s", most=GROWTH)


@contextmanager
def _farms(folder: Path, now: datetime, *sizes: int) -> Iterator[list[FarmProcess]]:
    """A farm's dates count back from the day it was made, so it is kept only for that day."""
    today = folder / str(now.date())
    for earlier in set(folder.glob("????-??-??")) - {today}:
        shutil.rmtree(earlier)
    with ExitStack() as stack:
        for animals in sizes:
            _say(f"Simulating a farm of {animals:,} animals")
            with FarmProcess(today / str(animals)) as builder:
                builder.call("records_farm:build", animals, now)
        yield [stack.enter_context(FarmProcess(today / str(animals))) for animals in sizes]


def time_page(address: str, usual: FarmProcess, large: FarmProcess) -> Timing | None:
    """None if there is nothing to get there. The farms take turns, so that a busy spell slows both."""

    def ask() -> list[tuple[int, int, float]]:
        return [farm.call("records_pages:request", address) for farm in (usual, large)]

    (status, size, _), (large_status, large_size, _) = ask()
    if status != large_status:
        raise RuntimeError(
            f"{address} answers {status} on one simulated farm, and {large_status} on the other."
        )
    if status >= 400:
        return None
    is_whole_herd, turns = large_size > max(_WHOLE_HERD_GROWTH * size, _WHOLE_HERD_BYTES), []
    for turn in range(1, _MOST_TURNS + 1):
        turns.append([seconds for _, _, seconds in ask()])
        seconds, large_seconds = map(median, zip(*turns, strict=True))
        timing = Timing(address, seconds, large_seconds, is_whole_herd)
        is_clear = timing.ratio / timing.most < _DOUBTFUL / MOST_SLOWDOWN
        if turn * large_seconds > _ENOUGH_SECONDS or (turn >= _FEWEST_TURNS and is_clear):
            break
    return timing


def page_rows(timings: list[Timing]) -> Iterator[Row]:
    """The middle one of each kind, by its ratio, and then every one that misses."""
    ranked = sorted(timings, key=lambda timing: timing.ratio, reverse=True)
    paged = [timing for timing in ranked if not timing.is_whole_herd]
    kinds = {
        "pages": [timing for timing in paged if not timing.address.startswith("/api/")],
        "API requests": [timing for timing in paged if timing.address.startswith("/api/")],
        "replies that list a whole herd or pen": [timing for timing in ranked if timing.is_whole_herd],
    }
    for kind, its in kinds.items():
        if its:
            met = sum(timing.ratio <= timing.most for timing in its)
            yield its[len(its) // 2].row(f"Median of {len(its)} {kind}, of which {met} meet the target")
    yield from (timing.row(f"`{timing.address}`") for timing in ranked if timing.ratio > timing.most)


def _commands(farm: FarmProcess, scratch: Path) -> Iterator[tuple[str, float]]:
    scratch.mkdir()

    def run(on: FarmProcess, work: str, *arguments: object) -> tuple[str, float]:
        _say(work)
        return work, on.call("records_jobs:command", *map(str, arguments))

    farm.call("records_jobs:command", "check")  # loads what every command needs
    yield run(farm, "Export as CSV", "export_animals", "--out", scratch / "herd.csv")
    yield run(farm, "Export as Excel", "export_animals", "--out", scratch / "herd.xlsx")
    yield run(farm, "`backup`", "backup", scratch / "backup.zip")
    with FarmProcess(scratch / "empty") as empty:
        empty.call("records_jobs:command", "migrate")
        yield run(empty, "`import_animals`", "import_animals", scratch / "herd.csv")


def _say(step: str) -> None:
    print(f"{step}…", file=sys.stderr)
