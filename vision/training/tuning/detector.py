"""Fine-tunes the animal detector on one farm's frames."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image

from vision.detection.boxes import areas
from vision.runtime import bundled
from vision.training.coco import Picture
from vision.training.detector_loss import detection_loss
from vision.training.detector_net import DenseDetector
from vision.training.detector_recipe import without_padding
from vision.training.export import load_weights
from vision.training.loop import DEVICE, fit
from vision.training.muon import Muon
from vision.training.photometric import disturb
from vision.training.scenes import Scenes

ON_GPU = DEVICE.type == "cuda"
SCENE_SIZE = 384 if ON_GPU else 320
BATCH = 16 if ON_GPU else 8  # few pictures need many steps more than they need smooth ones
RATES = (4e-4, 1.5e-4)  # of the head, and of the backbone
CLOSER_SIDE = 448  # finds more small animals and fewer large ones, in twice the time
SMALL = 0.2  # of a frame's long side


def suitable_side(pictures: list[Picture], usual: int) -> int:
    """The input size to serve at: a larger one if a quarter of the farm's animals are small."""
    sizes = []
    for picture in pictures:
        with Image.open(picture.path) as image:
            sizes += list(np.sqrt(areas(picture.boxes())) / max(image.size))
    return CLOSER_SIDE if sizes and np.quantile(sizes, 0.25) < SMALL else usual


def tune_detector(pictures: list[Picture], minutes: float, checkpoint: Path | None) -> DenseDetector:
    detector = DenseDetector()
    load_weights(detector, bundled("detector"))
    detector.backbone.freeze_early_layers()

    def loss_of(detector: DenseDetector, batch: list[torch.Tensor]) -> torch.Tensor:
        detector.eval()  # small batches of one farm would wreck the batch-norm statistics
        pixels = disturb(batch[0].to(DEVICE).permute(0, 3, 1, 2).float(), 0.5)
        animals, ignored = (without_padding(part).to(DEVICE) for part in batch[1:])
        return detection_loss(detector.predict(pixels), animals, ignored)

    scenes = Scenes(pictures, SCENE_SIZE).loader(BATCH, 0)
    detector.to(memory_format=torch.channels_last)
    return fit(detector, scenes, loss_of, minutes, *RATES, checkpoint, "detector", Muon)
