"""Where animals stay: animal-seconds in a grid over the picture, kept by span and added up on demand."""

import io
import zlib
from collections.abc import Iterable

import numpy as np
from PIL import Image

COLUMNS, ROWS = 48, 27
_STOPS = (0, 0.15, 0.55, 1)
_COLOURS = ((255, 255, 245, 190), (240, 225, 120, 10), (120, 70, 10, 40), (0, 130, 185, 215))  # RGBA


def pack(boxes: np.ndarray, seconds: np.ndarray) -> bytes:
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).clip(0, 1).T
    cells, *_ = np.histogram2d(y, x, (ROWS, COLUMNS), ((0, 1), (0, 1)), weights=seconds)
    return zlib.compress(cells.astype("<f2").tobytes())


def total(packed: Iterable[bytes | memoryview]) -> np.ndarray:
    cells = np.zeros(ROWS * COLUMNS)
    for each in packed:
        cells += np.frombuffer(zlib.decompress(each), "<f2")
    return cells.reshape(ROWS, COLUMNS)


def as_png(cells: np.ndarray) -> bytes:
    """Clear where nobody stayed. The square root keeps one sleeper from outshining all the rest."""
    smooth = Image.fromarray(cells.astype(np.float32)).resize(
        (COLUMNS * 10, ROWS * 10), Image.Resampling.BICUBIC
    )
    levels = np.sqrt(np.array(smooth).clip(0) / (cells.max() or 1))
    picture = np.dstack([np.interp(levels, _STOPS, channel) for channel in _COLOURS]).astype(np.uint8)
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "PNG")
    return file.getvalue()
