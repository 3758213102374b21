"""Draws the precision-recall curves and confusion matrices among `evaluate`'s figures."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure


def draw_figures(figures: dict[str, Any], folder: Path, name: str = "") -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if "curve" in figures:
        _curve(figures, name).savefig(folder / f"{name}-precision-recall.png", dpi=150)
    if "confusion" in figures:
        _confusion(figures["confusion"], name).savefig(folder / f"{name}-confusion.png", dpi=150)
    for key, inner in figures.items():
        if isinstance(inner, dict):
            draw_figures(inner, folder, f"{name}-{key}" if name else key)


def _curve(figures: dict[str, Any], name: str) -> Figure:
    figure = Figure((5, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(np.linspace(0, 1, len(figures["curve"])), figures["curve"])
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
    axes.set_title(f"{name}: AP50 {figures['ap50']:.3f}")
    return figure


def _confusion(counts: dict[str, dict[str, int]], name: str) -> Figure:
    table, answers = np.array([list(row.values()) for row in counts.values()]), next(iter(counts.values()))
    shares = table / table.sum(axis=1, keepdims=True)
    figure = Figure((5, 4), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(table):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(answers)), answers)
    axes.set_yticks(range(len(counts)), counts)
    axes.set(xlabel="Answer", ylabel="Label", title=name)
    return figure
