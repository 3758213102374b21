"""The ablation, at an equal budget: every network takes the same number of steps, in one loop."""

from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import numpy as np
import torch
from torch import nn

from vision.detection.boxes import Detections
from vision.detection.dense import best_boxes
from vision.imaging import PADDING, letterbox
from vision.training.coco import Picture
from vision.training.depth.network import DepthEstimator
from vision.training.depth.pool import ON_GPU, ScenePool
from vision.training.detector_loss import detection_loss
from vision.training.detector_recipe import without_padding
from vision.training.litestar.configuration import NETWORKS
from vision.training.litestar.network import LiteStarYolo
from vision.training.loop import DEVICE, Step, fit, watching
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
    seed: int = 0  # of the first weights; each seed also draws its own batches
    shuffled: bool = False  # each picture gets another's depth map, in training and in scoring

    def __str__(self) -> str:
        return f"{self.network}{', depth shuffled' * self.shuffled}, seed {self.seed}"


STEPS = ("yolo11n", "litestar-rgb", "litestar-depth", "litestar-drgf", "litestar-gca", "litestar")
RUNS = (
    *(Run(network) for network in STEPS),
    Run("litestar", shuffled=True),
    *(Run(network, seed) for seed in (1, 2) for network in ("litestar-rgb", "litestar")),
)
Trained = dict[Run, LiteStarYolo]


def train_ablation(
    pictures: list[Picture],
    estimator: DepthEstimator,
    minutes: float,
    checkpoint: Path | None,
    runs: tuple[Run, ...] = RUNS,
) -> tuple[Trained, int]:
    """The paper's networks from random weights. Also returns the steps that each took."""
    pool, steps = ScenePool(Scenes(pictures, SIZE), BATCH), list[Step]()
    estimator.to(DEVICE, memory_format=torch.channels_last).eval()

    def drawn() -> tuple[torch.Tensor, ...]:
        pixels, *boxes = pool.draw(BATCH)
        # The estimator sees the darkened or blurred picture too, as it would on a farm.
        return estimator.with_depth(disturb(pixels)), *map(without_padding, boxes)

    def loss_of(networks: nn.ModuleList, _: None) -> torch.Tensor:
        pool.refresh()
        by_seed = {seed: drawn() for seed in sorted({run.seed for run in runs})}
        losses = []
        for run, network in zip(runs, networks, strict=True):
            pixels, *boxes = by_seed[run.seed]
            given = _shuffled(pixels, 1) if run.shuffled else pixels
            losses.append(detection_loss(network.predict(given), *boxes))
        return torch.stack(losses).mean()

    networks = nn.ModuleList(map(_fresh, runs)).to(memory_format=torch.channels_last)
    torch.seed()  # or a resumed run would see the same scenes again
    with watching(steps.append):
        networks = fit(networks, repeat(None), loss_of, minutes, RATE, None, checkpoint, "ablation", Muon)
    return dict(zip(runs, networks, strict=True)), steps[-1].number


@torch.no_grad()
def detect_all(
    trained: Trained, pictures: list[Picture], estimator: DepthEstimator, size: int = SIZE
) -> dict[Run, list[Detections]]:
    """Each network's boxes on each picture, padded to a square as in training."""
    squares = np.full((len(pictures), size, size, 3), PADDING, np.uint8)
    geometry = []
    for square, picture in zip(squares, pictures, strict=True):
        pixels, back = letterbox(image := picture.load(), size)
        square[: pixels.shape[0], : pixels.shape[1]] = pixels
        geometry.append((back, image.shape))
    parts = torch.from_numpy(squares).to(DEVICE).permute(0, 3, 1, 2).float().split(BATCH)
    inputs = torch.cat([estimator.with_depth(part) for part in parts])
    found = {}
    for run, network in trained.items():
        # Neighbours in a val split often show the same scene, so the stranger's map comes from far away.
        given = _shuffled(inputs, len(inputs) // 2) if run.shuffled else inputs
        cells: list[tuple[np.ndarray, np.ndarray]] = []
        for part in given.split(BATCH):
            predictions = network.eval().predict(part)
            highest, best = predictions.logits.sigmoid().topk(min(CANDIDATES, len(predictions.cells)))
            chosen = predictions.boxes.gather(1, best[..., None].expand(-1, -1, 4))
            cells += zip(chosen.cpu().numpy(), highest.cpu().numpy(), strict=True)
        found[run] = [
            best_boxes(boxes, scores, back, shape, LEAST_SCORE, MAX_IOU)
            for (boxes, scores), (back, shape) in zip(cells, geometry, strict=True)
        ]
    return found


def _fresh(run: Run) -> LiteStarYolo:
    torch.manual_seed(run.seed)
    return LiteStarYolo(NETWORKS[run.network])


def _shuffled(pixels: torch.Tensor, shift: int) -> torch.Tensor:
    mixed = pixels.clone()
    mixed[:, 3] = pixels[:, 3].roll(shift, 0)
    return mixed
