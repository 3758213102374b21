from datetime import timedelta

import pytest
from django.utils import timezone

from farm.footage.cameras.models import Camera, Retention, Zone
from tests.farm.footage.building import add_animal, add_clip, crowd, span, track
from tests.farm.footage.cameras.filming import add_recording, deliver


def test_the_wall_gives_a_head_count_only_while_it_is_true(camera, reader, client_for):
    now, client = timezone.now(), client_for(reader)
    deliver(add_recording(camera, recorded_at=now - timedelta(seconds=5)), crowd(track(1), track(2), end=5))
    Camera.objects.update(last_packet_at=now)
    wall = client.get("/cameras/").text
    assert "2 in view" in wall and wall.count('class="box"') == 2
    silent = now - timedelta(seconds=31)
    Camera.objects.update(last_packet_at=silent, enabled_at=silent)
    wall = client.get("/cameras/tiles/").text
    assert "Offline" in wall and "in view" not in wall


def test_camera_clips_do_not_bury_uploads(camera, reader, client_for):
    upload, recorded = add_clip(), add_recording(camera)
    for query, shown in (("", upload), (f"?camera={camera.pk}", recorded)):
        assert list(client_for(reader).get(f"/clips/{query}").context["page"]) == [shown]


def test_a_drawn_zone_is_counted_on_the_page_and_in_the_api(camera, manager, client_for, api_for):
    client = client_for(manager)
    client.post(
        f"/cameras/{camera.pk}/zones/add/", {"kind": "water", "name": "Trough", "points": "0,0 50,0 50,99"}
    )
    assert Zone.objects.get().points == [[0, 0], [0.5, 0], [0.5, 0.99]]
    deliver(add_recording(camera), crowd(track(1)))
    assert "<strong>1</strong> visit" in client.get(f"/cameras/{camera.pk}/zones/?day=2025-06-10").text
    assert client.get(f"/cameras/{camera.pk}/heat/?day=2025-06-10").content.startswith(b"\x89PNG")
    counts = api_for(manager).get(f"/api/v1/cameras/{camera.pk}/counts/?since=2025-06-10T00:00Z").json()
    assert (counts["observed"], counts["zones"][0]["seconds"]) == (60, 9.5)
    assert api_for(manager).get(f"/api/v1/zone-visits/?camera={camera.pk}").json()["results"][0]["begins"]


@pytest.mark.parametrize(
    ("kind", "points"),
    [
        ("gate", [[0, 0], [0, 0]]),
        ("feeder", [[0, 0], [0.5, 0.5], [1, 1]]),
        ("water", [[0, 0], [2, 0], [0, 1]]),
    ]
    + [("pen", [[0, 0], [1, 0], [0, 1]]), ("ignore", []), ("ignore", "x"), ("gate", [["nan", 0], [1, 1]])],
)
def test_a_zone_that_makes_no_sense_is_refused(camera, manager, api_for, kind, points):
    given = {"camera": camera.pk, "name": "Zone", "kind": kind, "points": points}
    assert api_for(manager).post("/api/v1/zones/", given, format="json").status_code == 400


def test_retention_is_set_on_its_page_and_in_the_api(manager, client_for, api_for):
    client_for(manager).post("/cameras/storage/", {"days": 7, "evidence_days": 30, "floor_gb": 1})
    api = api_for(manager)
    assert api.patch("/api/v1/storage/retention/", {"days": 60}, format="json").status_code == 400
    assert api.patch("/api/v1/storage/retention/", {"floor_gb": 1e6}, format="json").json()["paused"]
    assert (
        Retention.current().days == 7 and "No video is taken in" in client_for(manager).get("/cameras/").text
    )


def test_removing_a_camera_keeps_what_it_saw(camera, manager, api_for):
    seen, waiting = deliver(add_recording(camera), crowd(track(1))), add_recording(camera, 60)
    assert api_for(manager).delete(f"/api/v1/cameras/{camera.pk}/").status_code == 204
    waiting.refresh_from_db()
    assert camera.pen.head_counts.get().camera_id == camera.pk
    assert (
        seen.tracks.exists() and seen.original.exists() and (waiting.status, waiting.skipped) == ("done", 60)
    )


def test_the_herds_pages_show_a_trail_once_and_count_nobody_while_blind(camera, reader, client_for):
    ewe = add_animal("00016", camera.pen)
    for n in range(3):
        deliver(add_recording(camera, 60 * n), crowd(track(1, "00016", [("lying", 0, 60)], -60 * n), step=2))
    deliver(add_recording(camera, 180), span(blind=[(0, 60, "black")]))
    page = client_for(reader).get(ewe.get_absolute_url()).text
    assert page.count("In North.") == 1 and "Lying 3 min" in page
    page = client_for(reader).get(camera.pen.get_absolute_url()).text
    assert "1 animal in view" in page and "in 3 min of video" in page
