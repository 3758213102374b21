import pytest
import torch
from PIL import Image
from torch.utils.flop_counter import FlopCounterMode

from vision.training.coco import DataError, Label, Picture, load_image
from vision.training.depth.network import bundled_estimator
from vision.training.detector_loss import detection_loss
from vision.training.detector_net import DenseDetector
from vision.training.litestar.ablation import Run, train_run
from vision.training.litestar.configuration import NETWORKS, Configuration
from vision.training.litestar.fusion_recipe import grafted
from vision.training.litestar.network import LiteStarYolo
from vision.training.scenes import Scenes
from vision.training.ultralytics_import import import_ultralytics


def millions(network):
    return sum(parameter.numel() for parameter in network.parameters()) / 1e6


def batch():
    torch.manual_seed(0)
    return [torch.rand(2, 4, 64, 64) * 255, torch.tensor([[[2.0, 2, 62, 60]]] * 2), torch.zeros(2, 1, 4)]


def test_the_full_network_is_the_papers_size():
    network = LiteStarYolo(NETWORKS["litestar"]).eval()
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network.predict(torch.zeros(1, 4, 160, 160))
    assert millions(network) == pytest.approx(4.20, rel=0.02)
    assert counter.get_total_flops() * (640 / 160) ** 2 / 1e9 == pytest.approx(12.6, rel=0.02)


def test_the_baseline_is_yolo11n():
    theirs = import_ultralytics().nn.tasks.DetectionModel("yolo11n.yaml", nc=1, verbose=False)
    # Theirs also counts its 16 fixed bin distances.
    assert millions(LiteStarYolo(NETWORKS["yolo11n"])) == pytest.approx(millions(theirs) - 16e-6)


@pytest.mark.parametrize("name", NETWORKS)
def test_every_part_of_each_network_is_used_and_only_depth_networks_see_depth(name):
    pixels, animals, ignored = batch()
    network = LiteStarYolo(NETWORKS[name])
    predictions = network.predict(pixels)
    detection_loss(predictions, animals, ignored).backward()
    assert [name for name, parameter in network.named_parameters() if parameter.grad is None] == []
    pixels[:, 3] = pixels[:, 3].flip(0)
    assert torch.equal(network.predict(pixels).logits, predictions.logits) != NETWORKS[name].depth


def test_a_grafted_detector_starts_out_as_the_rgb_one():
    torch.manual_seed(0)
    pixels, rgb = batch()[0], DenseDetector()
    for layer in rgb.modules():
        layer.momentum = 1.0
    for lateral in rgb.lateral:
        lateral[1].weight.data.uniform_(0.5, 2)
        lateral[1].bias.data.normal_()
    rgb.predict(pixels[:, :3])  # sets the batch norms' statistics
    expected = rgb.eval().predict(pixels[:, :3]).features[0].detach()
    actual = grafted(rgb).eval().predict(pixels).features[0].detach()
    assert (actual - expected).abs().mean() < 0.05 * expected.std()  # GCA starts a little above zero


def test_fusion_steps_need_the_depth_branch():
    with pytest.raises(ValueError, match="need the depth branch"):
        Configuration(depth=False)


def test_the_ablation_gives_networks_of_one_seed_the_same_batches_and_steps(tmp_path, monkeypatch):
    Image.effect_noise((200, 200), 60).convert("RGB").save(tmp_path / "pen.png")
    scenes = Scenes([Picture(tmp_path / "pen.png", [Label((20, 20, 180, 170))])], 64)
    predict, seen = LiteStarYolo.predict, []
    monkeypatch.setattr(
        LiteStarYolo, "predict", lambda self, pixels: seen.append(pixels) or predict(self, pixels)
    )

    def batches(run):
        seen.clear()
        train_run(run, scenes, bundled_estimator(), 2)
        return torch.stack(seen)

    runs = Run("yolo11n"), Run("litestar"), Run("litestar", shuffled=True), Run("yolo11n", seed=1)
    plain, fused, shuffled, other = map(batches, runs)
    assert len(plain) == 2 and not torch.equal(plain, other)
    assert torch.equal(plain, fused[:, :, :3]) and torch.equal(plain, shuffled[:, :, :3])
    assert torch.equal(fused[:, :, 3].roll(1, 1), shuffled[:, :, 3])


def test_a_file_that_is_no_picture_is_still_called_so_once_ultralytics_is_loaded(tmp_path):
    import_ultralytics()
    (tmp_path / "notes.jpg").write_text("notes")
    with pytest.raises(DataError, match="cannot be read as a picture"):
        load_image(tmp_path / "notes.jpg")
