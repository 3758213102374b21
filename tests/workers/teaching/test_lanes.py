import io
import itertools
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from farm.footage import changes
from farm.observations.history import corrections
from farm.observations.identity import decisions
from farm.observations.models import Bout, TagReading
from farm.teaching import chores, runs, versions
from farm.teaching.models import Frame, Run, Version
from tests.farm.footage.building import add_animal, add_clip, analyse, crowd, tag, track
from tests.farm.teaching.labelling import add_frame
from tests.vision.media import write_video
from vision.runtime import bundled, read_card
from workers.teaching.lanes import work_through


def tend():
    chores.tend()
    work_through("frames")


@pytest.fixture
def clip(farm):
    jpeg = io.BytesIO()
    Image.new("RGB", (90, 60)).save(jpeg, "JPEG")
    seen = crowd(track(1), end=10, tags={1: [tag(1, picture=jpeg.getvalue(), size=60)]})
    clip = analyse(add_clip(size=1), seen)
    write_video(clip.original, 10, rate=1)
    return clip


def test_a_correction_outlives_its_clip_but_not_its_withdrawal(clip, manager):
    kept, withdrawn = (corrections.correct(manager, Bout.objects.first(), "lying", t, t + 4) for t in (0, 5))
    tend()
    corrections.withdraw(manager, withdrawn)
    tend()
    changes.delete(manager, clip)
    tend()
    frame = Frame.objects.get()
    assert (frame.t, frame.whole, frame.labels["animals"][0]["behaviour"]) == (2, False, "lying")
    assert frame.picture.exists()


def test_a_reviewed_tag_counts_until_it_is_undone(clip, manager):
    add_animal("0016")
    decision = decisions.name_by_text(
        manager, decisions.Question.of_reading(TagReading.objects.get()), "0016"
    )
    tend()
    assert Frame.objects.get().labels["tags"] == [{"box": [15, 10, 75, 50], "number": "0016"}]
    decisions.undo(manager, decision)
    tend()
    assert not Frame.objects.exists()


def test_a_correction_with_no_video_is_tried_once(clip, manager):
    corrections.correct(manager, Bout.objects.get(), "lying")
    clip.original.unlink()
    tend(), chores.tend()
    assert Frame.objects.get().status == "skipped" and not runs.unfinished().exists()


@pytest.mark.parametrize(("name", "complaint"), [("detector", None), ("classifier", "what its card says")])
def test_an_upload_is_compared_or_its_fault_is_named(manager, name, complaint):
    add_frame("a"), add_frame("b")
    card = SimpleUploadedFile("ours.json", json.dumps(read_card(bundled("detector"))).encode())
    versions.take_in(manager, SimpleUploadedFile("ours.onnx", bundled(name).read_bytes()), card)
    work_through("models")
    assert (complaint or "Too few frames") in Run.objects.get().note
    assert not versions.is_offered(Version.objects.get())


@pytest.fixture
def steps(monkeypatch):
    """Each step of training takes 40 s by the loop's clock. Lets a test make something happen midway."""
    loop = pytest.importorskip("vision.training.loop")
    monkeypatch.setattr(loop, "clock", itertools.count(step=40).__next__)
    monkeypatch.setattr(runs, "time", type("Clock", (), {"monotonic": itertools.count().__next__}))
    monkeypatch.setattr("vision.training.tuning.detector.SCENE_SIZE", 64)
    report = runs.Reporter.__call__

    def at(progress, happen):
        def reported(self, reached, note):
            if progress <= reached and not happened:
                happened.append(True)
                happen()
            heard.append(reached)
            report(self, reached, note)

        happened, heard = [], []
        monkeypatch.setattr(runs.Reporter, "__call__", reported)
        return heard

    return at


def test_training_goes_on_from_its_checkpoint_after_a_restart(manager, steps):
    def power_cut():
        raise SystemExit

    add_frame()
    run, heard = runs.improve(manager, "detector", 3), steps(0.6, power_cut)
    with pytest.raises(SystemExit):
        work_through("models")
    heard.clear()
    work_through("models")
    run.refresh_from_db()
    assert (run.status, run.version.verdict) == ("done", "too_few")
    assert "in 4 steps" in run.version.origin and len(heard) == 3  # getting ready, and the last two steps


def test_cancelling_stops_the_training_and_leaves_nothing(manager, steps):
    add_frame()
    run = runs.improve(manager, "detector", 600)
    steps(0.002, lambda: runs.cancel(manager, run))
    work_through("models")
    assert Run.objects.get().status == "cancelled"
    assert not Version.objects.exists() and not run.workshop.exists()
