"""Trains the animal detector: from ImageNet weights with a teacher, or onward from an exported model."""

from pathlib import Path

import torch
from torch import nn

from vision.training.coco import Picture
from vision.training.detector_loss import detection_loss
from vision.training.detector_net import DenseDetector
from vision.training.layers import Dino, MobileNetFeatures, imitation_loss
from vision.training.loop import DEVICE, fit
from vision.training.muon import Muon
from vision.training.photometric import disturb
from vision.training.scenes import Scenes

ON_GPU = DEVICE.type == "cuda"
SCENE_SIZE = 416 if ON_GPU else 320
BATCH = 64 if ON_GPU else 16
LOADERS = 8 if ON_GPU else 0


class Pupil(nn.Module):
    """The detector, with the layer that maps its middle level to the teacher's features."""

    def __init__(self, detector: DenseDetector) -> None:
        super().__init__()
        self.detector = detector
        self.to_teacher = nn.Sequential(nn.LazyConv2d(512, 1), nn.ReLU(), nn.Conv2d(512, Dino.WIDTH, 1))
        self.to_teacher(detector.eval().predict(torch.zeros(1, 3, 32, 32)).features[1])


def train_detector(
    detector: DenseDetector, pictures: list[Picture], minutes: float, checkpoint: Path | None, afresh: bool
) -> DenseDetector:
    """`afresh` learns fast and, on a GPU, from a teacher. Fine-tuning is gentle and downloads nothing."""
    teacher = Dino().to(DEVICE).eval() if afresh and ON_GPU else None
    if not ON_GPU and isinstance(detector.backbone, MobileNetFeatures):
        detector.backbone.freeze_early_layers()
    scenes = Scenes(pictures, SCENE_SIZE).loader(BATCH, LOADERS)
    pupil = Pupil(detector).to(memory_format=torch.channels_last)

    def loss_of(pupil: Pupil, batch: list[torch.Tensor]) -> torch.Tensor:
        if not afresh:
            pupil.eval()  # small batches of one farm would wreck the batch-norm statistics
        parts = batch[0], without_padding(batch[1]), without_padding(batch[2])
        pixels, animals, ignored = (part.to(DEVICE, non_blocking=True) for part in parts)
        pixels = pixels.permute(0, 3, 1, 2).float()
        predictions = pupil.detector.predict(disturb(pixels))
        loss = detection_loss(predictions, animals, ignored)
        if teacher:
            taught = BATCH // 2  # the teacher costs as much as the pupil
            with torch.no_grad():
                _, features = teacher(pixels[:taught], SCENE_SIZE // 16)
            loss = loss + 2 * imitation_loss(pupil.to_teacher(predictions.features[1][:taught]), features)
        return loss

    rates = (2e-3, 6e-4) if afresh else (1e-4, 2e-5)
    optimiser = Muon if afresh else None
    return fit(pupil, scenes, loss_of, minutes, *rates, checkpoint, "detector", optimiser).detector


def without_padding(boxes: torch.Tensor) -> torch.Tensor:
    return boxes[:, : max(1, int(boxes.any(2).sum(1).max()))].contiguous()
