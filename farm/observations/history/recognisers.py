"""Which models judged each quarter hour of a tally, so that a change of model is told from one of behaviour.

A recogniser is a number that stands for one set of model versions.
"""

import json
import zlib
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from farm.observations.history import figures
from farm.observations.history.counting import QUARTER_MS, Seen
from farm.observations.history.models import MIXED, UNRECORDED, UNSEEN

Marks = NDArray[np.uint32]


def of_versions(*versions: Mapping[str, str] | None) -> int:
    texts = {json.dumps(each, sort_keys=True) for each in versions}
    return max(zlib.crc32(texts.pop().encode()), MIXED + 1) if len(texts) == 1 else MIXED


def by_quarter(views: Iterable[Seen], recogniser_of: Mapping[int, int], quarters: range) -> list[int]:
    marks = [UNSEEN] * len(quarters)
    covered = {
        (recogniser_of[view.clip], view.start // QUARTER_MS, (view.end - 1) // QUARTER_MS) for view in views
    }
    for recogniser, first, last in covered:
        for at in range(max(first - quarters.start, 0), min(last + 1 - quarters.start, len(quarters))):
            marks[at] = recogniser if marks[at] in (UNSEEN, recogniser) else MIXED
    return marks


def pack(marks: Marks) -> bytes:
    return zlib.compress(marks.astype("<u4").tobytes(), 1)


def unpack(packed: bytes | memoryview, quarters: figures.Array) -> Marks:
    """`quarters` are the same tally's figures, which say what was seen if it names no recognisers."""
    if not packed:
        return np.where(figures.observed(quarters) > 0, UNRECORDED, UNSEEN).astype(np.uint32)
    return np.frombuffer(zlib.decompress(packed), "<u4").copy()
