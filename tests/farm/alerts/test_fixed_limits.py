"""The rules that work from the first day."""

from datetime import timedelta

import pytest

from farm.alerts import replay, spells, tuning, zoning
from farm.alerts.models import Alert, Spell
from farm.footage.cameras.models import Camera, HeadCount, Zone
from farm.footage.models import Span
from farm.herd.models import Move
from tests.farm.alerts.herding import EATING, LYING, NOW, Flock
from tests.farm.footage.building import add_pen, sighting, write
from tests.farm.observations.history.filming import film, seen

MIDNIGHT = NOW.replace(minute=0)


@pytest.mark.parametrize(("hours", "raised"), [(6, {("down_too_long", 0)}), (5, set())])
def test_a_recognised_animal_is_down_too_long_on_the_first_day(barn, hours, raised):
    flock = Flock(barn, days=1)
    flock.quarters[0, -4 * hours :, :4] = [0, 0, 0, 900]
    assert flock.swept() == raised


def test_lying_whenever_it_was_glimpsed_is_not_being_down(barn):
    flock = Flock(barn, days=1)
    flock.quarters[0, -24:, :4] = [0, 0, 0, 100]
    assert flock.swept() == set()


class TestLyingInOnePlace:
    @pytest.fixture(autouse=True)
    def one_hour_is_too_long(self, manager):
        tuning.change(manager, "down_too_long", {"hours": 1})

    def watch(self, camera, *doings, start=0):
        """Quarter-hour clips of two nameless animals: one that does as told, and one that moves about."""
        for n, doing in enumerate(doings, start):
            at = MIDNIGHT + timedelta(minutes=15 * n)
            if doing:
                animals = [
                    seen((None if doing == "unknown" else doing, 0, 900)),
                    seen(("lying", 0, 900), place=1 + n % 3),
                ]
                film(*animals[:: (-1) ** n], at=at, pen=camera.pen, camera=camera)
        for _ in range(2):
            spells.follow(at + timedelta(minutes=16))

    def test_it_needs_no_name_and_no_lasting_track_and_closes_when_it_gets_up(self, camera):
        self.watch(camera, "lying", "lying", "lying")
        assert not Alert.objects.exists()
        self.watch(camera, "lying", start=3)
        alert = Alert.objects.get()
        assert alert.message == "Check Barn: an animal has been lying in one place since 01:00 on 10 Jun."
        assert (alert.clip, alert.track_index) == (camera.clips.latest("recorded_at"), 2)
        self.watch(camera, None, None, "lying", start=4)
        assert Alert.objects.get().status == "open"
        self.watch(camera, "standing", start=7)
        assert Alert.objects.get().status == "closed"

    @pytest.mark.parametrize("between", [["standing"], [None, None]])
    def test_getting_up_or_a_gap_starts_the_count_again(self, camera, between):
        self.watch(camera, "lying", "lying", "lying", *between, "lying", "lying")
        assert not Alert.objects.exists()
        assert Spell.objects.count() == 2  # those under way; short ones that ended are not kept

    def test_time_of_unknown_behaviour_is_not_time_lying(self, camera):
        self.watch(camera, "lying", *["unknown"] * 5)
        assert not Alert.objects.exists()

    def test_brief_times_on_its_feet_add_up(self, camera):
        for minute, doing in enumerate(["lying", "standing", "standing"] * 2):
            film(seen((doing, 0, 60)), at=MIDNIGHT + timedelta(minutes=minute), camera=camera)
        spells.follow(NOW + timedelta(minutes=5))
        assert not Spell.objects.filter(since=MIDNIGHT).exists()

    def test_a_replay_finds_it(self, camera, monkeypatch):
        self.watch(camera, *["lying"] * 5)
        monkeypatch.setattr(replay, "DAYS", 1)
        monkeypatch.setattr("django.utils.timezone.now", lambda: NOW + timedelta(hours=3))
        assert [len(replay.replay("down_too_long", {"hours": hours})[0]) for hours in (1, 2)] == [1, 0]


