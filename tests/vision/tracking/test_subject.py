import numpy as np

from vision.tracking.subject import Subject

STANDING, EATING = np.array([0.8, 0.1, 0.05, 0.05]), np.array([0.1, 0.8, 0.05, 0.05])


def seen_doing(*looks, box=(0, 0, 100, 70)):
    subject = Subject(0, box=list(box))
    for behaviours in looks:
        subject.describe(0, np.ones(3), behaviours, np.zeros((11, 3)))
    return subject


def test_a_changing_animal_is_looked_at_sooner_than_a_steady_one():
    assert seen_doing(STANDING, EATING).description_due(0.6, 48)
    steady = seen_doing(STANDING, STANDING)
    assert [steady.description_due(t, 48) for t in (0.6, 1.6)] == [False, True]


def test_lying_down_ends_the_wait():
    subject = seen_doing(STANDING, STANDING)
    subject.box = [0, 25, 100, 70]
    assert subject.description_due(0.6, 48)


def test_a_distant_animal_is_seldom_looked_at_until_it_comes_near():
    subject = seen_doing(STANDING, EATING, box=(0, 0, 30, 20))
    assert not subject.description_due(2, 48)
    subject.box = [0, 0, 60, 40]
    assert subject.description_due(2, 48)
