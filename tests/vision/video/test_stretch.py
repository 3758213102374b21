import pytest

from tests.vision.media import number_of, write_video
from vision.video import still
from vision.video.stretch import Stretch


@pytest.mark.parametrize("format", ["mp4", "mpegts", "matroska", "avi", "h264"])
def test_stretches_go_on_from_each_other_and_give_each_frame_its_time(tmp_path, format):
    path = write_video(tmp_path / "pen", format=format)
    seen, start, bookmark, finished = [], 0, None, False
    while not finished:
        stretch = Stretch(path, start, start + 0.7, 0.4, bookmark=bookmark)
        seen += [(sample.t, number_of(sample.image)) for sample in stretch]
        start, bookmark, finished = stretch.end, stretch.bookmark, stretch.finished
    assert (seen, start) == ([(n / 25, n) for n in range(0, 100, 10)], 4)


def test_a_substream_keeps_to_the_seconds_and_shape_of_its_clip(tmp_path):
    stretch = Stretch(write_video(tmp_path / "sub"), 0, 60, 0.4, origin=-2, clip_end=1, aspect=2)
    seen = [(sample.t, number_of(sample.image), sample.image.shape[:2]) for sample in stretch]
    assert seen == [(0, 50, (80, 160)), (0.4, 60, (80, 160)), (0.8, 70, (80, 160))]
    assert (stretch.end, stretch.finished) == (1, True)


def test_the_second_frame_is_found_at_its_own_time(tmp_path):
    assert number_of(still(write_video(tmp_path / "pen", 5, rate=1), 1)) == 1
