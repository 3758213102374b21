import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from farm.footage.models import Job
from tests.farm.footage.building import add_animal, add_clip, add_pen, analyse, sighting, span, track


@pytest.fixture
def client(client_for, manager):
    return client_for(manager)


def test_estimated_times_and_a_cut_off_file_say_so(client):
    clip = analyse(add_clip(), span(end=42.5, cut_off=True, times_estimated=True))
    page = client.get(clip.get_absolute_url()).text
    assert "It could be read up to 0:42" in page and "Times in this clip are estimated" in page
    assert "Cut off at 0:42" in client.get("/clips/").text


def test_an_unknown_recording_time_is_not_passed_off_as_known(client):
    clip = add_clip(recorded_at_source="upload")
    page = client.get(clip.get_absolute_url()).text
    assert "Recording time unknown" in page and "10 Jun 2025" not in page


@pytest.mark.parametrize("t", ["nan", "-3", "1e400", "soon", "99999"])
def test_a_nonsense_moment_still_opens_the_clip(client, t):
    clip = sighting("00016")
    for part in ("", "boxes/", "timeline/"):
        assert client.get(f"/clips/{clip.pk}/{part}?t={t}").status_code == 200


def test_boxes_come_a_span_at_a_time_with_current_labels(client):
    add_animal("00016", name="Daisy")
    second = span(track(2, "00016", [("lying", 61, 70)]), start=60, end=70)
    clip = analyse(add_clip(), span(track(1), last=False), second)
    early, late = (client.get(f"/clips/{clip.pk}/boxes/?t={t}").json() for t in (59.9, 60))
    assert (early["end"], early["tracks"]["1"]["label"]) == (60, "Sheep #1")
    assert late["tracks"] == {"2": {"label": "00016 Daisy", "bouts": [[61, 70, "lying"]]}}
    assert late["frames"][1] == [61, [[2, 100, 80, 300, 250, 0.9]], [[2, 110, 90, 130, 115, 0.8, "00016"]]]


def test_a_copy_is_asked_for_once_when_first_watched(client):
    playable, short = add_clip(), add_clip(browser_playable=False)
    for clip in (playable, short, short):
        page = client.get(clip.get_absolute_url())
    assert Job.objects.get(kind="copy").clip == short and "copy for browsers" in page.text


def test_a_long_video_is_copied_only_on_request(client):
    clip = add_clip(browser_playable=False, duration=36_000)
    assert "Make a copy" in client.get(clip.get_absolute_url()).text
    assert not clip.jobs.filter(kind="copy").exists()
    client.post(f"/clips/{clip.pk}/player/")
    assert clip.jobs.filter(kind="copy").exists()


def test_a_clip_whose_file_is_gone_keeps_its_results(client):
    clip = sighting("00016")
    clip.original.unlink()
    page = client.get(clip.get_absolute_url()).text
    assert "not in the data folder" in page and "Eating 6 s" in page
    assert client.get(f"/clips/{clip.pk}/media/").status_code == 404


def test_the_list_narrows_to_an_animal_or_a_pen(client):
    daisy, pen = add_animal("00016"), add_pen("North")
    hers, penned = sighting("00016"), sighting(None, pen=pen)
    assert list(client.get(f"/clips/?animal={daisy.pk}").context["page"]) == [hers]
    assert list(client.get(f"/clips/?pen={pen.pk}&status=").context["page"]) == [penned]


@pytest.mark.parametrize(("url", "queries"), [("/clips/", 8), ("/clips/{}/", 14)])
def test_query_counts_do_not_grow_with_the_results(client, url, queries):
    north, south = add_pen("North"), add_pen("South")
    for number in range(6):
        add_animal(f"{number}0", north)
        clip = analyse(add_clip(pen=south), span(*(track(n, f"{n}0") for n in range(number + 2))))
    with CaptureQueriesContext(connection) as made:
        assert client.get(url.format(clip.pk)).status_code == 200
    assert len(made) == queries
