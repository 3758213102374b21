"""Writes a trained animal model to disk with the card that says how to run it and where it came from."""

from pathlib import Path
from typing import Any

import torch

from vision.results import BEHAVIOURS, KEYPOINTS, SPECIES
from vision.training.classifier_net import CROP_SIZE, Classifier
from vision.training.detector_net import DenseDetector
from vision.training.export import export

DETECTOR_CARD = {
    "name": "detector",
    "network": "MobileNetV3-Large, two-way feature pyramid, anchor-free head; RGB only",
    "input": {"layout": "N x H x W x RGB, uint8, sides padded to a multiple of 32", "long_side": 320},
    "outputs": ["boxes: N x cells x (x1, y1, x2, y2) in input pixels", "scores: N x cells"],
    "classes": ["goat, sheep or cattle"],
    "thresholds": {"score": 0.34, "max_iou": 0.6},
}
CLASSIFIER_CARD = {
    "name": "classifier",
    "network": "MobileNetV3-Large with species, behaviour and keypoint heads, distilled from DINOv2-small",
    "input": {"layout": "N x size x size x RGB, uint8: one box, centred on grey", "size": CROP_SIZE},
    "outputs": [
        "species: N x 3 probabilities",
        "behaviours: N x 4 probabilities",
        "keypoints: N x 11 x (x and y as shares of the side, confidence)",
    ],
    "classes": {"species": SPECIES, "behaviours": BEHAVIOURS, "keypoints": KEYPOINTS},
    "thresholds": {"species": 0.6, "behaviour": 0.45, "min_box": 48},
}
_HALF = {"half_precision": True}  # these two networks answer the same in FP16, so a GPU may use it


def save_detector(detector: DenseDetector, path: Path, origin: dict[str, Any]) -> None:
    example = torch.zeros(1, 64, 96, 3, dtype=torch.uint8)
    export(detector, example, [0, 1, 2], path, DETECTOR_CARD | _HALF | origin)


def save_classifier(classifier: Classifier, path: Path, origin: dict[str, Any]) -> None:
    example = torch.zeros(2, CROP_SIZE, CROP_SIZE, 3, dtype=torch.uint8)
    export(classifier, example, [0], path, CLASSIFIER_CARD | _HALF | origin)
