"""An alert's chart as shapes. Each point is one unit wide, and the plot is 100 high."""

from math import ceil, floor, log10
from typing import Any


def _axis_top(largest: float) -> float:
    step = 2 * 10 ** floor(log10(max(largest, 2) / 2))
    return float(ceil(max(largest, 1) / step) * step)


def draw(chart: dict[str, Any]) -> dict[str, Any]:
    points = chart["points"]
    top = _axis_top(max(point[name] or 0 for point in points for name in ("value", "expected")))
    paths = dict.fromkeys(("unobserved", "earlier", "marked", "expected"), "")
    for x, point in enumerate(points):
        if point["value"] is None:
            paths["unobserved"] += f"M{x} 0h1V100h-1z"
        else:
            height = max(100 * point["value"] / top, 0.8)  # so that a zero shows, and differs from a gap
            paths["marked" if x >= len(points) - chart["marked"] else "earlier"] += (
                f"M{x}.15 100v{-height:.1f}h.7V100z"
            )
        if point["expected"] is not None:
            paths["expected"] += f"M{x} {100 - 100 * point['expected'] / top:.1f}h1"
    labels = [points[at]["label"] for at in sorted({0, len(points) // 2, len(points) - 1})]
    return {**chart, "paths": paths, "ticks": [f"{top * part:,g}" for part in (1, 0.5, 0)], "labels": labels}
