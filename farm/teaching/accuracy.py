"""How right the models in use are on this farm, from checked frames that were drawn at random."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from farm.footage.cameras.models import Camera
from farm.teaching import labels, serving
from farm.teaching.models import Frame, View
from vision.teaching.judging import interval
from vision.teaching.marking import Marks, mark

LEAST_FRAMES, LEAST_CASES, LATEST_FRAMES = 5, 10, 200


@dataclass
class Share:
    right: int
    total: int
    share: float | None = None  # None while there is too little to go on
    low: float | None = None
    high: float | None = None


@dataclass
class Standing:
    camera: Camera | None  # None for uploads
    frames: int
    view_changed_at: datetime | None  # set until the new view has been measured
    found: Share
    real: Share
    species: Share
    behaviour: Share
    numbers: Share
    numbers_wrong: int


def standings() -> list[Standing]:
    changes = dict(View.objects.filter(changed=True).values_list("camera", "since"))
    sample = Frame.objects.filter(
        reason=Frame.Reason.RANDOM, status=Frame.Status.CHECKED, answered_by=serving.signature()
    )
    if serving.in_use():
        sample = sample.exclude(held_out=False)  # a model is always right about what it learnt from
    rows = [_standing(camera, sample, changes.get(camera.pk)) for camera in Camera.objects.all()]
    uploads = _standing(None, sample, None)
    return [*rows, uploads] if uploads.frames else rows


def _standing(camera: Camera | None, sample: QuerySet[Frame], changed_at: datetime | None) -> Standing:
    current = sample.filter(Q(taken_at__gte=changed_at) if changed_at else Q(), camera=camera)
    latest = current.order_by("-taken_at")[:LATEST_FRAMES]
    marks = [mark(labels.truth(frame), labels.answers(frame)) for frame in latest]
    total, enough = sum(marks, Marks()), len(marks) >= LEAST_FRAMES

    def share(right: int, cases: int) -> Share:
        if not enough or cases < LEAST_CASES:
            return Share(right, cases)
        return Share(right, cases, right / cases, *interval(right, cases))

    return Standing(
        camera,
        len(marks),
        None if enough else changed_at,
        share(total["found"], total["animals"]),
        share(total["found"], total["found"] + total["extra"]),
        share(total["species_right"], total["species"]),
        share(total["behaviour_right"], total["behaviour"]),
        share(total["numbers_right"], total["legible"]),
        total["numbers_wrong"],
    )
