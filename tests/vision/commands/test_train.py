import json
import shutil

import pytest

from vision.commands import evaluate, train
from vision.runtime import Model, bundled, read_card
from vision.tags.reader import TagReader
from vision.training.coco import Picture, Tag
from vision.training.datasets import converting
from vision.training.tags.real import read_scenes


@pytest.fixture
def goats(shared_data, tmp_path):
    """A few pictures of each split of the goat photographs."""
    folder = tmp_path / "goats"
    for split in ("train", "val"):
        coco = json.loads((shared_data / f"goats/{split}.json").read_bytes())
        labelled = {note["image_id"] for note in coco["annotations"] if note.get("behaviour")}
        coco["images"] = [image for image in coco["images"] if image["id"] in labelled][::4][:6]
        for image in coco["images"]:
            (folder / image["file_name"]).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(shared_data / "goats" / image["file_name"], folder / image["file_name"])
        (folder / f"{split}.json").write_text(json.dumps(coco))
    return folder


@pytest.mark.parametrize("stage", ["detector", "classifier"])
def test_fine_tuning_writes_a_new_model_that_still_works(stage, goats, tmp_path, capsys):
    pytest.importorskip("torch")
    out = tmp_path / "models/barn.onnx"
    data = [stage, "--data", str(goats), "--plots", str(plots := tmp_path / "plots")]
    assert train.main([*data, "--minutes", "0.01", "--out", str(out)]) == 0
    assert "the bundled model has" in capsys.readouterr().out
    assert Model(stage, out).version != Model(stage).version
    assert sorted(path.name for path in out.parent.iterdir()) == ["barn.json", "barn.onnx"]
    card = read_card(out)
    assert card["training_data"][:-1] == read_card(bundled(stage))["training_data"]
    assert (card["val"]["ap50"] if stage == "detector" else card["val"]["species"]["accuracy"]) > 0.6
    assert evaluate.main([*data, f"--{stage}", str(out)]) == 0
    drawn = "detector-precision-recall.png" if stage == "detector" else "classifier-behaviour-confusion.png"
    assert {"training.csv", "training.png", drawn} <= {path.name for path in plots.iterdir()}


def test_tags_are_fine_tuned_from_coco_on_a_machine_with_no_fonts(shared_data, tmp_path, monkeypatch, capsys):
    pytest.importorskip("torch")
    monkeypatch.setattr("vision.training.tags.material.FONTS", tmp_path)
    scene = next(one for one in read_scenes(shared_data, "train") if one.is_photo and any(one.numbers))
    picture = Picture(scene.path, [], tags=list(map(Tag, scene.boxes, scene.numbers, strict=True)))
    converting.write({"train": [picture]}, "coco", tmp_path / "barn")
    out = tmp_path / "tags"
    assert train.main(["tags", "--data", str(tmp_path / "barn"), "--minutes", "1e-4", "--out", str(out)]) == 0
    assert "too few to tell" in capsys.readouterr().out
    for ours, theirs in zip(TagReader(out).models, TagReader().models, strict=True):
        assert ours.version != theirs.version


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "cannot be read"),
        ("[1, 2", "not a COCO file"),
        ('{"images": [], "annotations": [], "categories": []}', "no boxes"),
        ('{"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": [], "categories": []}', "not exist"),
    ],
)
def test_unusable_data_gets_one_line(content, cause, tmp_path, capsys):
    pytest.importorskip("torch")
    if content:
        (tmp_path / "train.json").write_text(content)
    assert train.main(["detector", "--data", str(tmp_path), "--minutes", "1", "--out", "unused.onnx"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


def test_the_card_never_overwrites_the_labels(goats, capsys):
    pytest.importorskip("torch")
    before = (goats / "train.json").read_bytes()
    assert train.main(["detector", "--data", str(goats), "--minutes", "1", "--out", f"{goats}/train.onnx"])
    assert "would overwrite" in capsys.readouterr().err
    assert (goats / "train.json").read_bytes() == before


def test_the_bundled_models_score_what_their_cards_say(shared_data, capsys):
    figures = {}
    for stage in ("detector", "classifier"):
        assert evaluate.main([stage, "--data", str(shared_data), "--json"]) == 0
        figures |= json.loads(capsys.readouterr().out)
    ap50, recall = figures["detector"]["ap50"], figures["classifier"]["behaviour"]["mean_recall"]
    assert figures["detector"]["pictures"] == 163
    assert ap50 >= 0.78 and recall >= 0.65
    assert ap50 == pytest.approx(read_card(bundled("detector"))["val"]["ap50"], abs=0.01)
    assert recall == pytest.approx(
        read_card(bundled("classifier"))["val"]["behaviour"]["mean_recall"], abs=0.02
    )


def test_the_fusion_detector_is_fine_tuned_and_its_heat_is_drawn(goats, tmp_path):
    pytest.importorskip("torch")
    out, data = tmp_path / "barn.onnx", ["detector", "--data", str(goats)]
    assert train.main([*data, "--network", "fusion", "--minutes", "0.001", "--out", str(out)]) == 0
    assert read_card(out)["input"]["depth"] and read_card(out)["val"]["ap50"] > 0.6
    assert evaluate.main([*data, "--detector", str(out), "--heat-maps", str(tmp_path / "heat")]) == 0
    assert list((tmp_path / "heat").iterdir())
