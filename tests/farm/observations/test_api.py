from datetime import timedelta

import pytest
from django.core.management import call_command
from PIL import Image

from farm.footage.models import Job
from tests.farm.footage.building import (
    MODELS,
    NOON,
    add_animal,
    add_clip,
    add_pen,
    analyse,
    as_upload,
    crowd,
    sighting,
    tag,
    track,
)

RESULTS = ["tracks", "behaviour-events", "tag-readings", "sightings"]


@pytest.fixture
def scene(farm):
    """Two clips a day apart, each of a different animal in the other's pen."""
    north, south = add_pen("North"), add_pen("South")
    daisy = add_animal("00016", north)
    add_animal("00017", south)
    sighting("00017", pen=north, recorded_at=NOON - timedelta(days=1))
    return {"clip": sighting("00016", pen=south).pk, "animal": daisy.pk, "pen": south.pk}


@pytest.mark.parametrize("name", [*RESULTS, "alerts"])
def test_each_filter_keeps_only_its_own(api_for, reader, scene, name):
    api = api_for(reader)
    assert len(api.get(f"/api/v1/{name}/").data["results"]) == 2
    for key, value in scene.items():
        (found,) = api.get(f"/api/v1/{name}/", {key: value}).data["results"]
        assert {key: found[key] for key in scene} == scene and found["model_versions"] == MODELS
        assert api.get(f"/api/v1/{name}/", {key: 10**30}).data["results"] == []
        assert key in api.get(f"/api/v1/{name}/", {key: "north"}).data


@pytest.mark.parametrize("name", [*RESULTS, "clips"])
def test_time_filters(api_for, reader, scene, name):
    def pens(**period):
        return [found["pen"] for found in api_for(reader).get(f"/api/v1/{name}/", period).data["results"]]

    assert pens(since="2025-06-10T12:00:00Z") == [scene["pen"]]
    assert len(pens(until="2025-06-10T12:00:00Z")) == 1
    assert pens(since="2025-06-10", until="2025-06-10T12:59") == []  # in the farm's time


def test_a_bout_is_found_by_any_moment_in_it(api_for, reader, scene):
    period = {"since": "2025-06-10T12:00:06Z", "until": "2025-06-10T12:00:07Z"}
    (bout,) = api_for(reader).get("/api/v1/behaviour-events/", period).data["results"]
    assert (bout["behaviour"], bout["start"], bout["end"]) == ("eating", 4, 10)


@pytest.mark.parametrize("name", [*RESULTS, "clips", "alerts"])
def test_lists_take_few_queries_and_a_token(api_for, client, reader, scene, name, django_assert_num_queries):
    api = api_for(reader)
    with django_assert_num_queries(3 + (name == "clips")):
        assert api.get(f"/api/v1/{name}/").data["next"] is None
    assert client.get(f"/api/v1/{name}/").status_code == 401


def test_the_schema_is_valid_and_has_no_warnings(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/behaviour-events/" in (tmp_path / "schema.yaml").read_text()


def test_a_doubtful_tag_comes_with_its_picture_and_suggestions(api_for, reader, farm):
    daisy, api = add_animal("00016"), api_for(reader)
    clip = analyse(add_clip(), crowd(track(1, "00019"), end=2, tags={0: [tag(1, "00019")]}))
    (reading,) = api.get("/api/v1/tag-readings/?waiting=true").data["results"]
    assert api.get(f"/api/v1/tag-readings/{reading['id']}/picture/").content == b"jpeg"
    for address in (f"tag-readings/{reading['id']}", f"tracks/{reading['track']}"):
        assert api.get(f"/api/v1/{address}/suggestions/").data[0]["animal"] == daisy.pk
    assert api.get(f"/api/v1/clips/{clip.pk}/boxes/?t=1").json()["frames"]


def test_a_vet_sends_a_photo_of_a_tag_ahead_of_video(api_for, vet, tmp_path):
    Image.new("RGB", (64, 64)).save(photo := tmp_path / "tag.png")
    reply = api_for(vet).post("/api/v1/tag-photos/", {"file": as_upload(photo)}, format="multipart")
    assert Job.objects.get(clip=reply.data["id"]).urgent


def test_a_filter_that_is_neither_true_nor_false_is_refused(api_for, reader):
    assert "waiting" in api_for(reader).get("/api/v1/tag-readings/?waiting=yes").json()
