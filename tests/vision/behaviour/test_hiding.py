import numpy as np
import pytest

from vision.behaviour.hiding import discount_hidden

ANIMAL = (100, 100, 200, 160)


@pytest.mark.parametrize(
    ("box", "other", "still_lying"),
    [
        (ANIMAL, (300, 100, 400, 160), True),
        (ANIMAL, (90, 60, 210, 130), True),
        (ANIMAL, (98, 100, 204, 166), True),
        (ANIMAL, (90, 135, 220, 230), False),
        ((100, 240, 200, 300), ANIMAL, False),
    ],
    ids=["in the open", "another behind", "its own second box", "another in front", "at the picture's foot"],
)
def test_an_animal_with_hidden_legs_is_not_taken_to_lie(box, other, still_lying):
    looks = np.array([[0.05, 0.05, 0.05, 0.85]])
    (kept,) = discount_hidden(looks, np.ones(1), np.array([box]), np.array([box, other]), (300, 500))
    assert kept.sum() == pytest.approx(1)
    assert kept == pytest.approx(looks[0] if still_lying else [0.25] * 4, abs=0.05)


@pytest.mark.parametrize(
    ("box", "head", "eats"),
    [(ANIMAL, 0.1, True), ((100, 240, 200, 300), 0.9, True), ((100, 240, 200, 300), 0.1, False)],
    ids=["head in a trough", "cut off, head in view", "only a rump"],
)
def test_a_rump_alone_is_not_taken_to_eat(box, head, eats):
    looks, boxes = np.array([[0.04, 0.88, 0.04, 0.04]]), np.array([box])
    (kept,) = discount_hidden(looks, np.array([head]), boxes, boxes, (300, 500))
    assert (kept[1] > 0.45) == eats
