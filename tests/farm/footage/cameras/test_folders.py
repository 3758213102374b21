import os
from datetime import UTC, datetime, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from farm.footage import probing
from farm.footage.cameras import changes, folders
from farm.footage.cameras.models import Camera, Retention
from farm.footage.models import Clip
from tests.farm.footage.cameras.filming import work
from tests.vision.media import write_video
from tests.vision.scripted import picture


@pytest.fixture
def inbox(tmp_path, manager):
    (tmp_path / "in" / "day").mkdir(parents=True)
    changes.save_camera(manager, Camera(), name="Recorder", folder=str(tmp_path / "in"))
    return tmp_path / "in"


def video(path, first=0):
    images = [picture([(100 + 2 * n, 80)]) for n in range(first, first + 10)]
    return write_video(path, images, "mpegts", rate=5, options={"preset": "ultrafast"})


@pytest.fixture
def quick_probe(monkeypatch):
    """The same facts, without a process for each file."""
    monkeypatch.setattr(probing, "probe", probing._describe)


def scan(folder=None):
    (folder or folders.Folder(0)).scan(Camera.objects.get())
    return list(Clip.objects.order_by("recorded_at"))


def test_files_are_taken_once_left_in_place_and_tracked_across(inbox, stand_ins, quick_probe):
    start = timezone.now().replace(microsecond=0) - timedelta(hours=3)
    for n in (1, 0):
        local = (start + timedelta(seconds=2 * n)).astimezone(folders.Farm.current().zone)
        video(inbox / "day" / f"ch1_{local:%Y%m%d%H%M%S}.ts", 10 * n)
    first, second = scan()
    work()
    assert first.recorded_at == start and first.tracks.get().trail == second.tracks.get().trail
    first.delete()
    assert scan() == [second] and len(list(inbox.rglob("*.ts"))) == 2


def test_a_file_waits_until_it_has_stopped_changing(inbox, monkeypatch, quick_probe):
    whole, now, folder = video(inbox / "a.ts").read_bytes(), [0], folders.Folder(15)
    monkeypatch.setattr(folders.time, "monotonic", lambda: now[0])
    for now[0], size in ((0, 5000), (20, len(whole))):
        (inbox / "a.ts").write_bytes(whole[:size])
        assert scan(folder) == []
    now[0] = 40
    assert [clip.size for clip in scan(folder)] == [len(whole)]


def test_the_rest_of_a_paused_file_replaces_it_but_a_reused_name_does_not(inbox, quick_probe):
    whole = video(inbox / "a.ts").read_bytes()
    (inbox / "a.ts").write_bytes(whole[:-376])
    assert len(scan()) == 1
    (inbox / "a.ts").write_bytes(whole)
    assert [clip.size for clip in scan()] == [len(whole)]
    (inbox / "a.ts").write_bytes(video(inbox / "a.ts", 30).read_bytes() + whole)
    assert len(scan()) == 2


def test_junk_is_named_and_links_and_partial_files_are_left(inbox, manager, client_for):
    (inbox / os.fsdecode(b"junk\xff.mp4")).write_bytes(b"junk")
    (inbox / "link.ts").symlink_to(video(inbox.parent / "outside.ts"))
    video(inbox / "a.ts.part")
    assert scan() == [] and Camera.objects.get().health == "live"
    assert "is not a video" in client_for(manager).get(f"/cameras/{Camera.objects.get().pk}/edit/").text


def test_nothing_is_taken_below_the_floor_and_a_lost_folder_is_reported(inbox):
    video(inbox / "a.ts")
    Retention.objects.create(pk=1, floor_gb=1e6)
    assert scan() == [] and Camera.objects.get().health == "paused"
    inbox.rename(inbox.with_name("gone"))
    assert scan() == [] and "could not be read" in Camera.objects.get().fault


def test_the_data_folder_cannot_be_watched(manager, media_root):
    for folder in (media_root, media_root.parent, "relative"):
        with pytest.raises(ValidationError):
            changes.save_camera(manager, Camera(), name="Loop", folder=str(folder))


@pytest.mark.parametrize("hour", [0, 1])
def test_a_name_in_the_repeated_hour_is_told_by_when_its_file_was_written(farm, hour):
    begun = datetime(2025, 10, 26, hour, 30, tzinfo=UTC)
    assert folders.start_in_name("2025-10-26_01-30-00.mp4", begun + timedelta(minutes=3)) == begun
