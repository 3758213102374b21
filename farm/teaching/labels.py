"""Labels as they are stored and sent, and as `vision` takes them.

An animal's keypoints begin as the model's. They count as labels only once a person has marked it `posed`.
"""

from typing import Any

import numpy as np

from farm.teaching.models import Frame
from vision.training.coco import Label, Picture, Tag


def truth(frame: Frame) -> Picture:
    return _picture(frame, frame.labels, only_posed=True)


def answers(frame: Frame) -> Picture:
    return _picture(frame, frame.answers, only_posed=False)


def as_json(picture: Picture) -> dict[str, Any]:
    animals = [
        {
            "box": _rounded(label.box),
            "species": label.species,
            "behaviour": label.behaviour,
            "keypoints": None if label.keypoints is None else _rounded(label.keypoints),
            "posed": False,
            "crowd": label.doubtful,
        }
        for label in picture.labels
    ]
    return {"animals": animals, "tags": [{"box": _rounded(t.box), "number": t.number} for t in picture.tags]}


def _picture(frame: Frame, stored: Any, only_posed: bool) -> Picture:
    labels = []
    for animal in stored["animals"]:
        known = animal["keypoints"] and (animal["posed"] or not only_posed)
        points = np.array(animal["keypoints"], np.float32) if known else None
        box = tuple(animal["box"])
        labels.append(Label(box, animal["species"], animal["behaviour"], points, doubtful=animal["crowd"]))
    tags = [Tag(tuple(tag["box"]), tag["number"]) for tag in stored["tags"]]
    return Picture(frame.picture, labels, frame.whole, tags=tags)


def _rounded(values: Any) -> Any:
    return np.array(values, float).round(1).tolist()
