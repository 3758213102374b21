import io
import json
from dataclasses import replace
from fractions import Fraction
from itertools import chain, cycle, repeat

import numpy as np
import pytest
from PIL import Image

from tests.vision.media import write_video
from tests.vision.scripted import picture, use_stand_ins
from vision.detection.boxes import Detections
from vision.pipeline import Pipeline
from vision.results import Bout
from vision.video import sampling


@pytest.fixture(autouse=True)
def models(monkeypatch):
    return use_stand_ins(monkeypatch)


@pytest.fixture
def film(tmp_path):
    def write(scene, seconds, rate=5):
        images = [scene(index / rate) for index in range(round(seconds * rate))]
        return write_video(tmp_path / "clip", images, rate=rate, options={"preset": "ultrafast", "g": "7"})

    return write


def bout(behaviour, start, end, speed=0):
    """`speed` is in body lengths a second."""
    return Bout(behaviour, start, end, pytest.approx(speed * (end - start), rel=0.1))


def analyze(path, **options):
    (span,) = Pipeline(**options).analyze(path)
    return span


def in_spans(path):
    """As workers do it: a new pipeline each time, and the state through JSON."""
    spans = [Pipeline().analyze_span(path, None)]
    while spans[-1].state:
        spans.append(Pipeline().analyze_span(path, json.loads(json.dumps(spans[-1].state))))
    return spans


def test_camera_motion_is_not_walking(film):
    (track,) = analyze(film(lambda t: picture([(350, 100)], pan=60 * t), 5)).tracks
    assert (track.id, track.species, track.bouts) == (1, "sheep", [bout("standing", 0, 5)])


def test_an_animal_that_the_camera_follows_is_walking(film):
    (track,) = analyze(film(lambda t: picture([(200 + 60 * t, 100)], pan=60 * t), 5)).tracks
    assert track.bouts == [bout("walking", 0, 5, 0.6)]


@pytest.mark.parametrize("rate", [2, 5, 10])
def test_bouts_follow_the_animal_at_any_rate_and_frames_agree(film, rate):
    span = analyze(film(lambda t: picture([(50 + 50 * max(0, t - 4), 100)]), 8, rate))
    standing, walking = span.tracks[0].bouts
    assert (standing.behaviour, standing.start, walking.behaviour, walking.end) == (
        "standing",
        0,
        "walking",
        8,
    )
    assert standing.end == walking.start == pytest.approx(4, abs=0.5)
    for frame in span.frames:
        (animal,) = frame.animals
        assert animal.behaviour == ("standing" if frame.t < standing.end else "walking")
        assert animal.keypoints[0] == pytest.approx((animal.box[0] + 10, animal.box[1] + 10, 0.9), abs=1)


def test_a_hidden_animal_keeps_its_track_through_a_pan_but_the_time_is_in_no_bout(film):
    span = analyze(film(lambda t: picture([] if 1 <= t < 3.4 else [(370, 100)], pan=70 * t), 5))
    (track,) = span.tracks
    assert track.bouts == [bout("standing", 0, 1), bout("standing", 3.4, 5)]


def test_a_flicker_is_no_track(film):
    span = analyze(film(lambda t: picture([(300, 100)] * (t == 0) + [(50, 100)] * (t >= 1)), 3))
    assert [(track.id, track.start) for track in span.tracks] == [(1, 1)]
    assert [len(frame.animals) for frame in span.frames] == [0] * 5 + [1] * 10


def test_min_score_reports_every_detection_above_it_and_none_below(film):
    clip = film(lambda t: picture([(300, 100), (300, 200)] * (t == 1)), 2)

    def scores(least):
        return [animal.score for frame in analyze(clip, min_score=least).frames for animal in frame.animals]

    assert (scores(0.05), scores(0.5), scores(0.95)) == ([0.9, 0.1], [0.9], [])


