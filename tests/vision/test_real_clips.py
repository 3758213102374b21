"""The bundled weights on real footage. The margins are wide, so that retraining does not upset them."""

from collections import Counter
from functools import cache

import numpy as np
import onnxruntime
import pytest

from tests.vision.media import write_video
from vision.detection.boxes import iou
from vision.imaging import resize
from vision.pipeline import Pipeline
from vision.results import head_count
from vision.runtime import Model, halved
from vision.video import still
from vision.video.layout import survey
from vision.video.reader import Reader


@pytest.fixture(scope="module")
def analyze():
    pipeline = Pipeline()

    @cache
    def run(path):
        (span,) = pipeline.analyze(path)
        return span

    return run


@pytest.fixture
def cow(shared_data):
    return shared_data / "clips" / "cow_walking.mp4"


def seconds_by_behaviour(track):
    seconds = Counter()
    for bout in track.bouts:
        seconds[bout.behaviour] += bout.end - bout.start
    return seconds


def test_the_walking_cow_is_one_track_that_fits_her(analyze, cow):
    span = analyze(cow)
    (track,) = span.tracks
    assert (track.species, track.number) == ("cattle", None)
    assert seconds_by_behaviour(track)["walking"] > 3
    truth = np.loadtxt(cow.with_suffix(".gt.txt"), delimiter=",")[[round(f.t * 24) for f in span.frames], 2:6]
    truth[:, 2:] += truth[:, :2]
    assert iou(truth, np.array([frame.animals[0].box for frame in span.frames])).diagonal().mean() > 0.75


@pytest.mark.parametrize(("container", "rate"), [("matroska", 60), ("mpegts", 8)])
def test_another_container_and_frame_rate_tell_the_same_story(analyze, cow, tmp_path, container, rate):
    layout = survey(cow)
    frames = [layout.image(frame) for _, frame in Reader(cow, layout).frames()]
    images = [frames[index * 24 // rate] for index in range(len(frames) * rate // 24)]
    copy = write_video(tmp_path / "cow", images, format=container, rate=rate, options={"preset": "ultrafast"})
    (original,), (track,) = analyze(cow).tracks, analyze(copy).tracks
    assert (track.start, track.end) == pytest.approx((original.start, original.end), abs=0.25)
    assert seconds_by_behaviour(track)["walking"] == pytest.approx(
        seconds_by_behaviour(original)["walking"], abs=0.8
    )


@pytest.mark.parametrize("pan", [0, 6], ids=["fixed", "panning"])
def test_an_animal_that_stays_where_it_is_does_not_walk_whatever_its_pose(analyze, cow, tmp_path, pan):
    picture = still(cow, 1.0)
    images = [picture[:, pan * step : pan * step + 720].copy() for step in range(15)]
    (track,) = analyze(write_video(tmp_path / "cow", images, rate=5)).tracks
    assert [(bout.behaviour, bout.distance) for bout in track.bouts] == [("standing", 0)]


def test_the_sheep_that_grooms_itself_is_standing_and_not_eating(analyze, shared_data):
    frames = analyze(shared_data / "clips" / "sheep_shed.mp4").frames
    middle = np.array([[190, 20, 500, 250]])
    said = Counter(
        animal.behaviour
        for frame in frames
        for animal in frame.animals
        if iou(middle, np.array([animal.box])) > 0.5
    )
    assert said["standing"] > 0.6 * len(frames)
    assert said["eating"] + said["walking"] < 0.15 * len(frames)
    assert 2 <= head_count(len(frame.animals) for frame in frames) <= 6


def test_detecting_in_batches_as_a_gpu_does_gives_the_same_boxes(analyze, cow):
    pipeline = Pipeline()
    pipeline._detector.model.takes_batches = True
    (span,) = pipeline.analyze(cow)
    batched, single = ([frame.animals[0].box for frame in one.frames] for one in (span, analyze(cow)))
    assert np.array(batched) == pytest.approx(np.array(single), abs=0.5)


def test_the_half_precision_graphs_for_a_gpu_give_the_same_answers(cow):
    pytest.importorskip("onnx", reason="the extra `train` is not installed")
    for name, (width, height) in (("detector", (384, 224)), ("classifier", (192, 192))):
        model, pixels = Model(name), resize(still(cow, 1), width, height)[None]
        half = onnxruntime.InferenceSession(halved(model.path)).run(None, {"pixels": pixels})
        assert half[1] == pytest.approx(model.run(pixels)[1], abs=0.02)
