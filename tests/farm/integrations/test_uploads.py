import base64
import hashlib
from datetime import timedelta

import pytest
from django.utils import timezone

from farm.footage import intake
from farm.footage.models import Clip
from farm.integrations import upkeep
from farm.integrations.models import Transfer
from tests.farm.footage.building import add_pen
from tests.farm.test_gate import bearer, scope, talk
from tests.vision.media import write_video

PART_OF_A_FILE = "application/offset+octet-stream"


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("video") / "pen.mp4", 25).read_bytes()


def begin(api, content, **details):
    return api.post("/api/v1/uploads/", {"name": "pen.mp4", "size": len(content), **details})["Location"]


def send(api, address, offset, part):
    return api.patch(address, part, content_type=PART_OF_A_FILE, headers={"Upload-Offset": str(offset)})


def test_a_tus_client_sends_a_clip_in_parts(api, video):
    pen = add_pen("North")
    about = {"filename": "Ovčák.mp4", "pen": str(pen.pk), "sha256": hashlib.sha256(video).hexdigest()}
    metadata = ",".join(f"{key} {base64.b64encode(text.encode()).decode()}" for key, text in about.items())
    made = api.post(
        "/api/v1/uploads/", headers={"Upload-Length": str(len(video)), "Upload-Metadata": metadata}
    )
    assert (made.status_code, made["Tus-Resumable"]) == (201, "1.0.0")
    address = made["Location"]
    assert send(api, address, 0, video[:1000])["Upload-Offset"] == "1000"
    assert send(api, address, 0, video[:1000]).status_code == 409
    assert send(api, address, 1000, video).status_code == 400
    assert api.head(address)["Upload-Offset"] == "1000"
    assert send(api, address, 1000, video[1000:]).status_code == 204
    clip = Clip.objects.get(pk=api.get(address).json()["clip"]["id"])
    assert (clip.original.read_bytes(), clip.name, clip.pen) == (video, "Ovčák.mp4", pen)
    assert not Transfer.objects.get().part.exists()
    assert send(api, address, len(video), b"more").status_code == 400
    assert clip.original.read_bytes() == video


@pytest.mark.django_db(transaction=True)
def test_what_came_before_a_connection_broke_is_kept(api, manager):
    address = begin(api, bytes(500_000))
    headers = {"content-type": PART_OF_A_FILE, "content-length": "500000", "upload-offset": "0"}
    request = scope("http", address.removeprefix("http://testserver"), headers | bearer(manager))
    came = {"type": "http.request", "body": bytes(70_000), "more_body": True}
    talk(request | {"method": "PATCH"}, [came, {"type": "http.disconnect"}])
    assert api.get(address).json()["offset"] == 70_000


def test_a_crash_after_the_last_byte_loses_nothing(api, video, monkeypatch):
    address = begin(api, video)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(intake, "_describe", lambda *_: 1 / 0)
        send(api, address, 0, video)
    assert api.get(address).json()["clip"]["size"] == len(video)


@pytest.mark.parametrize(("details", "field"), [({"sha256": "0" * 64}, "sha256"), ({}, "file")])
def test_a_wrong_file_is_refused_and_dropped(api, details, field):
    address = begin(api, b"no video", **details)
    part = Transfer.objects.get().part
    assert field in send(api, address, 0, b"no video").json()
    assert api.get(address).status_code == 404 and not part.exists()


def test_too_large_a_file_is_refused_before_it_is_sent(api, settings):
    assert "limit" in api.post("/api/v1/uploads/", {"size": settings.MAX_UPLOAD_BYTES + 1}).json()["file"][0]


def test_an_upload_is_its_senders_alone(api, api_for, staff):
    address = begin(api, b"12345")
    assert (
        send(api_for(staff), address, 0, b"1").status_code == api_for(staff).get(address).status_code == 404
    )


def test_an_abandoned_upload_is_dropped_with_its_part(api):
    for _ in range(2):
        send(api, begin(api, b"12345"), 0, b"123")
    old, recent = Transfer.objects.all()
    Transfer.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=8))
    upkeep.drop_expired()
    assert list(Transfer.objects.all()) == [recent] and recent.part.exists() and not old.part.exists()
