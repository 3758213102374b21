from types import SimpleNamespace

from workers import shared_clock


def test_a_turn_that_outlasts_its_company_pays_for_the_rest_alone(monkeypatch):
    now = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(shared_clock, "time", now)
    clock = shared_clock.SharedClock(2)
    now.monotonic = lambda: 4
    assert clock.seconds() == 2
    clock.end_turn()
    now.monotonic = lambda: 10
    assert clock.seconds() == 8
