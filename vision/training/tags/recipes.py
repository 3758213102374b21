"""How the tag networks are trained, on a GPU or a CPU."""

import sys
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import torch
from torch import nn

from vision.training.detector_loss import detection_loss
from vision.training.loop import DEVICE, fit
from vision.training.muon import Muon
from vision.training.tags.material import Material
from vision.training.tags.networks import Reading
from vision.training.tags.pool import Batch, Pool, to_device
from vision.training.tags.reading_loss import disturbed, reading_loss
from vision.training.tags.synthetic.scenes import make_scene
from vision.training.tags.synthetic.views import VIEW_RECORD, encode, make_view

ON_GPU = DEVICE.type == "cuda"
REAL_SHARE = 0.05
GENTLE_RATE = 4e-4
# The rest stay synthetic, or the reader would learn the farm's few numbers by heart.
MOST_REAL_SHARE = 0.3
PLENTY_OF_REAL_TAGS = 1000


def train_finder(
    network: nn.Module,
    material: Material,
    minutes: float,
    workers: int,
    checkpoint: Path,
    gentle: bool = False,
) -> nn.Module:
    """`gentle` adapts trained weights to one farm: a low rate, and the batch-norm statistics left alone."""

    def loss_of(network: nn.Module, batch: Batch) -> torch.Tensor:
        network.train(not gentle)
        predictions = network.predict(disturbed(batch["image"]))
        return detection_loss(predictions, batch["tags"], batch["doubtful"])

    _suit_device(network)
    if not ON_GPU and hasattr(network, "backbone"):
        # ImageNet's first layers serve as they are, and are the dearest to train.
        for layers in (network.backbone.stem, *network.backbone.stages[:2]):
            layers.requires_grad_(False)
    with closing(Pool(partial(make_scene, material), 40_000 if ON_GPU else 500, workers)) as pool:
        batches = (pool.draw(192 if ON_GPU else 16) for _ in count())
        rate = GENTLE_RATE / 2 if gentle else 4e-3
        trained = fit(network, batches, loss_of, minutes, rate, rate / 2, checkpoint, "tag finder", Muon)
        print(f"{pool.made} scenes generated", file=sys.stderr)
    return trained


def train_reading(
    network: Reading, material: Material, minutes: float, workers: int, checkpoint: Path, gentle: bool = False
) -> Reading:
    def loss_of(network: Reading, batch: Batch) -> torch.Tensor:
        return reading_loss(network.train(not gentle), batch)

    plenty = len(material.photos.get("view", [])) >= PLENTY_OF_REAL_TAGS
    rate = GENTLE_RATE if gentle else 4e-3
    real_share = MOST_REAL_SHARE if gentle or plenty else REAL_SHARE
    _suit_device(network)
    with closing(Pool(partial(make_view, material), 60_000 if ON_GPU else 2000, workers)) as pool:
        batches = _with_real_tags(material, pool, 288 if ON_GPU else 24, real_share)
        trained = fit(network, batches, loss_of, minutes, rate, None, checkpoint, "tag reading", Muon)
        print(f"{pool.made} tags generated", file=sys.stderr)
    return trained


def _suit_device(network: nn.Module) -> None:
    if not ON_GPU:
        network.to(memory_format=torch.channels_last)


def _with_real_tags(material: Material, pool: Pool, size: int, share: float) -> Iterator[Batch]:
    views = [photo for photo in material.photos.get("view", []) if photo.line]
    records = np.zeros(len(views), VIEW_RECORD)
    for record, photo in zip(records, views, strict=True):
        record["image"], record["lines"][0] = photo.image, photo.line
        record["texts"][0] = encode(photo.number or "")
    real, wanted = to_device(records), min(round(size * share), len(views))
    while True:
        chosen = torch.randint(max(1, len(views)), (wanted,), device=DEVICE)
        made = pool.draw(size - wanted)
        order = torch.randperm(size, device=DEVICE)  # only the last of a batch get faults of light
        yield {name: torch.cat([made[name], real[name][chosen]])[order] for name in made}
