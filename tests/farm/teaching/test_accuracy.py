from datetime import timedelta

import cv2
import numpy as np
import pytest
from django.utils import timezone
from PIL import Image

from farm.footage.cameras.models import Camera
from farm.footage.models import Clip
from farm.teaching import accuracy, serving, versions, watching
from farm.teaching.models import Frame, View
from tests.farm.footage.building import add_clip, analyse, span, track
from tests.farm.teaching.labelling import add_frame, add_version, animal, marks

TWO = marks(animal(), animal([70, 10, 120, 60]))


@pytest.fixture
def camera(farm):
    return Camera.objects.create(name="Shed")


def test_only_random_checked_frames_count_and_few_give_no_figure(camera, api_for, reader):
    def found():
        return api_for(reader).get("/api/v1/accuracy/cameras/").json()["cameras"][0]["found"]

    add_frame(camera=camera, reason="overlap"), add_frame(camera=camera, status="waiting")
    for _ in range(4):
        add_frame(camera=camera, labels=TWO)
    assert (found()["total"], found()["share"]) == (8, None)
    add_frame(camera=camera, labels=TWO)
    assert found()["low"] < found()["share"] == 0.5 < found()["high"]


def test_a_new_model_is_measured_afresh_and_not_on_what_it_learnt_from(camera, manager):
    add_frame(camera=camera, held_out=False), add_frame(camera=camera, held_out=True)
    assert accuracy.standings()[0].frames == 2
    versions.adopt(manager, add_version())
    assert accuracy.standings()[0].frames == 0
    Frame.objects.update(answered_by=serving.signature())
    assert accuracy.standings()[0].frames == 1


def film_a_day(camera, shift=0, light=1.0):
    """The same walls with other animals in each picture."""
    Clip.objects.all().delete()
    walls = np.random.default_rng(0).integers(60, 200, (14, 24), np.uint8)
    walls, random = (
        cv2.resize(walls, (480, 280), interpolation=cv2.INTER_NEAREST),
        np.random.default_rng(shift + 1),
    )
    for hour in range(5):
        image = walls[:270, shift : shift + 440].copy()
        for centre in random.integers(0, [440, 270], (6, 2)).tolist():
            cv2.ellipse(image, centre, (45, 28), 0, 0, 360, 240, -1)
        clip = analyse(add_clip(recorded_at=timezone.now() - timedelta(hours=hour + 0.5)), span(track(1)))
        Clip.objects.filter(pk=clip.pk).update(camera=camera)
        Image.fromarray((image * light).astype(np.uint8)).save(clip.thumbnail)
    watching.check_views()


def test_a_moved_camera_is_noticed_and_a_dark_one_is_not(camera, client_for, staff):
    View.objects.create(camera=camera, since=timezone.now() - timedelta(days=2))
    add_frame(camera=camera)
    film_a_day(camera)
    film_a_day(camera, shift=1, light=0.25)
    assert "has changed" not in client_for(staff).get("/teach/accuracy/").text
    film_a_day(camera, shift=30)
    assert "The view of Shed has changed" in client_for(staff).get("/teach/accuracy/").text
    assert accuracy.standings()[0].frames == 0
