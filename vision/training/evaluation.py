"""Scores the served animal models on val pictures. Needs no torch."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster
from tqdm import tqdm

from vision.behaviour.classifier import AnimalClassifier
from vision.depth.sources import Shot
from vision.detection.boxes import Detections
from vision.detection.detector import AnimalDetector
from vision.results import BEHAVIOURS, SPECIES
from vision.teaching.marking import KEYPOINT_TOLERANCE, Marks, mark
from vision.training.coco import DataError, Label, Picture, read_pictures

LEAST_SCORE = 0.02
LEAST_PICTURES_PER_SOURCE = 10


def val_pictures(data: Path, split: str = "val") -> list[Picture]:
    """The val split of one data set, or of each data set in a folder of them."""
    files = [*data.glob(f"{split}.json"), *sorted(data.glob(f"*/{split}.json"))]
    if not files:
        raise DataError(f"There is no {split}.json in {data} or in its folders.")
    return [picture for file in files for picture in read_pictures(file)]


def score_detector(detector: AnimalDetector, pictures: list[Picture], curve: bool = False) -> dict[str, Any]:
    """COCO average precision, whatever the species, on the pictures where every animal is boxed.

    By source it takes every picture, so there an unboxed animal counts as a false box.
    """
    if not any(picture.labels for picture in pictures if picture.exhaustive):
        raise DataError("No val picture is exhaustive and shows an animal, so there is nothing to score.")
    pairs = [
        (picture, detector.detect(picture.load(), LEAST_SCORE, Shot(picture.path)))
        for picture in tqdm(pictures, "detector", unit="picture", leave=False)
    ]
    exhaustive = [pair for pair in pairs if pair[0].exhaustive]
    sources = Counter(picture.source for picture in pictures if picture.labels and picture.source)
    empty = [found for picture, found in exhaustive if not picture.labels]
    return {
        "pictures": len(exhaustive),
        **average_precision(exhaustive, curve),
        **at_threshold(exhaustive, detector.min_score),
        "ap50_by_source": {
            source: average_precision([pair for pair in pairs if pair[0].source == source])["ap50"]
            for source, count in sorted(sources.items())
            if count >= LEAST_PICTURES_PER_SOURCE
        },
        "pictures_without_animals": len(empty),
        "of_those_with_a_box": sum(bool((found.scores >= detector.min_score).any()) for found in empty),
    }


def at_threshold(pairs: list[tuple[Picture, Detections]], least: float) -> dict[str, float]:
    marks = Marks()
    for picture, found in pairs:
        boxes = found[found.scores >= least].boxes.tolist()
        marks += mark(picture, Picture(picture.path, [Label(tuple(box)) for box in boxes]))
    return precision_and_recall(marks["found"], marks["found"] + marks["extra"], marks["animals"])


def precision_and_recall(right: int, given: int, wanted: int) -> dict[str, float]:
    shares = {"precision": (right, given), "recall": (right, wanted), "f1": (2 * right, given + wanted)}
    return {name: _share(part / max(whole, 1)) for name, (part, whole) in shares.items()}


def average_precision(pairs: list[tuple[Picture, Detections]], curve: bool = False) -> dict[str, Any]:
    """`curve` adds the precision at each hundredth of recall, at an overlap of 0.5."""
    truths, answers = [], []
    for number, (picture, found) in enumerate(pairs):
        truths += [
            _coco_box(number, label.box) | {"iscrowd": int(label.doubtful)} for label in picture.labels
        ]
        answers += [
            _coco_box(number, box) | {"score": score}
            for box, score in zip(found.boxes.tolist(), found.scores.tolist(), strict=True)
        ]
    if not answers:
        return {"ap50": 0.0, "ap50_95": 0.0}
    truth = COCO(
        {
            "images": [{"id": number} for number in range(len(pairs))],
            "annotations": [box | {"id": number} for number, box in enumerate(truths, 1)],
            "categories": [{"id": 1, "name": "animal"}],
        }
    )
    scorer = COCOeval_faster(truth, truth.loadRes(answers), "bbox", print_function=lambda *_: None)
    scorer.run()
    points = {"curve": scorer.eval["precision"][0, :, 0, 0, -1].round(3).tolist()} if curve else {}
    return {"ap50": _share(scorer.stats[1]), "ap50_95": _share(scorer.stats[0]), **points}


def score_classifier(
    classifier: AnimalClassifier, pictures: list[Picture], full: bool = False
) -> dict[str, Any]:
    """On the labelled boxes. `as_served` applies the card's thresholds and counts an unknown as wrong."""
    thresholds = classifier.model.card["thresholds"]
    species, behaviours, served = [], [], []
    placed: dict[str, list[bool]] = {}
    for picture in tqdm(pictures, "classifier", unit="picture", leave=False):
        described = classifier.describe(picture.load(), picture.boxes())
        for index, label in enumerate(label for label in picture.labels if not label.doubtful):
            side = max(label.box[2] - label.box[0], label.box[3] - label.box[1])
            if label.species:
                species.append((label.species, SPECIES[described.species[index].argmax()]))
            if label.behaviour:
                chances = described.behaviours[index]
                sure = chances.max() >= thresholds["behaviour"] and side >= thresholds["min_box"]
                behaviours.append((label.behaviour, BEHAVIOURS[chances.argmax()]))
                served.append((label.behaviour, BEHAVIOURS[chances.argmax()] if sure else "unknown"))
            if label.keypoints is not None and label.species:
                misses = np.linalg.norm(described.keypoints[index, :, :2] - label.keypoints[:, :2], axis=1)
                near = misses[label.keypoints[:, 2] > 0] <= KEYPOINT_TOLERANCE * side
                placed.setdefault(label.species, []).extend(near)
    return {
        "species": recalls(species) | (agreement(species) if full else {}),
        "behaviour": recalls(behaviours) | (agreement(behaviours) if full else {}),
        "behaviour_as_served": recalls(served) | {"unknown": sum(pair[1] == "unknown" for pair in served)},
        "keypoints_within_10_percent": {name: _share(np.mean(near)) for name, near in sorted(placed.items())},
    }


