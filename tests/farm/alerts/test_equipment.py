from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from farm.alerts import checks, equipment, lifecycle, replay, tuning, watchdog
from farm.alerts.models import Alert, Pulse
from farm.footage import space
from farm.footage.cameras.models import Camera
from farm.footage.models import Span
from tests.farm.footage.building import add_clip, analyse, fail, sighting, span


@pytest.fixture(autouse=True)
def roomy_disk(monkeypatch):
    monkeypatch.setattr(space, "free_bytes", lambda: 100 * space.GB)


def ago(**length):
    return timezone.now() - timedelta(**length)


def checked(**camera):
    if camera:
        Camera.objects.update(**camera)
    for _ in range(2):
        checks.quick()
    return list(Alert.objects.unclosed().values_list("kind", flat=True))


def test_checking_a_healthy_farm_writes_nothing(camera):
    assert checked() == []
    Pulse.objects.update(at=timezone.now())
    with CaptureQueriesContext(connection) as made:
        checks.quick()
    assert all(query["sql"].startswith("SELECT") for query in made)


@pytest.mark.parametrize("remedy", [{"last_packet_at": ago(days=-1)}, {"enabled": False}])
def test_a_silent_camera_is_offline_until_it_sends_or_is_switched_off(camera, remedy):
    last = sighting(None, camera=camera)
    assert checked(last_packet_at=ago(seconds=35), fault="It refused the password.") == ["camera_offline"]
    alert = Alert.objects.get()
    assert (alert.camera, alert.pen, alert.clip) == (camera, camera.pen, last)
    assert alert.message.startswith("Check the camera Trough: no video") and "password" in alert.message
    assert checked(**remedy) == []


def test_cameras_get_time_to_reconnect_after_the_server_was_off(camera):
    checked()
    Pulse.objects.update(at=ago(hours=1))
    assert checked(last_packet_at=ago(hours=1)) == []
    Pulse.objects.update(mark=ago(seconds=30).isoformat())
    assert checked() == ["camera_offline"]


def test_a_closed_alert_comes_back_only_with_a_new_fault_which_has_to_last(camera, staff):
    checked(last_packet_at=ago(minutes=5))
    lifecycle.close(staff, Alert.objects.get())
    assert checked() == checked(last_packet_at=ago(days=-1)) == []
    assert checked(last_packet_at=ago(minutes=1)) == ["camera_offline"]
    assert Alert.objects.unclosed().get().notify_at > timezone.now()


@pytest.mark.parametrize(
    ("why", "minutes", "dark_yesterday", "raised"),
    [
        ("frozen", 6, True, True),
        ("covered", 1, False, False),
        ("black", 6, False, True),
        ("black", 6, True, False),
    ],
)
def test_a_blind_camera_is_reported_but_not_every_night(camera, why, minutes, dark_yesterday, raised):
    sighting(None, camera=camera, recorded_at=ago(days=1))
    Span.objects.update(blind=[[0, 60, "black"]] * dark_yesterday)
    blind = {"blind_since": ago(minutes=minutes), "blindness": why, "last_packet_at": ago(days=-1)}
    assert checked(**blind) == ["camera_blind"] * raised
    assert checked(blind_since=None) == []


def test_camera_rules_replay_on_the_recordings(camera):
    start = ago(hours=2)
    for minute in (0, 1, 4, 5, 30):
        clip = sighting(None, camera=camera, recorded_at=start + timedelta(minutes=minute))
        clip.spans.update(blind=[[0, 60, "frozen"]] * (minute < 2))
    Camera.objects.update(last_packet_at=ago(days=-1))
    assert [len(replay.replay("camera_offline", {"seconds": s})[0]) for s in (30, 300, 3000)] == [2, 1, 0]
    assert [len(replay.replay("camera_blind", {"minutes": m})[0]) for m in (1.5, 3)] == [1, 0]


def test_a_cameras_failing_clips_are_one_alert_until_one_succeeds(camera):
    for _ in range(3):
        fail(add_clip(camera=camera))
    assert checked(last_packet_at=ago(days=-1)) == ["clip_failed"]
    sighting(None, camera=camera, recorded_at=timezone.now())
    assert checked() == []


def test_a_low_disk(farm, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(space, "free_bytes", lambda: space.GB)
        assert checked() == ["disk_low"]
    assert checked() == []


def test_a_failed_backup(farm):
    for _ in range(2):
        equipment.backup_failed("The disk is full.")
    equipment.backup_failed(None)
    assert Alert.objects.get().status == "closed"


def test_video_that_waits_without_progress_is_a_stall_and_slow_progress_is_not(farm):
    def minutes_later():
        Pulse.objects.filter(name="video").update(at=ago(minutes=6))
        return checked()

    clip = add_clip()
    checked()
    analyse(clip, span(last=False))
    assert minutes_later() == []
    assert minutes_later() == ["worker_stalled"]
    analyse(clip, span(start=60, end=120))
    assert checked() == []


def test_a_herd_sweep_that_keeps_failing_is_a_stall(farm):
    Pulse(tuning.HERD_PULSE, ago(hours=4)).save()
    assert checked() == ["worker_stalled"]
    checks.herd()
    assert checked() == []


def test_the_web_process_reports_a_dead_worker_and_sends_its_mail(mailbox):
    checks.quick()
    dog = watchdog.Watchdog()
    for _ in range(300 // watchdog.LOOK_SECONDS):
        dog.look()
    assert not Alert.objects.exists()
    for _ in range(3):
        dog.look()
    assert [message["Subject"] for message in mailbox.messages] == ["Test farm: Worker stalled"]
    assert checked() == []
