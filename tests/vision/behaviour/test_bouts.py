from itertools import batched, pairwise

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from vision.behaviour.bouts import extend, find_bouts
from vision.behaviour.evidence import Evidence
from vision.behaviour.fusion import Fusion
from vision.results import Bout

STANDING, EATING = (0.85, 0.05, 0.05, 0.05), (0.05, 0.85, 0.05, 0.05)
WALKING, UNSURE = (0.2, 0.05, 0.7, 0.05), (0.3, 0.3, 0.1, 0.3)
FUSION = Fusion("visual+speed")


def bouts(*stretches, rate=5, speed=None, turn=1000):
    looks = [look for look, seconds in stretches for _ in range(round(seconds * rate))]
    velocity = None if speed is None else (speed, 0)
    evidence = [Evidence(n / rate, (n + 1) / rate, look, velocity) for n, look in enumerate(looks)]
    found, leaning = [], None
    for part in batched(evidence, turn * rate, strict=False):
        more, leaning = find_bouts(list(part), FUSION, 0.5, found[-1] if found else None, leaning)
        for bout in more:
            extend(found, bout)
    return found


@pytest.mark.parametrize("rate", [2, 5, 30])
def test_a_glance_is_smoothed_away_and_a_real_change_is_kept(rate):
    found = bouts((EATING, 3), (STANDING, 0.5), (EATING, 2.5), (STANDING, 2), rate=rate)
    assert [bout.behaviour for bout in found] == ["eating", "standing"]
    assert found[1].start == pytest.approx(6, abs=0.25)


@pytest.mark.parametrize("look", [UNSURE, None], ids=["unsure", "too small"])
def test_what_cannot_be_judged_is_unknown(look):
    assert bouts((EATING, 4), (look, 6)) == [Bout("eating", 0, 4), Bout(None, 4, 10)]


@pytest.mark.parametrize(
    ("look", "speed", "expected", "distance"),
    [
        (STANDING, 0.5, "walking", 1.5),
        (WALKING, 0.01, "standing", 0),
        (WALKING, None, "walking", None),
        (EATING, 0.12, "eating", 0.36),
    ],
)
def test_speed_decides_walking_but_a_grazer_may_creep(look, speed, expected, distance):
    assert bouts((look, 3), speed=speed) == [Bout(expected, 0, 3, distance)]


def test_swaying_is_not_walking():
    evidence = [Evidence(n / 5, (n + 1) / 5, STANDING, (0.3 * (-1) ** (n // 2), 0)) for n in range(25)]
    assert [bout.behaviour for bout in find_bouts(evidence, FUSION, 0.5)[0]] == ["standing"]


def test_a_span_border_starts_no_flicker():
    assert bouts((EATING, 4), (STANDING, 0.6), (EATING, 3.4), turn=4) == [Bout("eating", 0, 8)]


def test_short_turns_keep_an_answer_through_a_weak_moment_but_not_for_long():
    weak = (0.45, 0.2, 0.15, 0.2)
    assert bouts((STANDING, 4), (weak, 4), (STANDING, 4), turn=2) == [Bout("standing", 0, 12)]
    _, unknown = bouts((STANDING, 4), (weak, 30), turn=2)
    assert (unknown.behaviour, unknown.end) == (None, 34)
    assert unknown.start <= 14


@seed(1)
@given(st.lists(st.tuples(st.integers(1, 12), st.sampled_from([STANDING, EATING, UNSURE, None])), min_size=1))
def test_bouts_are_in_order_and_cover_each_frame_once(steps):
    evidence, tick = [], 0
    for gap, look in steps:
        tick += gap
        evidence.append(Evidence(tick / 5, (tick + 1) / 5, look, None))
    found, _ = find_bouts(evidence, FUSION, 0.5)
    assert all(earlier.end <= later.start for earlier, later in pairwise(found))
    assert all(sum(bout.start <= frame.t < bout.end for bout in found) == 1 for frame in evidence)


def test_stillness_does_not_make_a_hidden_animal_stand():
    assert bouts(((0.25,) * 4, 3), speed=0) == [Bout(None, 0, 3, 0)]
