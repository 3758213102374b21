"""Drawn scenes through real decoding, tracking and storing, cut into a camera's clips."""

from datetime import timedelta

import numpy as np
import pytest
from django.db.models import F, Sum

from farm.footage import changes
from farm.footage.cameras import reports
from farm.footage.cameras.models import HeadCount, Zone
from farm.observations.history.models import Tally
from farm.observations.identity import decisions
from farm.observations.models import Bout, TagReading, Track
from tests.farm.footage.building import NOON, add_animal, add_pen
from tests.farm.footage.cameras.filming import film, work
from tests.vision.scripted import picture

pytestmark = pytest.mark.usefixtures("stand_ins")

DAY = NOON, NOON + timedelta(days=1)


def swaying(count, x=100, **more):
    return [picture([(x + 3 * (n % 4), 80)], **more) for n in range(count)]


def observed():
    return Bout.objects.aggregate(seconds=Sum(F("end") - F("start"), default=0.0))["seconds"]


def rectangle(camera, kind, left, right, **more):
    points = [[left, 0], [right, 0], [right, 1], [left, 1]]
    return Zone.objects.create(camera=camera, name=kind, kind=kind, points=points, **more)


def test_a_tag_read_once_names_the_animal_in_every_clip_of_its_trail(camera, manager):
    ewe = add_animal("00016", camera.pen)
    clips = film(camera, swaying(10) + swaying(10, tags=[(112, 85)]) + swaying(10), each=2)
    assert [track.animal for track in Track.objects.all()] == [ewe] * 3
    assert TagReading.objects.get().clip == clips[1] and observed() == pytest.approx(6, abs=0.01)
    tally = Tally.objects.get(animal=ewe)
    assert tally.standing + tally.walking == pytest.approx(6, abs=0.01)
    changes.delete(manager, clips[1])
    assert [track.animal for track in Track.objects.all()] == [ewe] * 2


def test_analysing_again_keeps_trails_their_names_and_their_visits(camera, staff):
    tagged, named = add_animal("00016", camera.pen), add_animal("00017", camera.pen)
    rectangle(camera, "feeder", 0, 0.5)
    pair = [[(100 + n % 4, 80), (300 + n % 4, 80)] for n in range(40)]
    clips = film(camera, [picture(at, tags=[(112, 85)] * (n < 10)) for n, at in enumerate(pair)], each=2)
    decisions.name(staff, decisions.Question.of_track(clips[1].tracks.get(animal=None)), named)
    for again in (clips, clips[1:2]):
        for clip in again:
            changes.reanalyse(staff, clip)
        work()
        assert (tagged.tracks.count(), named.tracks.count(), Track.objects.count()) == (4, 4, 8)
        assert reports.zone_totals(camera, *DAY)[0]["visits"] == 1


def test_a_gap_between_clips_ends_the_trail(camera):
    film(camera, swaying(5), each=1)
    film(camera, swaying(5), each=1, at=20)
    assert Track.objects.values("trail").distinct().count() == 2


@pytest.mark.parametrize(("level", "why"), [(5, "black"), (150, "covered")])
def test_a_blank_picture_is_not_observed_though_its_clock_ticks(camera, level, why):
    blank = np.random.default_rng(0).integers(level - 5, level + 5, (5, 270, 480, 3), np.uint8)
    blank[:, 5:20, 10:200:4] = 255
    seeing, blind = film(camera, swaying(5) + list(blank), each=1)
    assert (camera.blind_since, camera.blindness, camera.head_count) == (blind.recorded_at, why, None)
    assert observed() == reports.observed_seconds(camera, *DAY) == pytest.approx(1)
    assert HeadCount.objects.get().span.clip == seeing
    film(camera, swaying(5), each=1, at=2)
    assert (camera.blind_since, camera.head_count) == (None, 1)


def test_a_frozen_herd_is_taken_back_to_when_it_froze(camera, monkeypatch):
    monkeypatch.setattr("vision.tracking.sight.FROZEN_AFTER", 3)
    rectangle(camera, "feeder", 0, 1)
    film(camera, swaying(5) + [picture([(120, 80)])] * 25, each=2)
    assert (camera.blind_since, camera.blindness) == (NOON + timedelta(seconds=1), "frozen")
    tally = Tally.objects.get(pen=camera.pen)
    seconds = observed(), tally.standing + tally.walking, reports.observed_seconds(camera, *DAY)
    assert seconds == pytest.approx((1, 1, 1), abs=0.01)
    assert reports.zone_totals(camera, *DAY)[0]["visits"] == 0


def test_a_sleeper_that_stirs_and_an_empty_pen_are_not_frozen(camera, monkeypatch):
    monkeypatch.setattr("vision.tracking.sight.FROZEN_AFTER", 2)
    film(camera, [picture([(120 + n // 8, 80)]) for n in range(20)], each=4)
    assert observed() == pytest.approx(4, abs=0.01)
    film(camera, [picture() + n % 3 for n in range(20)], each=4, at=4)
    assert (camera.blind_since, camera.head_count) == (None, 0)


def test_zones_count_a_visit_and_a_crossing_once_across_clips(camera):
    rectangle(camera, "feeder", 0, 0.2)
    rectangle(camera, "water", 0.5, 0.55)  # only walked past
    Zone.objects.create(camera=camera, name="Gate", kind="gate", points=[[0.6, 0.9], [0.6, 0.1]])
    Zone.objects.create(camera=camera, name="Far gate", kind="gate", points=[[0.6, 0.3], [0.6, 0.1]])
    walk = [picture([(x, 80)]) for x in range(20, 360, 17)]
    film(camera, swaying(25, x=10) + walk, each=2)
    feeder, water, gate, far_gate = reports.zone_totals(camera, *DAY)
    assert (feeder["visits"], feeder["seconds"], water["visits"]) == (1, pytest.approx(5.6, abs=0.3), 0)
    assert (gate["inwards"], gate["outwards"], far_gate["inwards"]) == (1, 0, 0)
    heat = reports.heat_cells(camera, *DAY)
    assert heat.sum() == pytest.approx(9, abs=0.1) and heat.sum(axis=0).argmax() == 6


def test_pen_zones_share_out_the_animals_and_ignored_ones_do_not_count(camera, staff):
    south = add_pen("South")
    rectangle(camera, "pen", 0.33, 0.66, pen=south)
    rectangle(camera, "ignore", 0.66, 1)
    [clip] = film(camera, [picture([(x + n, 80) for x in (20, 190, 360)]) for n in range(5)], each=1)
    for _ in ("live", "again"):
        assert dict(HeadCount.objects.values_list("pen", "heads")) == {camera.pen_id: 1, south.pk: 1}
        assert {track.pen for track in clip.tracks.all()} == {None, south}
        assert Tally.objects.filter(pen=south).exists()
        changes.reanalyse(staff, clip)
        work()
