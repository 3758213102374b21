import copy

import cv2
import numpy as np
import pytest
from PIL import Image

from vision.detection.boxes import iou
from vision.runtime import Model, bundled
from vision.training.coco import Label, Picture

torch = pytest.importorskip("torch")

from vision.training import cards  # noqa: E402
from vision.training.cpu_paths import CpuPaths  # noqa: E402
from vision.training.detector_loss import detection_loss  # noqa: E402
from vision.training.detector_net import DenseDetector  # noqa: E402
from vision.training.export import load_weights  # noqa: E402
from vision.training.loop import fit  # noqa: E402
from vision.training.scenes import Scenes  # noqa: E402
from vision.training.tuning.detector import suitable_side  # noqa: E402


@pytest.fixture
def detector():
    network = DenseDetector().eval()
    load_weights(network, bundled("detector"))
    return network


def noise(*shape):
    return torch.randint(256, shape, generator=torch.Generator().manual_seed(0), dtype=torch.uint8)


def test_the_bundled_detector_loads_into_torch_and_exports_unchanged(detector, tmp_path):
    pixels = noise(1, 96, 128, 3)
    cards.save_detector(detector, tmp_path / "again.onnx", {})
    with torch.no_grad():
        wanted = detector(pixels)
    for model in (Model("detector"), Model("detector", tmp_path / "again.onnx")):
        for given, expected in zip(model.run(pixels.numpy()), wanted, strict=True):
            np.testing.assert_allclose(given, expected, rtol=1e-3, atol=0.01)


def test_cpu_paths_change_no_gradient(detector):
    quick = copy.deepcopy(detector.double())  # or rounding tips some activations over their kinks
    CpuPaths(quick).before_step(0)
    for network in (detector, quick):
        network.predict(noise(2, 3, 64, 96).double()).logits.mean().backward()
    for plain, other in zip(detector.parameters(), quick.parameters(), strict=True):
        torch.testing.assert_close(other.grad, plain.grad, rtol=1e-5, atol=1e-8)


def test_an_ignored_area_is_not_punished_as_background(detector):
    predictions = detector.predict(noise(1, 3, 64, 64).float())
    eager = predictions._replace(logits=torch.full_like(predictions.logits, 3.0))
    nothing, everything = torch.zeros(1, 1, 4), torch.tensor([[[0.0, 0, 64, 64]]])
    assert detection_loss(eager, nothing, nothing) > 10
    assert detection_loss(eager, nothing, everything) == 0


def test_scene_boxes_follow_their_animal_through_zooms_flips_and_mosaics(tmp_path):
    image = np.zeros((200, 300, 3), np.uint8)
    image[60:140, 40:160, 0] = 255
    Image.fromarray(image).save(tmp_path / "red.png")
    scenes = Scenes([Picture(tmp_path / "red.png", [Label((40, 60, 160, 140))])], 256)
    overlaps = []
    for _ in range(40):
        canvas, (animals, *_) = scenes.scene()[:2]
        red = (canvas[..., 0].astype(int) - canvas[..., 1] > 120).astype(np.uint8)
        if len(animals) == 1:
            x, y, width, height = cv2.boundingRect(red)
            overlaps.append(iou(animals, np.array([[x, y, x + width, y + height]]))[0, 0])
    assert len(overlaps) > 15 and np.quantile(overlaps, 0.25) > 0.9


def test_a_stopped_run_goes_on_from_its_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setattr("vision.training.loop.CHECKPOINT_SECONDS", 0)

    def run(steps):
        network = torch.nn.Linear(1, 1, bias=False)
        torch.nn.init.zeros_(network.weight)
        loss_of = lambda network, _: -network.weight.sum()  # noqa: E731
        return fit(network, range(steps), loss_of, 60, 0.1, checkpoint=tmp_path / "run.checkpoint").weight

    first, resumed = run(20), run(1)
    assert 0 < first < resumed


def test_a_crowds_boxes_and_layers_are_those_of_the_pasted_animals(tmp_path):
    image = np.full((200, 200, 3), (0, 200, 0), np.uint8)
    image[60:140, 40:160] = 255, 0, 0
    Image.fromarray(image).save(tmp_path / "pen.png")
    label = Label((40, 60, 160, 140), outline=[[40, 60, 159, 60, 159, 139, 40, 139]])
    scenes = Scenes([Picture(tmp_path / "pen.png", [label])], 160)
    for _ in range(20):
        canvas = np.full((160, 160, 3), (0, 200, 0), np.uint8)
        boxes = np.concatenate(scenes._crowd(canvas, np.zeros((0, 4))))
        assert ((canvas[..., 0] > canvas[..., 1]) == (scenes.layers > 0)).mean() > 0.95
        showing = [np.argwhere(scenes.layers == number)[:, ::-1] for number in set(scenes.layers.flat) - {0}]
        assert sorted(boxes.tolist()) == sorted([*xy.min(0), *xy.max(0) + 1] for xy in showing)


@pytest.mark.parametrize(
    ("sides", "served"), [((300, 400, 500, 600), 320), ((60, 80, 500, 600), 448), ((), 320)]
)
def test_a_farm_of_small_animals_is_looked_at_more_closely(tmp_path, sides, served):
    Image.new("RGB", (1280, 720)).save(tmp_path / "pen.png")
    picture = Picture(tmp_path / "pen.png", [Label((0, 0, side, side)) for side in sides])
    assert suitable_side([picture], 320) == served
