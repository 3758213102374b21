"""A span's per-frame boxes, as gzipped JSON, which is far smaller than rows in a table.

A frame is [t, animals, tags]. An animal is [track, x1, y1, x2, y2, score]; a tag adds its number.
"""

import gzip
import json
from pathlib import Path
from typing import Any

from farm.footage import durable
from vision.results import AnimalSeen, FrameResult, TagSeen


def _row(seen: AnimalSeen | TagSeen) -> list[Any]:
    return [seen.track, *(round(edge) for edge in seen.box), round(float(seen.score), 2)]


def rows_of(frames: list[FrameResult]) -> list[Any]:
    return [
        [
            round(frame.t, 3),
            [_row(a) for a in frame.animals],
            [[*_row(tag), tag.number] for tag in frame.tags],
        ]
        for frame in frames
    ]


def replace(path: Path, rows: list[Any]) -> None:
    """Whole or not at all, since a camera's span is read while it grows."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(gzip.compress(json.dumps(rows, separators=(",", ":")).encode(), compresslevel=6))
    durable.flush(partial)
    partial.replace(path)
    durable.flush(path.parent)


def read(path: Path) -> list[Any]:
    """A lost file costs the boxes, and none of the results."""
    return list(json.loads(gzip.decompress(path.read_bytes()))) if path.exists() else []


def overlap(one: list[float], other: list[float]) -> float:
    """Intersection over union."""
    shared = shared_area(one, other)
    return shared and shared / (shared_area(one, one) + shared_area(other, other) - shared)


def shared_area(one: list[float], other: list[float]) -> float:
    width = min(one[2], other[2]) - max(one[0], other[0])
    height = min(one[3], other[3]) - max(one[1], other[1])
    return max(width, 0) * max(height, 0)
