import numpy as np
import pytest

from vision.commands import convert
from vision.runtime import Model

torch = pytest.importorskip("torch")
PIXELS = np.random.default_rng(0).integers(256, size=(1, 64, 64, 3), dtype=np.uint8)


def checkpoint(path, kind, architecture, **shape):
    """An untrained network whose answers depend on its input, and its own answers for each cell."""
    from vision.training.ultralytics_import import import_ultralytics

    torch.manual_seed(0)
    yolo = getattr(import_ultralytics().nn.tasks, kind)(architecture, nc=3, verbose=False, **shape)
    yolo.names = {0: "person", 1: "sheep", 2: "cow"}
    pixels = torch.from_numpy(PIXELS).permute(0, 3, 1, 2) / 255
    for layer in yolo.modules():
        if isinstance(layer, torch.nn.BatchNorm2d):
            layer.momentum = 0.5
    yolo(pixels)
    torch.save({"model": yolo.half().float().eval(), "train_args": {"imgsz": 96}}, path)
    return yolo(pixels)[0][0].detach().numpy()


def test_a_detector_gives_the_boxes_that_ultralytics_does(tmp_path):
    cells = checkpoint(tmp_path / "best.pt", "DetectionModel", "yolo26n.yaml")
    assert convert.main(["model", str(tmp_path / "best.pt"), "--out", str(tmp_path / "best.onnx")]) == 0
    boxes, scores = (output[0] for output in Model("detector", tmp_path / "best.onnx").run(PIXELS))
    assert pytest.approx(np.r_[cells[:2] - cells[2:4] / 2, cells[:2] + cells[2:4] / 2], abs=0.1) == boxes.T
    assert scores == pytest.approx(cells[5:].max(0), rel=0.01)  # without the people


def test_a_pose_models_points_are_put_in_our_order(tmp_path, capsys):
    cells = checkpoint(tmp_path / "best.pt", "PoseModel", "yolo11n-pose.yaml", data_kpt_shape=(4, 3))
    command = ["model", str(tmp_path / "best.pt"), "--out", str(tmp_path / "best.onnx"), "--size", "64"]
    assert convert.main(command) == 1 and "--keypoints" in capsys.readouterr().err
    assert convert.main([*command, "--keypoints", "4", "1", *"0" * 9]) == 0
    [points] = Model("pose", tmp_path / "best.onnx").run(PIXELS)[0]
    theirs = cells[7:, cells[5:7].max(0).argmax()].reshape(4, 3)
    assert points[:2] * [64, 64, 1] == pytest.approx(theirs[[3, 0]], abs=0.1)
    assert not points[2:, 2].any()


def test_what_is_no_checkpoint_gets_one_line(tmp_path, capsys):
    (tmp_path / "best.pt").write_text("weights")
    assert convert.main(["model", str(tmp_path / "best.pt"), "--out", str(tmp_path / "best.onnx")]) == 1
    assert "not an Ultralytics checkpoint" in capsys.readouterr().err
