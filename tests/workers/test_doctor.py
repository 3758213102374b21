import shutil

import pytest
from django.core.management import CommandError, call_command

from tests.farm.operations.filling import add_stored_clip
from tests.serving import run
from vision import runtime
from workers import checkup


def test_a_fresh_install_is_healthy_and_names_its_models(tmp_path):
    result = run(tmp_path, "doctor")
    assert result.returncode == 0, result.stdout
    assert result.stdout.count("on CPUExecutionProvider") >= 3


def test_a_damaged_database_is_reported_along_with_the_other_checks(tmp_path):
    (tmp_path / "farm.sqlite3").write_text("not a database" * 100)
    result = run(tmp_path, "doctor", DATABASE_URL="")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "BROKEN  database" in result.stdout
    assert "ok      video" in result.stdout


def test_missing_damaged_and_unknown_files_are_named(db, media_root):
    gone, cut, flipped, _ = (add_stored_clip(f"video {number}".encode()) for number in range(4))
    assert list(checkup.files()) == ["4 clips, of which 4 were read through"]
    gone.original.unlink()
    cut.original.write_text("vid")
    flipped.original.write_text("video x")
    (stray := media_root / "clips" / "ab" / "stray").mkdir(parents=True)
    findings = []
    with pytest.raises(checkup.Broken, match="1 missing, 2 damaged"):
        findings += checkup.files()
    assert findings[1:] == [
        f"unknown: {stray}",
        f"missing: {gone.original}",
        f"damaged: {flipped.original}",
        f"damaged: {cut.original}",
    ]


def test_both_builds_of_onnx_runtime_are_noticed(tmp_path, monkeypatch):
    assert len(list(checkup.onnx_runtime())) == 1
    (second := tmp_path / "onnxruntime_gpu-1.0.dist-info").mkdir()
    (second / "METADATA").write_text("Name: onnxruntime-gpu")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(checkup.Broken, match="overwrite each other"):
        list(checkup.onnx_runtime())


def test_a_damaged_model_is_named(db, tmp_path, monkeypatch, capsys):
    weights = shutil.copytree(runtime.WEIGHTS, tmp_path / "weights")
    (weights / "detector.onnx").write_text("damaged")
    monkeypatch.setattr(runtime, "WEIGHTS", weights)
    with pytest.raises(CommandError, match="model"):
        call_command("doctor")
    assert "detector.onnx is not a usable ONNX model" in capsys.readouterr().out
