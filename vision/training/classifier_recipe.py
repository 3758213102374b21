"""Fine-tunes DINOv2 on the labels, then distils it into the small classifier over every boxed animal."""

from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from vision.training.classifier_net import CROP_SIZE, HEAT_SIDE, Classifier, Opinion, Teacher, cell_centres
from vision.training.crops import UNLABELLED, Crops, Views
from vision.training.layers import Dino, imitation_loss
from vision.training.loop import DEVICE, fit
from vision.training.muon import Muon
from vision.training.photometric import disturb

BATCH = 256 if DEVICE.type == "cuda" else 16
TEMPERATURE = 2.0


class Pupil(nn.Module):
    """The classifier, with the layers that map its features to the teacher's."""

    def __init__(self, classifier: Classifier) -> None:
        super().__init__()
        self.classifier = classifier
        self.to_summary = nn.Linear(Classifier.SUMMARY_WIDTH, Dino.WIDTH)
        self.to_features = nn.Sequential(
            nn.Conv2d(Classifier.FEATURE_WIDTH, 512, 1), nn.ReLU(), nn.Conv2d(512, Dino.WIDTH, 1)
        )


def train_teacher(crops: Crops, minutes: float, checkpoint: Path | None) -> Teacher:
    def loss_of(teacher: Teacher, views: Views) -> torch.Tensor:
        return label_loss(teacher.predict(disturb(views.pixels, 0.6)), views)

    batches = crops.batches(BATCH // 2, unlabelled_share=0.25)
    return fit(Teacher(), batches, loss_of, minutes, 1e-3, 1.5e-5, checkpoint, "teacher")


def distil(
    classifier: Classifier, teacher: Teacher, crops: Crops, minutes: float, checkpoint: Path | None
) -> Classifier:
    def loss_of(pupil: Pupil, views: Views) -> torch.Tensor:
        # Blends of two animals widen a small data set; only the teacher can label them.
        pure = BATCH * 3 // 4
        share = torch.rand(BATCH - pure, 1, 1, 1, device=DEVICE) * 0.5
        blends = torch.lerp(views.pixels[pure:], views.pixels[: BATCH - pure], share)
        pixels = torch.cat([views.pixels[:pure], blends])
        with torch.no_grad():
            wanted = teacher.predict(pixels)
        given = pupil.classifier.predict(disturb(shrunk(pixels)))
        features = functional.interpolate(wanted.features, given.features.shape[2:], mode="bilinear")
        labelled = Opinion(*(part[:pure] for part in given)), Views(*(part[:pure] for part in views))
        return (
            0.3 * label_loss(*labelled)
            + softened_loss(given.species, wanted.species, TEMPERATURE)
            + 1.5 * softened_loss(given.behaviours, wanted.behaviours, TEMPERATURE)
            + softened_loss(given.places, wanted.places, 1.0)
            + 3 * imitation_loss(pupil.to_summary(given.summary), wanted.summary)
            + 3 * imitation_loss(pupil.to_features(given.features), features)
        )

    pupil = Pupil(classifier).to(memory_format=torch.channels_last)
    batches = crops.batches(BATCH, unlabelled_share=0.5)
    return fit(pupil, batches, loss_of, minutes, 2e-3, 8e-4, checkpoint, "classifier", Muon).classifier


def shrunk(pixels: torch.Tensor) -> torch.Tensor:
    """At the served size, with some as coarse as distant animals are."""
    far = functional.interpolate(pixels[::5], int(torch.randint(40, 110, ())), mode="area")
    pixels = functional.interpolate(pixels, CROP_SIZE, mode="bilinear")
    pixels[::5] = functional.interpolate(far, CROP_SIZE, mode="bilinear")
    return pixels.contiguous(memory_format=torch.channels_last)


def label_loss(opinion: Opinion, views: Views) -> torch.Tensor:
    species = _class_losses(opinion.species, views.species, 0.03)
    behaviours = _class_losses(opinion.behaviours, views.behaviours, 0.08)
    # With most of the animal out of view, the right answer is to favour nothing.
    behaviours = torch.where(views.mostly_hidden, -opinion.behaviours.log_softmax(1).mean(1), behaviours)
    distances = (cell_centres(DEVICE) - views.keypoints[:, :, None, :2]).square().sum(3)
    in_view = views.keypoints[..., 2:]
    heat = (-distances * HEAT_SIDE**2).softmax(2) * in_view
    misplaced = -(torch.cat([heat, 1 - in_view], 2) * opinion.places.log_softmax(2)).sum(2).mean(1)
    keypoints = (misplaced * views.has_keypoints).sum() / views.has_keypoints.sum().clamp(min=1)
    return 0.5 * species.mean() + behaviours.mean() + 0.5 * keypoints


def _class_losses(logits: torch.Tensor, classes: torch.Tensor, smoothing: float) -> torch.Tensor:
    return functional.cross_entropy(
        logits, classes, ignore_index=UNLABELLED, reduction="none", label_smoothing=smoothing
    )


def softened_loss(given: torch.Tensor, wanted: torch.Tensor, temperature: float) -> torch.Tensor:
    given, wanted = ((logits / temperature).log_softmax(-1) for logits in (given, wanted))
    return (wanted.exp() * (wanted - given)).sum(-1).mean() * temperature**2