def test_spans_give_what_one_pass_gives(film, monkeypatch):
    clip = film(lambda t: picture([(100 + 70 * t, 30), (330, 120)], 30 * t, [(335, 125)]), 6)
    whole = analyze(clip)
    monkeypatch.setattr(sampling, "SPAN_MS", 2000)
    spans = in_spans(clip)
    assert [(span.start, span.end) for span in spans] == [(0, 2), (2, 4), (4, 6)]
    assert [frame for span in spans for frame in span.frames] == whole.frames
    for span in spans:
        assert [(track.start, track.number, track.bouts) for track in span.tracks] == [
            (0, None, [bout("walking", span.start, span.end, 0.7)]),
            (0, "00016", [bout("standing", span.start, span.end)]),
        ]


def test_ended_tracks_leave_the_state(film, monkeypatch):
    monkeypatch.setattr(sampling, "SPAN_MS", 6000)
    spans = in_spans(film(lambda t: picture([(50, 100)] * (t % 6 < 1)), 19))
    assert [[track.id for track in span.tracks] for span in spans] == [[1], [2], [3], [4]]
    assert spans[2].state["scene"]["subjects"] == []


def test_little_is_spent_on_a_settled_animal(film, models):
    (track,) = analyze(film(lambda t: picture([(50, 100)], tags=[(55, 105)]), 20)).tracks
    assert track.number == "00016"
    assert 12 <= models.classifier.crops <= 16
    assert models.tags.looks <= 16


@pytest.mark.parametrize("numbers", [["00016"], cycle(["00016", "00017"])], ids=["once", "conflicting"])
def test_doubtful_readings_give_no_number_anywhere(film, models, numbers):
    models.tags.numbers = iter(numbers)
    span = analyze(film(lambda t: picture([(50, 100)], tags=[(55, 105)]), 4))
    assert span.tracks[0].number is None
    assert {(tag.track, tag.number) for frame in span.frames for tag in frame.tags} == {(1, None)}


def test_a_tag_on_no_animal_is_read_in_video(film):
    span = analyze(film(lambda t: picture(tags=[(200, 100)]), 1))
    assert {(tag.track, tag.number) for frame in span.frames for tag in frame.tags} == {(None, "00016")}


def test_a_photo_gives_a_track_an_animal_and_reads_each_tag_once(tmp_path):
    Image.fromarray(picture([(20, 20), (200, 20)], tags=[(205, 25), (400, 200)])).save(tmp_path / "a", "PNG")
    span = analyze(tmp_path / "a")
    (frame,) = span.frames
    assert [(track.id, track.number) for track in span.tracks] == [(1, None), (2, "00016")]
    assert [animal.behaviour for animal in frame.animals] == ["standing"] * 2
    assert {tag.track for tag in frame.tags} == {2, None}
    assert (frame.t, len(frame.tags), span.state) == (0, 2, None)


@pytest.mark.parametrize(
    ("seconds", "rate"), [(0.2, 5), (30, Fraction(1, 10))], ids=["one frame", "time-lapse"]
)
def test_frames_without_neighbours_still_show_their_animals(film, seconds, rate):
    span = analyze(film(lambda t: picture([(50, 100)]), seconds, rate))
    assert {len(frame.animals) for frame in span.frames} == {1}


def test_a_track_whose_tag_changes_is_split_and_the_time_between_is_nobodys(film, models, monkeypatch):
    monkeypatch.setattr(sampling, "SPAN_MS", 3000)
    models.tags.numbers = chain(["00016"] * 4, repeat("00017"))
    spans = in_spans(film(lambda t: picture([(50, 100)], tags=[(55, 105)]), 8))
    old, nobody, new = {track.id: track for span in spans for track in span.tracks}.values()
    assert (old.number, nobody.number, new.number) == ("00016", None, "00017")
    assert (old.start, old.end, nobody.end, new.end) == (0, nobody.start, new.start, 8)
    frames = [frame for span in spans for frame in span.frames]
    assert {len(frame.animals) for frame in frames} == {1}
    numbered = {(tag.track, tag.number) for frame in frames for tag in frame.tags if tag.number}
    assert numbered == {(old.id, "00016"), (new.id, "00017")}


