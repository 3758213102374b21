"""The rules that compare with a baseline, from the tallies to the alert."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from farm.alerts import checks, lifecycle, readiness, tuning
from farm.alerts.models import Alert
from farm.alerts.watching.sweep import sweep
from farm.footage.models import Span
from farm.herd.models import Animal, Event, Move
from farm.observations.history import figures, rollups
from tests.farm.alerts.herding import EATING, LYING, NOW, Flock
from tests.farm.footage.building import add_animal, add_pen, write
from tests.farm.observations.history.filming import HOUR, film, seen

EVERYONE = slice(None)


def test_a_calm_pen_raises_nothing(barn):
    assert Flock(barn).swept() == set()
    assert readiness.of(barn) == readiness.Standing("watched", 9, 24)


@pytest.mark.parametrize(
    ("kind", "column", "factor"),
    [
        ("eating_less", EATING, 0.6),
        ("lying_more", LYING, 1.5),
        ("lying_less", LYING, 0.5),
        ("inactive", figures.DISTANCE, 0.4),
    ],
)
@pytest.mark.parametrize(("who", "about"), [(2, 2), (EVERYONE, "pen")])
def test_a_change_is_one_alert_for_the_animal_or_for_its_whole_pen(barn, kind, column, factor, who, about):
    assert Flock(barn).scale(who, column, factor).swept() == {(kind, about)}


@pytest.mark.parametrize("count", [1, 2, 3])
def test_in_a_small_pen_the_animal_is_named_and_its_mates_and_pen_are_not(barn, count):
    assert Flock(barn, count).scale(0, EATING, 0.4).swept() == {("eating_less", 0)}


def test_what_the_pen_did_is_taken_off(barn):
    flock = Flock(barn).scale(EVERYONE, EATING, 0.82).scale(0, EATING, 0.85)
    assert flock.swept() == set()
    assert flock.scale(1, EATING, 0.6).swept() == {("eating_less", 1)}


def test_a_pen_is_watched_with_nobody_recognised(barn):
    flock = Flock(barn).scale(EVERYONE, EATING, 0.6)
    flock.named[:] = False
    assert flock.swept() == {("eating_less", "pen")}


def test_missing_both_feeds_on_camera_is_not_eating_less(barn):
    flock = Flock(barn)
    flock.quarters[:, -96 + 4 * 6 : -96 + 4 * 19] = 0
    assert flock.swept() == set()
    assert readiness.of(flock.animals[0]).state == "watched"


def test_too_little_observation_gives_no_verdict_and_the_page_says_so(barn, client_for, reader):
    flock = Flock(barn, days=5).scale(0, EATING, 0.1)
    assert flock.swept() == set()
    client = client_for(reader)
    for page in ("/alerts/", "/alerts/watching/", f"/histories/animals/{flock.animals[0].pk}/"):
        assert "Still learning" in client.get(page).text
    assert "4 of 5 days of baseline" in client.get("/alerts/watching/").text


def test_a_glimpse_neither_raises_an_alert_nor_closes_one(barn):
    flock = Flock(barn).scale(0, EATING, 0.5, until=24).scale(1, EATING, 0.1)
    flock.named[:2, -96 : -96 + 4 * 7] = flock.named[:2, -96 + 4 * 9 :] = False
    assert flock.swept(days_ago=1) == flock.swept() == {("eating_less", 0)}
    assert readiness.of(flock.animals[1]).state == "barely_seen"


def test_an_alert_stays_open_through_a_long_illness_and_closes_on_recovery(barn):
    flock = Flock(barn, days=21).scale(0, EATING, 0.55, hours=24 * 12, until=24)
    for days_ago in (12, 6, 1, 1):
        assert flock.swept(days_ago) == {("eating_less", 0)}
    assert flock.swept() == set()
    assert Alert.objects.get().resolution == "It is back to usual."


def test_a_closed_alert_is_not_raised_again_until_its_cause_has_gone_or_days_pass(barn, staff):
    flock = Flock(barn).scale(0, EATING, 0.5)
    flock.swept()
    lifecycle.close(staff, Alert.objects.get(), "false")
    assert flock.swept() == set()
    Alert.objects.update(closed_at=timezone.now() - lifecycle.LINGERS)
    assert flock.swept() == {("eating_less", 0)}


def test_an_animal_that_leaves_takes_its_alert_along(barn):
    flock = Flock(barn).scale(0, EATING, 0.5)
    flock.swept()
    write(Event(animal=flock.animals[0], kind="death", date=(NOW - timedelta(1)).date()))
    assert flock.swept() == set()


def test_a_move_starts_a_new_baseline(barn):
    flock = Flock(barn).scale(0, EATING, 0.5)
    write(Move(animal=flock.animals[0], pen=add_pen("Sick bay"), at=NOW - timedelta(hours=25)))
    assert flock.swept() == set()
    assert readiness.of(Animal.objects.get(pk=flock.animals[0].pk)).state == "relearning"


def test_a_new_model_is_compared_only_with_itself(barn):
    flock = (
        Flock(barn, days=15).scale(EVERYONE, EATING, 0.5, hours=24 * 7).scale(0, EATING, 0.5, hours=24 * 7)
    )
    flock.models[-96 * 7 :] = 88
    assert flock.swept(days_ago=6) == set()
    assert readiness.of(barn).state == "relearning"
    assert flock.scale(3, EATING, 0.5).swept() == {("eating_less", 3)}


def test_only_an_animal_near_her_due_date_is_restless(barn):
    flock = Flock(barn).scale(slice(0, 2), figures.BOUTS.start + LYING, 4, hours=6)
    for animal, days in zip(flock.animals, (2, 30, 2), strict=False):
        Animal.objects.filter(pk=animal.pk).update(due_on=NOW.date() + timedelta(days))
    assert flock.swept() == {("restless", 0)}


@pytest.mark.parametrize(
    "night", [datetime(2025, 3, 31, 0, 5, tzinfo=UTC), datetime(2025, 10, 27, 0, 5, tzinfo=UTC)]
)
def test_the_day_the_clocks_change_is_judged_like_any_other(barn, night):
    assert Flock(barn, now=night).scale(4, EATING, 0.5).swept() == {("eating_less", 4)}


def test_a_tuned_rule_applies_and_one_switched_off_closes_its_alerts(barn, manager):
    flock = Flock(barn).scale(0, EATING, 0.6)
    tuning.change(manager, "eating_less", {"change": 50})
    assert flock.swept() == set()
    tuning.change(manager, "eating_less", {"change": 30})
    assert flock.swept()
    tuning.change(manager, "eating_less", {"enabled": False})
    assert flock.swept() == set()


def test_the_sweep_makes_as_many_queries_for_a_large_pen_as_for_a_small_one(barn):
    def queries():
        sweep(NOW)
        with CaptureQueriesContext(connection) as made:
            sweep(NOW)
        return len(made)

    Flock(barn, 2).store()
    few = queries()
    Flock(barn, 20, first_number=100).store()
    assert queries() == few


class TestFromFootage:
    @pytest.fixture
    def week(self, barn):
        """Six days of eating for 2 hours in 8, and then one of eating for half an hour."""

        def filmed(start):
            add_animal("00016", barn, "Bell")
            for days_ago in reversed(range(7)):
                meal = 2 * HOUR if days_ago else HOUR // 2
                day = seen(("eating", 0, meal), ("standing", meal, 8 * HOUR), number="00016")
                clip = film(day, at=start, days_ago=days_ago, pen=barn)
            return clip

        return filmed

    def test_the_alert_says_why_with_a_chart_and_its_video(self, week, client_for, reader):
        clip = week(NOW - timedelta(hours=16, minutes=5))
        sweep(NOW)
        alert = Alert.objects.get()
        assert alert.message == (
            "Check 00016 Bell: it ate for 6% of the time observed in the 24 hours to 01:00 on 10 Jun, "
            "against 25% usually."
        )
        assert [point["value"] for point in alert.chart["points"]] == [None] * 8 + [25] * 6 + [6.2]
        assert alert.evidence_url == f"/clips/{clip.pk}/?t=3600.00&track=1"
        assert alert.model_versions == Span.objects.last().model_versions
        page = client_for(reader).get(alert.get_absolute_url()).text
        assert 'class="marked" d=' in page and f"/clips/{clip.pk}/media/#t=3600.00" in page

    def test_the_same_change_under_a_new_model_raises_nothing_until_all_is_analysed_again(self, week):
        def analysed_by_a_new_model(spans):
            spans.update(model_versions={"classifier": "new"})
            for clip_id in spans.values_list("clip", flat=True):
                rollups.follow(clip_id)
            sweep(NOW)
            return Alert.objects.count()

        clip = week(NOW - timedelta(hours=16))
        assert analysed_by_a_new_model(clip.spans.all()) == 0
        assert analysed_by_a_new_model(Span.objects.all()) == 1

    @pytest.mark.parametrize(("hours_old", "alerts"), [(12, 1), (24 * 3, 0)])
    def test_the_scheduled_check_judges_fresh_uploads_but_not_old_ones(self, week, hours_old, alerts):
        checks.herd()
        # On the hour: a meal that starts at :55 counts as barely seen in that hour, and so for less.
        week(timezone.now().replace(minute=0) - timedelta(hours=hours_old))
        checks.herd()
        checks.herd()
        assert Alert.objects.count() == alerts


def test_no_pattern_of_gaps_makes_a_steady_pen_look_changed(barn):
    flock, chance = Flock(barn), np.random.default_rng(5)
    whole = flock.quarters.copy()
    for share in (0.2, 0.5, 0.8):
        flock.quarters = whole * (chance.random(240) < 0.9).repeat(4)[:, None]
        flock.named = (chance.random((6, 240)) < share).repeat(4, 1)
        assert flock.swept() == set()
