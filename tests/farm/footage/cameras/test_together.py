"""Cameras that share batches as on a GPU, with the bundled models on the CPU."""

import pytest

from farm.footage import jobs
from farm.footage.cameras import turns
from farm.footage.cameras.models import Camera
from farm.footage.models import Job
from tests.farm.footage.cameras.filming import add_recording, work
from vision.video import still
from workers import tasks


def add_camera(name, **recording):
    return add_recording(Camera.objects.create(name=name, url="rtsp://127.0.0.1:9/"), **recording)


def seen(clip):
    return [(track.species, track.start, track.end) for track in clip.tracks.order_by("index")]


@pytest.mark.django_db(transaction=True)
def test_one_task_takes_every_waiting_camera_and_each_sees_what_it_would_alone(
    farm, shared_data, monkeypatch
):
    monkeypatch.setattr(jobs, "nudge", lambda name, job_id: None)
    films = {
        name: [still(shared_data / f"clips/{name}.mp4", n / 5) for n in range(10)]
        for name in ("bull_yard", "sheep_shed")
    }
    alone = [add_camera(f"{name} alone", images=images) for name, images in films.items()]
    work()

    for model in tasks.pipeline().models:
        monkeypatch.setattr(model, "takes_batches", "half_precision" in model.card)
    together = [add_camera(name, images=images) for name, images in films.items()]
    unreadable = add_camera("Unreadable")
    turns.offer_all()
    tasks.analyse_live(together[0].jobs.get().pk)
    assert all(map(seen, alone)) and list(map(seen, together)) == list(map(seen, alone))
    assert list(Job.objects.values_list("clip", "crashes")) == [(unreadable.pk, 1)]


def test_a_turn_that_has_crashed_goes_alone(farm):
    first, crashed, third = (add_camera(name) for name in "ABC")
    turns.offer_all()
    crashed.jobs.update(crashes=1)
    assert jobs.claim_company(jobs.claim(crashed.jobs.get().pk, "run"), 7) == []
    jobs.release(crashed.jobs.get(), None)
    assert [job.clip for job in jobs.claim_company(jobs.claim(first.jobs.get().pk, "run"), 7)] == [third]
