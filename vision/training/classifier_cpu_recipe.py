"""Trains the classifier where a live teacher costs too much: DINOv2 sees each crop once."""

from pathlib import Path
from typing import NamedTuple

import torch
from torch import nn
from torch.nn import functional
from tqdm import tqdm

from vision.results import BEHAVIOURS, SPECIES
from vision.training.classifier_net import Classifier
from vision.training.classifier_recipe import BATCH, TEMPERATURE, Pupil, label_loss, shrunk, softened_loss
from vision.training.crops import UNLABELLED, Crops, Views
from vision.training.layers import Dino, imitation_loss
from vision.training.loop import DEVICE, fit, mixed_precision
from vision.training.muon import Muon
from vision.training.photometric import disturb


class Notes(NamedTuple):
    """What frozen DINOv2 makes of each crop."""

    summaries: torch.Tensor
    species: torch.Tensor  # logits
    behaviours: torch.Tensor  # logits


def take_notes(crops: Crops) -> Notes:
    dino, parts = Dino().to(DEVICE).eval(), []
    for chosen in tqdm(torch.arange(len(crops.species)).split(BATCH), "teacher", leave=False):
        with torch.no_grad(), mixed_precision():
            summary, features = dino(crops.plain_views(chosen), 16)
        parts.append(torch.cat([summary, features.mean((2, 3))], 1).float())
    features = torch.cat(parts)
    features = (features - features.mean(0)) / features.std(0).clamp(min=1e-3)
    return Notes(
        features[:, : Dino.WIDTH],
        _regress(features, crops.species, crops.weights, len(SPECIES)),
        _regress(features, crops.behaviours, crops.weights, len(BEHAVIOURS)),
    )


def learn(
    classifier: Classifier, crops: Crops, notes: Notes, minutes: float, checkpoint: Path | None
) -> Classifier:
    def loss_of(pupil: Pupil, views: Views) -> torch.Tensor:
        given = pupil.classifier.predict(disturb(shrunk(views.pixels), 0.6))
        return (
            0.7 * label_loss(given, views)
            + softened_loss(given.species, notes.species[views.chosen], TEMPERATURE)
            + softened_loss(given.behaviours, notes.behaviours[views.chosen], TEMPERATURE)
            + 3 * imitation_loss(pupil.to_summary(given.summary), notes.summaries[views.chosen])
        )

    classifier.backbone.freeze_early_layers()
    pupil = Pupil(classifier).to(memory_format=torch.channels_last)
    batches = crops.batches(BATCH, unlabelled_share=0.4)
    return fit(pupil, batches, loss_of, minutes, 1.5e-3, 4e-4, checkpoint, "classifier", Muon).classifier


def _regress(
    features: torch.Tensor, classes: torch.Tensor, weights: torch.Tensor, count: int
) -> torch.Tensor:
    """Every crop's logits, from a class-balanced logistic regression on the labelled ones."""
    known = classes != UNLABELLED
    inputs, classes, weights = features[known], classes[known], weights[known]
    weights = weights / weights.new_zeros(count).index_add(0, classes, weights)[classes]
    layer = nn.Linear(features.shape[1], count, device=DEVICE)
    optimiser = torch.optim.LBFGS(layer.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> torch.Tensor:
        optimiser.zero_grad()
        errors = functional.cross_entropy(layer(inputs), classes, reduction="none")
        loss = (errors * weights).sum() / count + 0.05 * layer.weight.square().sum()
        loss.backward()
        return loss

    optimiser.step(objective)
    return layer(features).detach()
