"""Records a training's loss and learning rate, and draws them."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from vision.training.loop import Step, watching


@contextmanager
def recording(folder: Path) -> Iterator[None]:
    """A resumed training adds to the table, and its steps replace those that were lost."""
    folder.mkdir(parents=True, exist_ok=True)
    table = folder / "training.csv"
    with table.open("a", newline="", buffering=1, encoding="utf-8") as file:
        write = csv.writer(file).writerow
        if not file.tell():
            write(Step._fields)
        with watching(write):
            yield
    _draw(table)


def _draw(table: Path) -> None:
    networks: dict[str, list[list[float]]] = defaultdict(list)
    with table.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            steps = networks[row["name"]]
            steps[int(row["number"]) - 1 :] = [[float(row[key]) for key in ("number", "loss", "rate")]]
    figure = Figure((9, 3.2 * max(len(networks), 1)), layout="constrained")
    rows = figure.subplots(max(len(networks), 1), 2, squeeze=False)
    for (name, steps), (left, right) in zip(networks.items(), rows, strict=False):
        numbers, losses, rates = np.array(steps).T
        window = max(1, len(steps) // 50)
        left.plot(numbers, losses, color="lightsteelblue")
        left.plot(numbers[window - 1 :], np.convolve(losses, np.ones(window) / window, "valid"))
        left.set(xlabel="Step", ylabel="Loss", title=name)
        right.plot(numbers, rates)
        right.set(xlabel="Step", ylabel="Learning rate", title=name)
    figure.savefig(table.with_suffix(".png"), dpi=150)
