"""Tells whether a fixed camera still shows the same scene, whatever the animals and the light do."""

from collections.abc import Iterable

import numpy as np
from PIL import Image

SIZE = (96, 54)
SAME_VIEW = 0.3  # correlation: below what dusk or a slight sag of the mount leaves


def outline(pictures: Iterable[Image.Image]) -> bytes:
    """The edges that most of the pictures have in common: walls, rails and troughs."""
    edges = []
    for picture in pictures:
        # In logarithms an edge is as strong at night as by day.
        light = np.log(np.asarray(picture.convert("L").resize(SIZE, Image.Resampling.BOX), np.float32) + 8)
        slopes = np.array(np.gradient(light))
        edges.append(slopes / (np.hypot(*slopes) + 0.05))
    return bytes(np.median(edges, axis=0).astype("<f2").tobytes())


def likeness(one: bytes, other: bytes) -> float:
    """Of two outlines: 1 for the same scene, and about 0 for unrelated ones."""
    a, b = (np.frombuffer(each, "<f2").astype(np.float32) for each in (one, other))
    return float(a @ b) / (float(np.linalg.norm(a) * np.linalg.norm(b)) + 1e-9)