def recalls(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    if not pairs:
        return {"boxes": 0}
    totals = Counter(truth for truth, _ in pairs)
    right = Counter(truth for truth, answer in pairs if truth == answer)
    shares = {name: right[name] / total for name, total in sorted(totals.items())}
    return {
        "boxes": len(pairs),
        "accuracy": _share(right.total() / len(pairs)),
        "mean_recall": _share(np.mean(list(shares.values()))),
        "recall": {name: _share(recall) for name, recall in shares.items()},
    }


def agreement(pairs: list[tuple[str, str]]) -> dict[str, Any]:
    """The rest of the sheep paper's figures, from pairs of truth and answer."""
    if not pairs:
        return {}
    counts, (wanted, given) = Counter(pairs), (Counter(side) for side in zip(*pairs, strict=True))
    names = sorted(wanted | given)
    each = {name: precision_and_recall(counts[name, name], given[name], wanted[name]) for name in names}
    observed = sum(counts[name, name] for name in names) / len(pairs)
    by_chance = sum(wanted[name] * given[name] for name in names) / len(pairs) ** 2
    return {
        "precision": {name: each[name]["precision"] for name in names},
        "f1": {name: each[name]["f1"] for name in names},
        "mean_f1": _share(np.mean([each[name]["f1"] for name in wanted])),
        "kappa": _share((observed - by_chance) / (1 - by_chance)) if by_chance < 1 else None,
        "confusion": {truth: {answer: counts[truth, answer] for answer in names} for truth in sorted(wanted)},
    }


def _coco_box(picture: int, box: Any) -> dict[str, Any]:
    x1, y1, x2, y2 = box
    width, height = x2 - x1, y2 - y1
    return {"image_id": picture, "category_id": 1, "bbox": [x1, y1, width, height], "area": width * height}


def _share(value: Any) -> float:
    return round(float(value), 3)