def test_one_misreading_splits_nothing(film, models):
    models.tags.numbers = chain(["00016"] * 4, ["00017"], repeat("00016"))
    (track,) = analyze(film(lambda t: picture([(50, 100)], tags=[(55, 105)]), 8)).tracks
    assert track.number == "00016"


def test_no_number_is_carried_out_of_a_meeting_in_which_two_animals_could_have_swapped(film):
    def scene(t):
        gap = 60 * max(0, abs(t - 4) - 1)
        return picture([(190 - gap, 100), (190 + gap, 100)], tags=[(195 - gap, 105)] * (t < 1))

    span = analyze(film(scene, 8))
    (tagged,) = [track for track in span.tracks if track.number]
    before, after = ({animal.track for animal in span.frames[at].animals} for at in (0, -1))
    assert tagged.id in before
    assert len(after) == 2
    assert not before & after


def test_a_tag_comes_with_its_picture_for_review(film):
    (tag,) = analyze(film(lambda t: picture([(50, 100)], tags=[(55, 105)]), 1)).frames[0].tags
    shown = Image.open(io.BytesIO(tag.picture))
    assert shown.size == pytest.approx((26, 26), abs=3)
    assert shown.getpixel((12, 12)) == pytest.approx((0, 0, 255), abs=30)


def test_a_still_empty_pen_costs_little_and_a_newcomer_is_seen_at_once(film, models):
    (track,) = analyze(film(lambda t: picture([(50, 100)] * (t > 11.3)), 12)).tracks
    assert track.start == 11.4
    assert models.detector.runs <= 25
    assert models.tags.looks <= 7


def test_boxes_follow_a_walker_between_detections(film, models):
    span = analyze(film(lambda t: picture([(50 + 60 * t, 100)]), 4))
    assert models.detector.runs == 10
    lefts = [frame.animals[0].box[0] for frame in span.frames]
    assert lefts == pytest.approx([50 + 60 * frame.t for frame in span.frames], abs=2)


def test_with_min_score_every_picture_is_searched(film, models):
    analyze(film(lambda t: picture([(50 + 60 * t, 100)]), 4), min_score=0.3)
    assert models.detector.runs == 20


def test_an_animal_that_has_not_moved_stays_counted_with_few_detections(film, models):
    span = analyze(film(lambda t: picture([(50, 100)]), 30))
    assert {len(frame.animals) for frame in span.frames} == {1}
    assert models.detector.runs <= 30


def test_a_part_of_a_tag_that_one_search_finds_is_not_a_second_tag(tmp_path, models, monkeypatch):
    whole = models.tags.find

    def cut_off_by_the_animals_box(image, region, thorough):
        found = whole(image, None, thorough)
        return Detections(found.boxes - [0, 0, 12, 0], found.scores) if region else found

    monkeypatch.setattr(models.tags, "find", cut_off_by_the_animals_box)
    Image.fromarray(picture([(20, 20)], tags=[(116, 25)])).save(tmp_path / "a", "PNG")
    (frame,) = analyze(tmp_path / "a").frames
    assert [tag.box for tag in frame.tags] == [(116, 25, 132, 41)]


@pytest.mark.parametrize(("looks", "species"), [("GSSSSS", "sheep"), ("SGGGGG", "goat"), ("GSC", None)])
def test_species_is_voted_along_the_track(film, models, monkeypatch, looks, species):
    describe, answers = models.classifier.describe, cycle(np.eye(3)[["GSC".index(look) for look in looks]])
    monkeypatch.setattr(
        models.classifier, "describe", lambda *seen: replace(describe(*seen), species=next(answers)[None])
    )
    span = analyze(film(lambda t: picture([(20 + 10 * t, 80)]), 8))
    assert {animal.species for frame in span.frames for animal in frame.animals} == {species}