class TestNotSeen:
    def test_a_regular_that_vanishes_from_a_watched_pen(self, barn):
        flock = Flock(barn, days=3)
        flock.named[0, 4 * 6 : -96] = False
        assert flock.swept(days_ago=2) == set()
        assert flock.swept(days_ago=1) == {("not_seen", 0)}
        assert "since 07:00 on 7 Jun, in 42 hours with its pen in view" in Alert.objects.get().message
        assert flock.swept() == set()

    def test_an_animal_whose_tag_is_seldom_read_is_not_missed(self, barn):
        flock = Flock(barn)
        flock.named[0] = False
        flock.named[0, 96 * 5 : 96 * 5 + 20] = True
        assert flock.swept() == set()

    def test_nobody_is_missed_while_the_camera_is_down(self, barn):
        flock = Flock(barn)
        flock.quarters[:, -96 * 2 :] = 0
        assert flock.swept() == set()

    @pytest.mark.parametrize(("model", "raised"), [(77, {("not_seen", "pen")}), (88, set())])
    def test_all_at_once_is_one_alert_and_none_after_a_change_of_model(self, barn, model, raised):
        flock = Flock(barn)
        flock.named[1:, -100:], flock.models[-100:] = False, model
        assert flock.swept() == raised


def count(camera, heads):
    """One count for each hour up to midnight. None is an hour when the camera was down."""
    span = Span.objects.first() or sighting(None).spans.get()
    HeadCount.objects.bulk_create(
        HeadCount(
            span=span,
            camera=camera,
            pen=camera.pen,
            at=MIDNIGHT - timedelta(hours=ago),
            observed=3600,
            heads=n,
        )
        for ago, n in enumerate(reversed(heads), 1)
        if n is not None
    )


class TestCountShort:
    @pytest.mark.parametrize(
        ("heads", "short"),
        [
            ([6] * 5 + [4] * 3, True),
            ([6] * 5 + [0] * 3, True),
            ([6] * 5 + [4, 6, 4], False),  # hidden for a while
            ([6] * 5 + [None, None, 4], False),
            ([4] * 8, False),  # it has never seen the whole pen
            ([4] * 48 + [2] * 3, True),
            (([6] * 18 + [3] * 6) * 3, False),  # some always sleep out of view
            ([6] * 24 + [5] * 3, False),
            ([6] * 96 + [5] * 3, True),  # it has never missed one before
        ],
    )
    def test_against_the_records_and_what_the_camera_can_see(self, camera, heads, short):
        count(camera, heads)
        assert Flock(camera.pen, days=1).swept() == ({("count_short", "pen")} if short else set())

    def test_a_zone_drawn_over_the_next_pen_is_no_loss_of_animals(self, camera):
        flock = Flock(camera.pen, days=1)
        count(camera, [9] * 96 + [4] * 3)
        zoning.note_changes(NOW - timedelta(days=9))
        Zone.objects.create(camera=camera, name="Next pen", kind="ignore", points=[[0, 0], [1, 0], [0, 1]])
        zoning.note_changes(NOW - timedelta(hours=4))
        assert flock.swept() == set()

    def test_recording_the_move_closes_it(self, camera):
        flock = Flock(camera.pen, days=1)
        count(camera, [6] * 5 + [4] * 3)
        flock.swept()
        alert = Alert.objects.get()
        assert alert.message == (
            "Check Barn: at most 4 could be counted in the 3 hours to 01:00 on 10 Jun, "
            "and the records have 6."
        )
        assert alert.clip
        yard = add_pen("Yard")
        write(*(Move(animal=animal, pen=yard, at=MIDNIGHT) for animal in flock.animals[:2]))
        assert flock.swept() == set()


def test_losing_one_of_two_cameras_looks_like_no_change_in_the_pen(camera):
    flock = Flock(camera.pen).scale(slice(None), EATING, 0.3).scale(slice(None), LYING, 1.4)
    count(camera, [6] * 216 + [None] * 24)
    count(Camera.objects.create(name="Over the beds", pen=camera.pen), [3] * 240)
    assert flock.swept() == set()
    HeadCount.objects.all().delete()
    assert ("eating_less", "pen") in flock.swept()
