import av
import pytest

from tests.vision.media import write_video
from workers.bench import footage
from workers.bench.command import main
from workers.bench.rows import Row


@pytest.mark.parametrize(
    ("row", "last_cells"),
    [
        (Row("a", 1, 4, "s", most=0.5), ["0.25", "at most 0.5: met"]),
        (Row("a", 3, 4, "s", most=0.5), ["0.75", "at most 0.5: missed"]),
        (Row("a", 6, 8, "streams", least=1), ["0.75", "at least 1: missed"]),
    ],
)
def test_a_row_says_whether_its_target_is_met(row, last_cells):
    assert row.cells()[-2:] == last_cells


def test_any_clip_becomes_the_size_rate_and_length_that_the_table_names(tmp_path):
    clip = write_video(tmp_path / "clip", 10, rate=10)
    with av.open(footage.encoded(clip, tmp_path, 360, "libx264", 4)) as made:
        frames = list(made.decode(video=0))
    assert (frames[0].width, frames[0].height) == (640, 360)
    assert frames[25].time - frames[0].time == pytest.approx(1)
    assert 100 <= len(frames) < 125


def test_a_missing_peer_is_named_and_a_synthetic_video_is_called_so(capsys, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert main(["--only", "1440p"]) == 0
    output = capsys.readouterr().out
    assert "synthetic" in output and "not measured, since it needs ffmpeg" in output


def test_a_file_that_is_no_video_is_refused(tmp_path, capsys):
    (tmp_path / "notes").write_text("hay")
    with pytest.raises(SystemExit):
        main([str(tmp_path / "notes")])
    assert "notes" in capsys.readouterr().err
