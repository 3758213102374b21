"""Drawn scenes whose truth is known, and stand-ins for the networks that read them by colour.

Everything between the networks is real: decoding, flow, tracking, bouts and voting.
"""

from types import SimpleNamespace

import cv2
import numpy as np

from vision.behaviour.classifier import Descriptions
from vision.detection.boxes import Detections

SIZE = WIDTH, HEIGHT = 480, 270
BODY = 100, 60


def texture(width, height, seed):
    noise = np.random.default_rng(seed).integers(0, 255, (height // 6 + 1, width // 6 + 1), np.uint8)
    return cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC)


GROUND = np.repeat(texture(3000, HEIGHT, 0)[..., None] // 2 + 40, 3, axis=2)
COAT = np.dstack([texture(*BODY, 1) // 2 + 127, *[texture(*BODY, 1) // 4] * 2])


def picture(animals=(), pan=0, tags=()):
    """Red animals and blue tags at their top left corners on the ground, seen `pan` pixels along it."""
    world = GROUND.copy()
    for x, y in animals:
        world[y : y + BODY[1], round(x) : round(x) + BODY[0]] = COAT
    for x, y in tags:
        world[y : y + 16, round(x) : round(x) + 16] = (0, 0, 255)
    return world[:, round(pan) : round(pan) + WIDTH].copy()


def blobs(image, channel, least_area):
    mask = image[..., channel].astype(int) - image[..., 1] > 70
    stats = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:]
    boxes = np.array([(x, y, x + w, y + h) for x, y, w, h, area in stats if area > least_area], np.float32)
    return Detections(boxes.reshape(-1, 4), np.full(len(boxes), 0.9, np.float32))


def model(name, **thresholds):
    return SimpleNamespace(name=name, version="1", card={"thresholds": thresholds}, takes_batches=False)


class Detector:
    """Sure of animals, except those at the bottom of the picture."""

    model = model("detector")
    models = (model,)
    min_score = 0.4
    runs = 0
    batch = 1

    def detect_all(self, images, min_score, shots):
        return [self._detect(image, min_score) for image in images]

    def _detect(self, image, min_score):
        self.runs += 1
        found = blobs(image, 0, 500)
        found.scores[found.boxes[:, 1] > 190] = 0.1
        return found[found.scores >= min_score]


class Classifier:
    """Sees standing sheep with their heads at the top left."""

    model = model("classifier", species=0.5, behaviour=0.45, min_box=40)
    models = (model,)
    crops = 0

    def describe(self, image, boxes):
        self.crops += len(boxes)
        keypoints = np.array([[[box[0] + 10, box[1] + 10, 0.9]] * 11 for box in boxes])
        species, behaviours = [[0.1, 0.8, 0.1]], [[0.6, 0.05, 0.3, 0.05]]
        return Descriptions(np.array(species * len(boxes)), np.array(behaviours * len(boxes)), keypoints)


class Tags:
    models = (model("tags"),)
    looks = 0

    def __init__(self):
        self.numbers = iter(lambda: "00016", None)

    def find(self, image, region, thorough):
        self.looks += 1
        found = blobs(image, 2, 100)
        x1, y1, x2, y2 = region or (0, 0, *SIZE)
        return found[((found.boxes[:, :2] >= (x1, y1)) & (found.boxes[:, :2] <= (x2, y2))).all(axis=1)]

    def read(self, image, box):
        return SimpleNamespace(number=next(self.numbers, None), lines=("UK1", "00016"), guess="00016")


def use_stand_ins(monkeypatch):
    detector, classifier, tags = Detector(), Classifier(), Tags()
    monkeypatch.setattr("vision.pipeline.AnimalDetector", lambda path, depth: detector)
    monkeypatch.setattr("vision.pipeline.Describer", lambda **_: classifier)
    monkeypatch.setattr("vision.pipeline.TagReader", lambda folder: tags)
    return SimpleNamespace(detector=detector, classifier=classifier, tags=tags)
