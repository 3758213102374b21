import pytest

from farm.footage.cameras.models import Camera
from tests.farm.footage.building import add_pen
from tests.vision.scripted import use_stand_ins
from workers import tasks


@pytest.fixture
def camera(farm):
    """Nothing listens at its address, and no test here opens it."""
    return Camera.objects.create(name="Barn", url="rtsp://127.0.0.1:9/barn", pen=add_pen("North"))


@pytest.fixture
def stand_ins(monkeypatch):
    tasks._loaded.cache_clear()
    # The heartbeat's thread would wait for the test's transaction.
    monkeypatch.setattr("farm.footage.jobs.HEARTBEAT_SECONDS", 1000)
    yield use_stand_ins(monkeypatch)
    tasks._loaded.cache_clear()
