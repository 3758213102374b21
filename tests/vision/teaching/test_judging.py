from pathlib import Path

import numpy as np
import pytest

from vision.teaching.judging import interval, verdict
from vision.teaching.marking import Marks, mark
from vision.training.coco import Label, Picture, Tag

LEFT, RIGHT, CROWD = (0, 0, 50, 50), (100, 0, 150, 50), (200, 0, 400, 200)


def picture(*labels, tags=(), exhaustive=True):
    return Picture(Path(), list(labels), exhaustive, tags=list(tags))


def test_a_second_box_on_one_animal_is_extra_but_one_in_a_crowd_is_not():
    truth = picture(Label(LEFT, "goat", "lying"), Label(RIGHT), Label(CROWD, doubtful=True))
    answers = picture(Label((2, 0, 50, 50)), Label(LEFT, "goat", "eating"), Label((210, 10, 260, 60)))
    marks = mark(truth, answers)
    assert (marks["animals"], marks["found"], marks["extra"]) == (2, 1, 1)
    assert (marks["species_right"], marks["behaviour_wrong"], marks["lying_right"]) == (1, 1, 0)


def test_an_unboxed_area_of_a_partly_labelled_picture_is_not_background():
    assert mark(picture(Label(LEFT), exhaustive=False), picture(Label(RIGHT)))["extra"] == 0


@pytest.mark.parametrize(
    ("label", "answer", "right", "wrong"),
    [
        ("016", Tag(LEFT, "016"), 1, 0),
        ("016", Tag(LEFT, "16"), 0, 1),
        ("016", Tag(LEFT), 0, 0),
        ("016", Tag(RIGHT, "016"), 0, 1),
        (None, Tag(LEFT, "016"), 0, 0),
    ],
)
def test_numbers_match_exactly(label, answer, right, wrong):
    marks = mark(picture(tags=[Tag(LEFT, label)]), picture(tags=[answer]))
    assert (marks["numbers_right"], marks["numbers_wrong"]) == (right, wrong)


def finding(counts):
    return [Marks(animals=5, found=int(count)) for count in counts]


def test_a_verdict_needs_enough_frames_and_more_than_one_lucky_one():
    assert verdict("detector", finding([1] * 7), finding([5] * 7)) == "too_few"
    assert verdict("detector", finding([1] * 8), finding([5] * 8)) == "better"
    assert verdict("detector", finding([5] * 8), finding([1] * 8)) == "worse"
    assert verdict("detector", finding([0] + [4] * 20), finding([5] + [4] * 20)) == "same"


def test_an_equal_model_is_seldom_called_better():
    random = np.random.default_rng(0)
    rounds = [verdict("detector", *map(finding, random.binomial(5, 0.7, (2, 15)))) for _ in range(100)]
    assert rounds.count("better") <= 9


def test_gains_do_not_buy_a_wrong_number_or_a_lost_behaviour():
    unread, read = Marks(legible=1), Marks(legible=1, numbers_right=1)
    assert verdict("tags", [unread] * 30, [read] * 30) == "better"
    assert verdict("tags", [unread] * 30, [read] * 29 + [Marks(legible=1, numbers_wrong=1)]) == "mixed"
    old = [Marks(behaviour_wrong=3, lying=1, lying_right=1)] * 10
    assert verdict("classifier", old, [Marks(behaviour_wrong=1, lying=1)] * 10) == "mixed"


def test_the_interval_is_wilsons():
    from scipy.stats import binomtest

    assert interval(17, 20) == pytest.approx(
        tuple(binomtest(17, 20).proportion_ci(method="wilson")), abs=1e-4
    )
