import json

import numpy as np
import pytest
from PIL import Image

from vision.commands import convert, evaluate
from vision.training.coco import DataError, Label, Picture, Tag
from vision.training.datasets import converting


def save(path, size=(200, 100)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, "grey").save(path)
    return path


def some_pictures(folder, seed):
    random = np.random.default_rng(seed)

    def box():
        return tuple(np.sort(random.permutation(100)[:4].reshape(2, 2), axis=0).ravel().tolist())

    def label():
        points = np.c_[random.integers(1, 100, (11, 2)), random.integers(1, 3, 11)].astype(np.float32)
        points[random.integers(11)] = 0
        return Label(
            box(), random.choice(["goat", "cattle", None]), "lying", points if random.random() < 0.5 else None
        )

    # The same name in each folder, as data sets often have.
    paths = [save(folder / str(number) / "frame.jpg") for number in range(4)]
    return [
        Picture(path, [label() for _ in range(n)], tags=[Tag(box(), "0016")]) for n, path in enumerate(paths)
    ]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("layout", converting.LAYOUTS)
def test_what_is_written_is_read_back(layout, seed, tmp_path):
    pictures = some_pictures(tmp_path / "from", seed)
    converting.write({"train": pictures[1:], "val": pictures[:1]}, layout, tmp_path / "to")
    splits = converting.read(tmp_path / "to")
    back = sorted(splits["val"] + splits["train"], key=lambda picture: len(picture.labels))
    for picture, copy in zip(pictures, back, strict=True):
        assert copy.boxes() == pytest.approx(picture.boxes(), abs=0.01)
        assert copy.tags[0].box == pytest.approx(picture.tags[0].box, abs=0.01)
        assert copy.tags[0].number == (None if layout == "yolo" else "0016")
        for label, same in zip(picture.labels, copy.labels, strict=True):
            assert (same.species, same.behaviour) == (label.species, None if layout == "yolo" else "lying")
            assert same.keypoints == pytest.approx(label.keypoints, abs=0.01)


def test_yolo_leaves_out_what_it_would_call_background_and_says_so(tmp_path, capsys):
    pictures = some_pictures(tmp_path / "from", 0)
    pictures[1].exhaustive = False
    converting.write({"train": pictures}, "coco", tmp_path / "coco")
    assert (
        convert.main(["data", str(tmp_path / "coco"), "--to", "yolo", "--out", str(tmp_path / "yolo")]) == 0
    )
    assert "1 partly labelled" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 0.5 0.5 0.2", "5 numbers"),
        ("7 0.5 0.5 0.2 0.2", "no class 7"),
        ("0 100 50 20 20", "from 0 to 1"),
        ("0 0,5 0,5 0,2 0,2", "0,5"),
        ("0 nan 0.5 0.2 0.2", "finite"),
        ("0 0.5 0.5 0 0.2", "empty"),
    ],
)
def test_a_bad_yolo_label_names_its_file_and_line(line, cause, tmp_path):
    save(tmp_path / "train/images/a.jpg")
    (tmp_path / "train/labels").mkdir()
    (tmp_path / "train/labels/a.txt").write_text(f"\ufeff0 0.5 0.5 0.2 0.2\r\n\r\n{line}\r\n")
    (tmp_path / "data.yaml").write_text("train: ../train/images\nnames: [Sheep-eating]")
    with pytest.raises(DataError, match=f"a.txt, line 3: .*{cause}"):
        converting.read(tmp_path)


@pytest.mark.parametrize(
    ("layout", "file", "key", "fault"),
    [
        ("coco", "train.json", "annotations", {"bbox": [1, 2, -3, 4]}),
        ("coco", "train.json", "annotations", {"category_id": 99}),
        ("coco", "train.json", "annotations", {"behaviour": "feeding"}),
        ("coco", "train.json", "images", {"file_name": "gone.jpg"}),
        ("labelme", "images/train/frame-3.json", "shapes", {"shape_type": "circle"}),
    ],
)
def test_a_bad_json_label_names_its_file_and_line(layout, file, key, fault, tmp_path):
    converting.write({"train": some_pictures(tmp_path / "from", 0)}, layout, tmp_path / "to")
    content = json.loads((path := tmp_path / "to" / file).read_text())
    content[key][1] = {"here": 1} | content[key][1] | fault
    path.write_text(text := json.dumps(content, indent=2))
    line = text[: text.index('"here"')].count("\n")  # of the brace before it
    with pytest.raises(DataError, match=f"{path.name}, line {line} "):
        converting.read(tmp_path / "to")


def test_the_ear_tag_papers_sets_are_merged_split_and_scored(tmp_path, capsys):
    for number in range(5):
        save(tmp_path / f"CEID-D/Images/cow{number}.jpg")
        save(tmp_path / f"CEGD-R/Image/eartags{number}.jpg", (60, 60))
        for file, text in (
            (f"CEID-D/Labels/cow{number}.txt", "0 0.5 0.5 0.1 0.4\n"),
            (f"CEGD-R/Labels/gt_eartags{number}.txt", "9,9,50,9,50,18,9,18,21\n5,25,55,25,55,50,5,50,0016\n"),
        ):
            (tmp_path / file).parent.mkdir(exist_ok=True)
            (tmp_path / file).write_text(text)
    out = tmp_path / "both"
    assert convert.main(["data", str(tmp_path / "CEID-D"), str(tmp_path / "CEGD-R"), "--out", str(out)]) == 0
    assert "6 train, 2 val, 2 test" in capsys.readouterr().out
    scene, crop = converting.read(out)["test"]
    assert (scene.tags[0].box, crop.tags[0].number, crop.exhaustive) == ((90, 30, 110, 70), "0016", False)
    assert evaluate.main(["tags", "--data", str(out), "--split", "test", "--json"]) == 0
    figures = json.loads(capsys.readouterr().out)["tags"]
    assert (figures["line_detection"]["recall"], figures["recognition"]["numbers"]) == (0, 1)
