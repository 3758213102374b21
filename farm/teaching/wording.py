"""A comparison in a farmer's words."""

from collections import Counter
from typing import NamedTuple

from farm.teaching.models import Stage, Version
from vision.results import BEHAVIOURS
from vision.teaching.judging import LEAST_EXAMPLES, LEAST_FRAMES

_TONES = {"better": "ok", "worse": "danger"}
_MEANINGS = {
    "better": "It makes fewer mistakes than the model it was compared with, by more than chance explains.",
    "worse": "It makes more mistakes than the model it was compared with, so it is not offered.",
    "same": "Any difference could be chance, so it is not offered. More labelled frames or minutes may help.",
    "mixed": "It makes fewer mistakes in all, but gives more wrong numbers or often misses a behaviour. "
    "It is not offered. Label more frames that show what it gets wrong.",
    "too_few": f"A verdict needs {LEAST_FRAMES} held-out frames that show this. Label some from other clips "
    "or days, and compare again.",
}
# What is counted, and out of what.
_LINES: dict[str, list[tuple[str, str, str | None]]] = {
    Stage.DETECTOR: [("Animals found", "found", "animals"), ("Boxes on no animal", "extra", None)],
    Stage.CLASSIFIER: [
        ("Behaviours right", "behaviour_right", "behaviour"),
        *((f"{name.title()} recognised", f"{name}_right", name) for name in BEHAVIOURS),
        ("Behaviours wrong", "behaviour_wrong", "behaviour"),
        ("Species right", "species_right", "species"),
        ("Keypoints in place", "keypoints_right", "keypoints"),
    ],
    Stage.TAGS: [
        ("Tags found", "tags_found", "tags"),
        ("Numbers read exactly", "numbers_right", "legible"),
        ("Wrong numbers", "numbers_wrong", None),
    ],
    Stage.POSE: [("Keypoints in place", "keypoints_right", "keypoints")],
}


class Line(NamedTuple):
    what: str
    old: int
    new: int
    total: int | None


def tone(version: Version) -> str:
    return _TONES.get(version.verdict or "", "warning")


def meaning(version: Version) -> str:
    return _MEANINGS.get(version.verdict or "", "")


def untested(version: Version) -> list[str]:
    """Behaviours that a new classifier may have forgotten without the comparison showing it."""
    seen = version.comparison.get("old", {})
    judged = version.stage == Stage.CLASSIFIER and version.verdict == Version.Verdict.BETTER
    return [name for name in BEHAVIOURS if judged and seen.get(name, 0) < LEAST_EXAMPLES]


def lines(version: Version) -> list[Line]:
    old, new = (Counter(version.comparison.get(side, {})) for side in ("old", "new"))
    return [
        Line(what, old[counted], new[counted], old[total] if total else None)
        for what, counted, total in _LINES[version.stage]
        if version.comparison.get("frames") and (total is None or old[total])
    ]
