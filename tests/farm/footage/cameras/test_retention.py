from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from farm.alerts.models import Alert
from farm.footage import space
from farm.footage.cameras import retention
from farm.footage.cameras.models import Retention
from farm.footage.models import Clip
from tests.farm.footage.building import add_clip, analyse, crowd, span, track
from tests.farm.footage.cameras.filming import add_recording, deliver


def aged(camera, days, alert=None, size=space.GB):
    then = timezone.now() - timedelta(days=days)
    clip = deliver(
        add_recording(camera, recorded_at=then, uploaded_at=then, size=size), crowd(track(1), step=20)
    )
    if alert:
        closed_at = then if alert == "closed" else None
        Alert.objects.create(kind="wrong_pen", cause=f"test {clip.pk}", clip=clip, closed_at=closed_at)
    return clip


def kept(*clips):
    retention.enforce()
    stored = [clip.original.exists() for clip in clips]
    assert stored == [Clip.objects.get(pk=clip.pk).expired_at is None for clip in clips]
    return stored


@pytest.fixture(autouse=True)
def roomy_disk(monkeypatch):
    monkeypatch.setattr(space, "free_bytes", lambda: 1000 * space.GB)
    monkeypatch.setattr(space, "total_bytes", lambda: 2000 * space.GB)


def test_evidence_is_kept_longest_and_uploads_and_observations_for_good(camera, reader, client_for):
    long_ago = timezone.now() - timedelta(days=999)
    upload = analyse(add_clip(size=11, uploaded_at=long_ago, recorded_at=long_ago), span())
    new, old = aged(camera, 13), aged(camera, 15)
    evidence = (
        aged(camera, 80, "closed"),
        aged(camera, 80.001),
        aged(camera, 99, "closed"),
        aged(camera, 200, "open"),
    )
    assert kept(upload, new, old, *evidence) == [True, True, False, True, True, False, True]
    client = client_for(reader)
    assert old.tracks.get().bouts.exists() and "has expired" in client.get(old.get_absolute_url()).text
    assert client.get(f"{old.get_absolute_url()}media/").status_code == 410
    Retention.objects.create(pk=1, upload_days=365)
    assert kept(upload) == [False]


def test_a_size_takes_the_oldest_first_and_evidence_last(camera):
    clips = aged(camera, 5, "open"), aged(camera, 4, "closed"), aged(camera, 3), aged(camera, 2)
    for most_gb, left in ((3, [1, 1, 0, 1]), (2, [1, 1, 0, 0]), (1, [1, 0, 0, 0])):
        Retention(pk=1, most_gb=most_gb).save()
        assert kept(*clips) == left


def test_a_disk_filled_by_something_else_spares_evidence_and_the_last_hours(camera, monkeypatch):
    clips = aged(camera, 5, "closed"), aged(camera, 3), aged(camera, 0.1)
    monkeypatch.setattr(space, "free_bytes", lambda: 0)
    assert kept(*clips) == [True, False, True]


def test_closed_alerts_video_never_stops_the_recording(camera, monkeypatch):
    clips = aged(camera, 60, "open"), aged(camera, 50, "closed"), aged(camera, 20, "open")
    Alert.objects.filter(clip=clips[2]).update(kind=Alert.Kind.CAMERA_OFFLINE)
    assert kept(*clips) == [True, True, False]
    monkeypatch.setattr(space, "free_bytes", lambda: 0)
    monkeypatch.setattr(space, "total_bytes", lambda: 4 * space.GB)
    assert kept(*clips) == [True, False, False]


def test_a_recorders_old_files_go_before_newer_video_however_lately_they_came(camera, monkeypatch):
    copied, streamed = aged(camera, 10), aged(camera, 1)
    Clip.objects.filter(pk=copied.pk).update(uploaded_at=timezone.now())
    monkeypatch.setattr(space, "free_bytes", lambda: 2 * space.GB)
    assert kept(copied, streamed) == [False, True]


def test_files_that_the_database_does_not_know_are_never_removed(camera):
    forgotten = aged(camera, 500)
    Clip.objects.all().delete()
    Retention.objects.create(pk=1, most_gb=0.001)
    retention.enforce()
    assert forgotten.original.exists()


def test_both_passes_of_the_repeated_hour_are_kept_apart(camera, reader, client_for):
    passes = [
        add_recording(camera, recorded_at=datetime(2025, 10, 26, hour, 30, tzinfo=UTC)) for hour in (0, 1)
    ]
    assert [clip.name[-16:] for clip in passes] == ["01.30.00 BST.mp4", "01.30.00 GMT.mp4"]
    page = client_for(reader).get(f"{camera.get_absolute_url()}?day=2025-10-26").context
    assert page["length"] == 25 * 3600 and [clip[1] for clip in page["playlist"]["clips"]] == [5400, 9000]
