from pathlib import Path

import numpy as np
import pytest

from vision.detection.boxes import Detections
from vision.training.coco import Label, Picture
from vision.training.evaluation import agreement, average_precision

LEFT, RIGHT, ELSEWHERE = (0, 0, 50, 50), (100, 0, 150, 50), (0, 100, 50, 150)


def ap50(labels, *boxes):
    found = Detections(np.array(boxes, np.float32).reshape(-1, 4), np.linspace(0.9, 0.5, len(boxes)))
    return average_precision([(Picture(Path(), labels), found)])["ap50"]


def test_misses_and_false_boxes_lower_the_score():
    both = [Label(LEFT), Label(RIGHT)]
    assert ap50(both, LEFT, RIGHT) == 1
    assert ap50(both, LEFT) == pytest.approx(0.5, abs=0.01)
    assert ap50(both, ELSEWHERE, LEFT, RIGHT) == pytest.approx(2 / 3, abs=0.01)
    assert ap50(both) == 0


def test_a_doubtful_animal_is_neither_missed_nor_false():
    labels = [Label(LEFT), Label(RIGHT, doubtful=True)]
    assert ap50(labels, LEFT) == ap50(labels, RIGHT, LEFT) == 1


def test_kappa_and_f1_of_a_worked_example():
    pairs = [("a", "a")] * 20 + [("a", "b")] * 5 + [("b", "a")] * 10 + [("b", "b")] * 15
    figures = agreement(pairs)
    assert (figures["kappa"], figures["precision"]["b"], figures["f1"]["a"]) == (0.4, 0.75, 0.727)
    assert figures["confusion"]["b"] == {"a": 10, "b": 15}
