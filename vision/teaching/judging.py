"""Decides from two models' marks on the same pictures whether one is better, or whether that is unknown."""

import math
from collections.abc import Sequence

import numpy as np

from vision.results import BEHAVIOURS
from vision.teaching.marking import Marks
from vision.training.coco import Picture

LEAST_FRAMES = 8
MOST_CHANCE = 0.05
SHUFFLES = 10_000
WRONG_NUMBER_COST = 4  # it credits one animal's day to another
LEAST_EXAMPLES, MOST_LOSS = 5, 0.25  # of one behaviour, and of its recall


def tells_of(stage: str, picture: Picture) -> bool:
    """Whether the picture has labels that a stage can learn from, or be judged by."""
    animals = [label for label in picture.labels if not label.doubtful]
    if stage == "detector":
        return picture.exhaustive
    if stage == "tags":
        return bool(picture.tags)
    posed = any(label.keypoints is not None for label in animals)
    return posed or (stage == "classifier" and any(label.behaviour or label.species for label in animals))


def mistakes(stage: str, marks: Marks) -> float:
    """An "unknown" costs less than a wrong answer."""
    if stage == "detector":
        return marks["animals"] - marks["found"] + marks["extra"]
    if stage == "tags":
        return marks["legible"] - marks["numbers_right"] + WRONG_NUMBER_COST * marks["numbers_wrong"]
    misplaced = (marks["keypoints"] - marks["keypoints_right"]) / 10
    if stage == "pose":
        return misplaced
    behaviour, species = (marks[f"{n}_wrong"] + marks[f"{n}_unknown"] / 2 for n in ("behaviour", "species"))
    return behaviour + species / 2 + misplaced


def verdict(stage: str, old: Sequence[Marks], new: Sequence[Marks]) -> str:
    """One of better, worse, mixed, same and too_few."""
    if len(old) < LEAST_FRAMES:
        return "too_few"
    gains = np.array([mistakes(stage, a) - mistakes(stage, b) for a, b in zip(old, new, strict=True)])
    if _chance(-gains) < MOST_CHANCE:
        return "worse"
    if _chance(gains) >= MOST_CHANCE:
        return "same"
    return "mixed" if _harms(sum(old, Marks()), sum(new, Marks())) else "better"


def _chance(gains: np.ndarray) -> float:
    """How often equal models would show such a gain: a paired permutation test."""
    signs = np.random.default_rng(0).choice(np.array([-1, 1], np.int8), (SHUFFLES, len(gains)))
    return float((signs @ gains >= gains.sum() - 1e-9).mean())


def _harms(old: Marks, new: Marks) -> bool:
    """Losses that no gain elsewhere makes up for."""
    return new["numbers_wrong"] > old["numbers_wrong"] or any(
        old[name] >= LEAST_EXAMPLES and old[f"{name}_right"] - new[f"{name}_right"] > MOST_LOSS * old[name]
        for name in BEHAVIOURS
    )


def interval(right: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    z = 1.96
    centre = (right + z**2 / 2) / (total + z**2)
    reach = z * math.sqrt(right * (total - right) / total + z**2 / 4) / (total + z**2)
    return max(0.0, centre - reach), min(1.0, centre + reach)
