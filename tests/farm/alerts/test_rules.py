from datetime import timedelta

import pytest

from farm.alerts import lifecycle, rules
from farm.alerts.models import Alert
from farm.herd.models import Move
from farm.observations.history import rollups
from tests.farm.footage.building import (
    NOON,
    add_animal,
    add_clip,
    add_pen,
    analyse,
    sighting,
    span,
    track,
    write,
)
from tests.farm.observations.history.filming import spent


@pytest.fixture
def north(farm):
    return add_pen("North")


@pytest.fixture
def south(farm):
    return add_pen("South")


def test_a_wrong_pen_alert_says_why_and_opens_the_moment(north, south):
    daisy = add_animal("00016", north, "Daisy")
    clip = sighting("00016", pen=south)
    alert = Alert.objects.get()
    assert alert.message == (
        "Check 00016 Daisy: it was seen in South on 10 Jun 2025 at 13:00, but the records had it in North."
    )
    assert (alert.kind, alert.animal, alert.evidence_url) == ("wrong_pen", daisy, f"/clips/{clip.pk}/?t=4.00")


def test_no_alert_without_two_pens_that_differ(north, south):
    add_animal("00016", north)
    add_animal("00017")
    for number, pen in [("00016", north), ("00016", None), ("00017", south)]:
        assert sighting(number, pen=pen).tracks.get().animal
    assert not Alert.objects.exists()


def test_the_pen_is_the_one_on_record_when_it_was_filmed(north, south):
    write(Move(animal=add_animal("00016", north), pen=south, at=NOON + timedelta(hours=1)))
    sighting("00016", pen=north)
    assert not Alert.objects.exists()
    sighting("00016", pen=north, recorded_at=NOON + timedelta(hours=2))
    assert Alert.objects.get().pen == north


@pytest.mark.parametrize("hours", [-1, 1])
def test_recording_the_move_closes_the_alert(north, south, hours, django_capture_on_commit_callbacks):
    daisy = add_animal("00016", north)
    sighting("00016", pen=south)
    with django_capture_on_commit_callbacks(execute=True):
        write(Move(animal=daisy, pen=south, at=NOON + timedelta(hours=hours)))
    assert Alert.objects.get().status == "closed"


def test_one_alert_stays_open_per_cause_and_shows_the_latest_evidence(staff, north):
    sighting("00099")
    lifecycle.acknowledge(staff, Alert.objects.get())
    latest = sighting("00099", pen=north, recorded_at=NOON + timedelta(days=1))
    sighting("00099", recorded_at=NOON - timedelta(days=1))
    alert = Alert.objects.get()
    assert (alert.status, alert.clip) == ("acknowledged", latest)
    assert alert.message.startswith("Tag 00099 was read in North on 11 Jun 2025 at 13:00, but no animal")


def test_an_alert_admits_when_the_time_is_unknown(farm):
    sighting("00099", recorded_at_source="upload")
    assert "recording time unknown" in Alert.objects.get().message


def test_a_closed_alert_is_raised_again_only_by_a_new_upload(staff):
    clip = analyse(add_clip(), span(track(1, "00099"), last=False))
    lifecycle.close(staff, Alert.objects.get())
    analyse(clip, span(track(2, "00099", [("eating", 60, 70)]), start=60, end=70))
    assert not Alert.objects.unclosed().exists()
    again = sighting("00099")
    assert Alert.objects.unclosed().get().clip == again


def test_a_withdrawn_reading_closes_its_alert(farm):
    clip = analyse(add_clip(), span(track(1, "00099", [("eating", 0, 60)]), last=False))
    analyse(clip, span(track(1, None, [("eating", 60, 70)], start=0), start=60, end=70))
    assert "withdrawn" in Alert.objects.get().resolution


def test_a_cameras_next_minute_does_not_reopen_what_a_person_closed(staff):
    sighting("00099", from_camera=True)
    lifecycle.close(staff, Alert.objects.get())
    sighting("00099", from_camera=True)
    assert not Alert.objects.unclosed().exists()


def test_a_pen_zone_outranks_the_cameras_pen_in_alerts_and_histories(north, south):
    add_animal("00016", north)
    clip = sighting("00016", pen=north, from_camera=True)
    clip.tracks.update(pen=south)
    rollups.follow(clip.pk)
    rules.review(rules.subjects_in(clip))
    assert Alert.objects.get().pen == south
    assert (spent(north), spent(south)) == ({}, {"eating": 6})
    clip.tracks.update(pen=None)
    rollups.follow(clip.pk)
    assert (spent(north), spent(south)) == ({"eating": 6}, {})
