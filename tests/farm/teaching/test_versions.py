import json
import pickle
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile

from farm.footage.cameras.models import Camera
from farm.footage.models import Clip, Job
from farm.teaching import reanalysis, runs, serving, versions
from farm.teaching.models import Run, Version
from tests.farm.footage.building import add_animal, add_clip, analyse, crowd, span, track
from tests.farm.footage.cameras.test_trails import minute
from tests.farm.teaching.labelling import add_frame, add_version

CARD = json.dumps({"name": "detector", "input": {"long_side": 384}}).encode()


@pytest.mark.parametrize("verdict", ["same", "worse", "mixed", "too_few", None])
def test_only_a_better_model_is_offered(api_for, client_for, manager, verdict):
    version = add_version(verdict)
    assert api_for(manager).post(f"/api/v1/models/{version.pk}/adopt/").status_code == 400
    assert "/adopt/" not in client_for(manager).get(version.get_absolute_url()).text
    assert serving.model_files() == {}


def test_a_behaviour_that_the_comparison_could_not_see_is_named(client_for, manager):
    version = add_version(stage="classifier")
    version.comparison["old"] = {"standing": 30, "eating": 9, "walking": 5, "lying": 1}
    version.save()
    assert "too little lying to judge" in client_for(manager).get(version.get_absolute_url()).text


def test_rolling_back_goes_one_model_at_a_time_to_what_the_settings_name(manager, settings):
    settings.MODEL_FILES = {"detector": Path("fusion"), "depth": Path("depth.onnx")}
    first, rival = add_version(), add_version()
    versions.adopt(manager, first)
    with pytest.raises(ValidationError):  # it beat a model that is no longer in use
        versions.adopt(manager, rival)
    versions.adopt(manager, second := add_version())
    assert serving.model_files() == {"detector": second.path}
    for change in (versions.roll_back, versions.delete):
        with pytest.raises(ValidationError):
            change(manager, first)
    versions.roll_back(manager, second)
    assert serving.model_files() == {"detector": first.path}
    versions.roll_back(manager, first)
    assert serving.model_files() == settings.MODEL_FILES


@pytest.mark.parametrize(
    ("model", "card", "field"),
    [
        (pickle.dumps({}), CARD, "model"),
        (b"PK\x03\x04", CARD, "model"),
        (b"\x08\x08", b"[1]", "card"),
        (b"\x08\x08", CARD.replace(b"detector", b"../x"), "card"),
        (b"\x08\x08", CARD.replace(b"384", b"99999"), "card"),
    ],
)
def test_only_onnx_with_a_card_is_taken_in(api_for, manager, media_root, model, card, field):
    files = {"model": SimpleUploadedFile("best.onnx", model), "card": SimpleUploadedFile("best.json", card)}
    assert api_for(manager).post("/api/v1/models/upload/", files, format="multipart").json()[field]
    assert not Version.objects.exists() and not list(media_root.iterdir())


def test_without_the_train_extra_the_page_gives_the_command(client_for, manager, monkeypatch):
    monkeypatch.setattr(runs, "find_spec", lambda name: None)
    add_frame()
    page = client_for(manager).post("/teach/improve/", {"stage": "detector", "minutes": 1}, follow=True)
    assert "pip install &quot;.[train]&quot;" in page.text
    assert not Run.objects.exists()


def test_past_clips_are_queued_a_few_at_a_time(manager):
    clips = [analyse(add_clip(size=1), span(track(1))) for _ in range(reanalysis.AT_ONCE + 1)]
    run = reanalysis.start(manager, reanalysis.MOST_DAYS)
    reanalysis.feed(), reanalysis.feed()
    assert list(Clip.objects.filter(status="done")) == clips[:1]
    analyse(clips[-1], span(track(1)))
    reanalysis.feed()
    run.refresh_from_db()
    assert run.status == "done" and Job.objects.filter(clip=clips[0]).exists()


def test_an_animal_followed_through_many_clips_keeps_its_name(manager):
    camera, ewe = Camera.objects.create(name="Shed"), add_animal("00016")
    clips = [minute(camera, number, (1, "00016", 0)) for number in range(2 * reanalysis.AT_ONCE)]
    Clip.objects.update(size=1)
    reanalysis.start(manager, reanalysis.MOST_DAYS)
    for _ in range(2):
        reanalysis.feed()
        for job in Job.objects.filter(kind=Job.Kind.SPAN).order_by("pk"):
            number = "00016" if job.clip == clips[0] else None
            analyse(job.clip, crowd(track(1, number, [("lying", 0, 60)]), step=20))
    assert Run.objects.get().status == "done"
    assert ewe.tracks.count() == len(clips)


def test_a_run_that_keeps_dying_at_one_point_is_given_up(manager):
    run = runs.ask(manager, Run.Kind.IMPROVE, "detector", minutes=1)
    for progress in range(1, 10):
        runs.Reporter(runs.take("models"))(progress / 10, "Learning")
    while stuck := runs.take("models"):
        runs.Reporter(stuck)(0.5, "Learning")
    run.refresh_from_db()
    assert (run.status, run.progress) == ("failed", 0.9)
