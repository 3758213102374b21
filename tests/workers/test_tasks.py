import numpy as np
import pytest
from PIL import Image

from farm.alerts.models import Alert
from farm.footage import analysis, changes, intake, jobs
from farm.footage.models import Clip, Job
from tests.farm.footage.building import add_clip, as_upload
from tests.serving import wait_for
from tests.vision.media import write_video
from vision.video import probe
from workers import tasks

pytestmark = pytest.mark.django_db(transaction=True)


def work_through_the_queue():
    while job := Job.objects.filter(error="").order_by("pk").first():
        (tasks.analyse_span if job.kind == Job.Kind.SPAN else tasks.make_copy)(job.pk)


def test_a_video_is_analysed_span_by_span_with_models_loaded_once(staff, tmp_path):
    slow = write_video(tmp_path / "pen.mp4", 16, times=[0.2 * n + 59 * (n > 7) for n in range(16)])
    clip, _ = intake.accept(staff, as_upload(slow))
    tasks._loaded.cache_clear()
    work_through_the_queue()
    clip.refresh_from_db()
    assert (clip.status, clip.spans.count(), tasks._loaded.cache_info().misses) == ("done", 2, 1)
    assert clip.duration == pytest.approx(62, abs=0.5) and Image.open(clip.thumbnail).format == "JPEG"
    assert clip.spans.first().model_versions == {
        model.name: model.version for model in tasks.pipeline().models
    }


def test_a_file_that_cannot_be_read_fails_at_once_and_alone(staff, tmp_path):
    Image.fromarray(np.zeros((64, 64, 3), np.uint8)).save(tmp_path / "dark.png")
    bad = add_clip()
    good, _ = intake.accept(staff, as_upload(tmp_path / "dark.png"))
    work_through_the_queue()
    assert dict(Clip.objects.values_list("pk", "status")) == {bad.pk: "failed", good.pk: "done"}
    assert bad.jobs.get().attempts == 1 and "not a video or photo" in Alert.objects.get().message


def test_an_unexpected_error_is_tried_three_times(staff, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(analysis, "record_span", full_disk)
    clip, _ = intake.accept(staff, as_upload(write_video(tmp_path / "pen.mp4", 2)))
    work_through_the_queue()
    assert clip.jobs.get().attempts == 3 and "No space left" in Clip.objects.get().error


def test_what_browsers_cannot_play_gets_an_h264_copy(staff, tmp_path):
    clip, _ = intake.accept(staff, as_upload(write_video(tmp_path / "pen.avi", 25, "avi", "mpeg4")))
    changes.ask_for_copy(clip)
    tasks.make_copy(clip.jobs.get(kind="copy").pk)
    copy = probe(clip.playable)
    assert not clip.browser_playable and (copy.browser_playable, copy.duration) == (True, 1)
    changes.ask_for_copy(clip)
    assert not clip.jobs.filter(kind="copy").exists()


def test_a_failed_copy_does_not_fail_its_clip(farm):
    clip = add_clip(browser_playable=False)
    changes.ask_for_copy(clip)
    tasks.make_copy(clip.jobs.get(kind="copy").pk)
    assert clip.jobs.get(kind="copy").error and Clip.objects.get().status == "queued"


def test_the_heartbeat_passes_progress_on(farm, monkeypatch):
    monkeypatch.setattr(jobs, "HEARTBEAT_SECONDS", 0.01)
    job = jobs.claim(add_clip(duration=120).jobs.get().pk, "run")
    with jobs.heartbeat(job) as progress:
        progress(30)
        wait_for(lambda: Clip.objects.get().progress == 0.25, seconds=20)
    assert Job.objects.get().heartbeat_at > job.heartbeat_at
