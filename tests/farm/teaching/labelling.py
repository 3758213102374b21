"""Frames and models for tests, without a worker."""

from datetime import timedelta

from PIL import Image

from farm.teaching import frames, serving
from farm.teaching.models import Frame, Version
from tests.farm.footage.building import NOON

BOX = [10, 10, 60, 60]


def animal(box=BOX, **fields):
    usual = {"species": "goat", "behaviour": "lying", "keypoints": None, "posed": False, "crowd": False}
    return {"box": box, **usual, **fields}


def marks(*animals, tags=()):
    return {"animals": list(animals), "tags": list(tags)}


def add_frame(scene="a", day=0, **fields):
    usual = {"reason": "random", "status": "checked", "answers": marks(animal()), "t": 0}
    usual |= {"answered_by": serving.signature(), "taken_at": NOON + timedelta(days=day)}
    frame = Frame(scene=scene, **usual | fields)
    if frame.status == "checked":
        frame.labels = frame.labels or marks(animal())
    frames.write_picture(frame, Image.new("RGB", (128, 96)))
    frame.save()
    return frame


def add_version(verdict="better", stage="detector"):
    comparison = {"against": serving.signature(stage), "frames": 9, "split_by": "clip"}
    version = Version.objects.create(stage=stage, origin="A test", verdict=verdict, comparison=comparison)
    version.folder.mkdir(parents=True)
    version.path.touch()
    return version
