"""Fine-tunes the classifier on one farm's animals. The bundled one stands in for the labels they lack."""

import copy
from collections.abc import Iterator
from pathlib import Path

import torch

from vision.results import BEHAVIOURS
from vision.runtime import bundled
from vision.training.classifier_net import Classifier
from vision.training.classifier_recipe import TEMPERATURE, label_loss, shrunk, softened_loss
from vision.training.coco import DataError, Picture
from vision.training.crops import LEAST_SIDE, UNLABELLED, Crops, Views
from vision.training.export import load_weights
from vision.training.layers import imitation_loss
from vision.training.loop import DEVICE, fit
from vision.training.photometric import disturb
from vision.training.tuning.rehearsal import estranged

BATCH = 64 if DEVICE.type == "cuda" else 16
RATES = (2e-4, 5e-5)  # of the heads, and of the backbone
MOST_ANIMALS = 4000  # each takes a third of a megabyte


def tune_classifier(pictures: list[Picture], minutes: float, checkpoint: Path | None) -> Classifier:
    classifier = Classifier()
    load_weights(classifier, bundled("classifier"))
    classifier.backbone.freeze_early_layers()
    classifier.to(DEVICE, memory_format=torch.channels_last)
    before = copy.deepcopy(classifier).eval()
    crops = Crops(_within_memory(pictures))
    shown = torch.isin(torch.arange(len(BEHAVIOURS), device=DEVICE), crops.behaviours)

    def loss_of(classifier: Classifier, views: Views) -> torch.Tensor:
        classifier.eval()  # small batches of one farm would wreck the batch-norm statistics
        pixels = disturb(shrunk(views.pixels), 0.5)
        given = classifier.predict(pixels)
        with torch.no_grad():
            known = before.predict(pixels)
        # That no labelled animal lies down is no evidence against lying: such scores stay as they were.
        taught = given._replace(behaviours=torch.where(shown, given.behaviours, known.behaviours))
        loss = label_loss(taught, views)
        loss = loss + 0.1 * ((given.behaviours - known.behaviours).square() * ~shown).mean()
        for name, unlabelled in (
            ("species", views.species == UNLABELLED),
            ("behaviours", views.behaviours == UNLABELLED),
            ("places", ~views.has_keypoints),
        ):
            if unlabelled.any():
                ours, theirs = (getattr(opinion, name)[unlabelled] for opinion in (given, known))
                loss = loss + softened_loss(ours, theirs, 1.0) * unlabelled.float().mean()
        loss = loss + 2 * imitation_loss(given.summary, known.summary)
        return loss + _forgetting(classifier, before, disturb(estranged(pixels[: BATCH // 2]), 0.3))

    batches = crops.batches(BATCH, unlabelled_share=0.2) if shown.any() else _evenly(crops)
    return fit(classifier, batches, loss_of, minutes, *RATES, checkpoint, "classifier")


def _forgetting(classifier: Classifier, before: Classifier, pixels: torch.Tensor) -> torch.Tensor:
    given = classifier.predict(pixels)
    with torch.no_grad():
        known = before.predict(pixels)
    return (
        2 * softened_loss(given.behaviours, known.behaviours, TEMPERATURE)
        + softened_loss(given.species, known.species, TEMPERATURE)
        + 3 * imitation_loss(given.summary, known.summary)
    )


def _evenly(crops: Crops) -> Iterator[Views]:
    while True:
        yield crops.views(torch.randint(len(crops.species), (BATCH,), device=DEVICE))


def _within_memory(pictures: list[Picture]) -> list[Picture]:
    """The last pictures that have animals large enough to learn from."""
    kept, animals = [], 0
    for picture in reversed(pictures):
        boxes = picture.boxes()
        large = int(((boxes[:, 2:] - boxes[:, :2]).max(axis=1) >= LEAST_SIDE).sum())
        if large and animals < MOST_ANIMALS:
            kept.append(picture)
            animals += large
    if not kept:
        raise DataError(f"No labelled animal is {LEAST_SIDE} pixels long, so there is nothing to learn from.")
    return kept
