"""The ablation, at an equal budget: every network takes the same number of steps."""

from dataclasses import dataclass

import numpy as np
import torch

from vision.detection.boxes import Detections
from vision.detection.dense import best_boxes
from vision.imaging import PADDING, letterbox
from vision.training.coco import Picture
from vision.training.depth.network import DepthEstimator
from vision.training.detector_loss import detection_loss
from vision.training.detector_recipe import LOADERS, ON_GPU, without_padding
from vision.training.litestar.configuration import NETWORKS
from vision.training.litestar.network import LiteStarYolo
from vision.training.loop import DEVICE, fit
from vision.training.muon import Muon
from vision.training.photometric import disturb
from vision.training.scenes import Scenes

BATCH = 64 if ON_GPU else 8
SIZE = 256 if ON_GPU else 160
RATE = 3e-3
CANDIDATES, LEAST_SCORE, MAX_IOU = 400, 0.01, 0.6


@dataclass(frozen=True)
class Run:
    network: str
    seed: int = 0  # of the first weights and of the batches
    shuffled: bool = False  # each picture gets another's depth map, in training and in scoring

    def __str__(self) -> str:
        return f"{self.network}{', depth shuffled' * self.shuffled}, seed {self.seed}"


STEPS = ("yolo11n", "litestar-rgb", "litestar-depth", "litestar-drgf", "litestar-gca", "litestar")
RUNS = (
    *(Run(network) for network in STEPS),
    Run("litestar", shuffled=True),
    *(Run(network, seed) for seed in (1, 2) for network in ("litestar-rgb", "litestar")),
)


def train_run(run: Run, scenes: Scenes, estimator: DepthEstimator, steps: int) -> LiteStarYolo:
    """One of the paper's networks, from random weights."""
    torch.manual_seed(run.seed)
    network = LiteStarYolo(NETWORKS[run.network]).to(memory_format=torch.channels_last)
    torch.manual_seed(run.seed)  # again, so that the batches do not depend on the network

    def loss_of(network: LiteStarYolo, batch: list[torch.Tensor]) -> torch.Tensor:
        # The estimator sees the darkened or blurred picture too, as it would on a farm.
        pixels = _as_input(run, disturb(batch[0].to(DEVICE).permute(0, 3, 1, 2).float()), estimator)
        boxes = (without_padding(part).to(DEVICE) for part in batch[1:])
        return detection_loss(network.predict(_shuffled(pixels, 1) if run.shuffled else pixels), *boxes)

    batches = scenes.loader(BATCH, LOADERS)
    return fit(network, batches, loss_of, 0, RATE, name=str(run), make_optimiser=Muon, exact_steps=steps)


@torch.no_grad()
def detect_all(
    run: Run, network: LiteStarYolo, pictures: list[Picture], estimator: DepthEstimator
) -> list[Detections]:
    """The boxes on each picture, padded to a square as in training."""
    squares = np.full((len(pictures), SIZE, SIZE, 3), PADDING, np.uint8)
    geometry = []
    for square, picture in zip(squares, pictures, strict=True):
        pixels, back = letterbox(image := picture.load(), SIZE)
        square[: pixels.shape[0], : pixels.shape[1]] = pixels
        geometry.append((back, image.shape))
    parts = torch.from_numpy(squares).to(DEVICE).permute(0, 3, 1, 2).float().split(BATCH)
    inputs = torch.cat([_as_input(run, part, estimator) for part in parts])
    # Neighbours in a val split often show the same scene, so the stranger's map comes from far away.
    given = _shuffled(inputs, len(inputs) // 2) if run.shuffled else inputs
    cells: list[tuple[np.ndarray, np.ndarray]] = []
    for part in given.split(BATCH):
        predictions = network.eval().predict(part)
        highest, best = predictions.logits.sigmoid().topk(min(CANDIDATES, len(predictions.cells)))
        chosen = predictions.boxes.gather(1, best[..., None].expand(-1, -1, 4))
        cells += zip(chosen.cpu().numpy(), highest.cpu().numpy(), strict=True)
    return [
        best_boxes(boxes, scores, back, shape, LEAST_SCORE, MAX_IOU)
        for (boxes, scores), (back, shape) in zip(cells, geometry, strict=True)
    ]


def _as_input(run: Run, pixels: torch.Tensor, estimator: DepthEstimator) -> torch.Tensor:
    return estimator.to(DEVICE).eval().with_depth(pixels) if NETWORKS[run.network].depth else pixels


def _shuffled(pixels: torch.Tensor, shift: int) -> torch.Tensor:
    mixed = pixels.clone()
    mixed[:, 3] = pixels[:, 3].roll(shift, 0)
    return mixed
