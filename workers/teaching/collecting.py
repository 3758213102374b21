"""Cuts frames out of clips, and has the models answer them."""

import io
import random
from collections import defaultdict
from contextlib import suppress
from itertools import islice

import numpy as np
from django.db import IntegrityError, transaction
from PIL import Image

from farm.footage.models import Clip
from farm.observations.history.models import Correction
from farm.observations.models import Decision
from farm.operations import bucket
from farm.teaching import chores, frames, gathering, labels, serving
from farm.teaching.models import Frame, Run
from farm.teaching.picking import Moment, Picker
from farm.teaching.runs import Reporter
from vision.teaching.answering import Answerer
from vision.teaching.likeness import Look, groups
from vision.training.coco import DataError, Label, Picture, Tag, box_of
from vision.training.tags.real import plain
from vision.video import MediaError, still

RANDOM_SHARE = 0.3
LOOKS_FOR_EACH = 3


def pick(run: Run, report: Reporter) -> str:
    wanted, picker = run.count or 0, Picker(run.camera, random.Random())
    collection = _Collection()
    sampled = round(wanted * RANDOM_SHARE)
    for moment in islice(picker.at_random(), sampled * LOOKS_FOR_EACH):
        if collection.added < sampled:
            report(0.3 * collection.added / sampled, "Drawing a random sample")
            collection.add(moment)
    candidates = picker.hardest(wanted * LOOKS_FOR_EACH)
    for moment in _sharpest_of_each_group(candidates, report):
        if collection.added < wanted:
            report(0.6 + 0.4 * collection.added / wanted, "Filling in the models' answers")
            collection.add(moment)
    short = " The footage has no more that differ from those you have." if collection.added < wanted else ""
    return f"Picked {collection.added} of {wanted} frames.{short}"


class _Collection:
    def __init__(self) -> None:
        self.added = 0
        self._signature, self._answerer = serving.signature(), Answerer(**serving.model_files())

    def add(self, moment: Moment) -> None:
        """Unless it repeats a frame that the farm has."""
        frame, image = (
            frames.at(moment.span.clip, moment.t, moment.reason),
            _decode(moment.span.clip, moment.t),
        )
        if image is None:
            return
        look = Look.of(image, frame.taken_at.timestamp())
        neighbours = Frame.objects.filter(scene=frame.scene).exclude(hash="").values_list("taken_at", "hash")
        if any(look.repeats(Look(taken_at.timestamp(), int(known, 16))) for taken_at, known in neighbours):
            return
        frames.write_picture(frame, Image.fromarray(image))
        frame.hash, frame.answered_by = f"{look.hash:016x}", self._signature
        frame.answers = labels.as_json(self._answerer.answer(Picture(frame.picture, [])))
        self.added += _save(frame)


def _sharpest_of_each_group(moments: list[Moment], report: Reporter) -> list[Moment]:
    """A group is as urgent as the most urgent of its moments, which come in that order."""
    ranks: dict[str, dict[Look, int]] = defaultdict(dict)
    for rank, moment in enumerate(moments):
        report(0.3 + 0.3 * rank / len(moments), "Looking for hard frames")
        if (image := _decode(moment.span.clip, moment.t)) is not None:
            frame = frames.at(moment.span.clip, moment.t, moment.reason)
            ranks[frame.scene][Look.of(image, frame.taken_at.timestamp())] = rank
    best = [(min(map(of.__getitem__, group)), of[group[0]]) for of in ranks.values() for group in groups(of)]
    return [moments[sharpest] for _, sharpest in sorted(best)]


def gather(run: Run, report: Reporter) -> str:
    for correction in gathering.corrections():
        report(0, "Cutting out corrected animals")
        _save(_corrected(correction))
    for decision in gathering.decisions().iterator(100):
        report(0.5, "Keeping reviewed tags")
        _save(_reviewed(decision))
    return ""


def _corrected(correction: Correction) -> Frame:
    """The middle of the corrected stretch. With no picture to be had, a skipped frame marks it as seen."""
    middle = (correction.start + correction.end) / 2
    during = [row for row in correction.path if correction.start <= row[0] <= correction.end]
    t, *box = min(during, key=lambda row: abs(row[0] - middle), default=[middle])
    frame = frames.at(correction.clip, t, Frame.Reason.CORRECTION)
    frame.correction, frame.status = correction, Frame.Status.SKIPPED
    if box and box[2] > box[0] and box[3] > box[1] and (image := _decode(correction.clip, t)) is not None:
        frames.write_picture(frame, Image.fromarray(image))
        _settle(frame, Picture(frame.picture, [Label(box_of(*box), behaviour=correction.behaviour)]))
        frame.checked_by_id, frame.checked_at = correction.author_id, correction.made_at
    return frame


def _reviewed(decision: Decision) -> Frame:
    frame = Frame(t=decision.t, taken_at=decision.made_at, scene="review", reason=Frame.Reason.DECISION)
    if decision.clip:
        frame = frames.at(decision.clip, decision.t, Frame.Reason.DECISION)
    frame.decision, frame.status = decision, Frame.Status.SKIPPED
    try:
        picture = Image.open(io.BytesIO(decision.picture or b"")).convert("RGB")
    except OSError:
        return frame
    width, height = picture.size
    box = (width / 6, height / 6, width * 5 / 6, height * 5 / 6)  # it has a quarter of the tag round it
    frames.write_picture(frame, picture)
    _settle(frame, Picture(frame.picture, [], tags=[Tag(box, plain(decision.number) or None)]))
    frame.checked_by_id, frame.checked_at = decision.made_by_id, decision.made_at
    return frame


def _settle(frame: Frame, truth: Picture) -> None:
    frame.labels, frame.status = labels.as_json(truth), Frame.Status.CHECKED


def measure(run: Run, report: Reporter) -> str:
    signature, answerer = serving.signature(), Answerer(**serving.model_files())
    stale = list(chores.answered_by_other_models().only("key"))
    for done, frame in enumerate(stale):
        report(done / len(stale), f"Frame {done + 1} of {len(stale)}")
        changes = {"status": Frame.Status.SKIPPED.value}  # if its picture is lost
        with suppress(DataError):
            answers = labels.as_json(answerer.answer(Picture(frame.picture, [])))
            changes = {"answers": answers, "answered_by": signature}  # type: ignore[dict-item]
        Frame.objects.filter(pk=frame.pk).update(**changes)
    return ""


def _decode(clip: Clip, t: float) -> np.ndarray | None:
    try:
        return still(bucket.fetch(clip.original), t)
    except bucket.Unreachable:
        raise
    except MediaError, OSError:
        return None


def _save(frame: Frame) -> bool:
    try:
        with transaction.atomic():
            frame.save()
    except IntegrityError:  # its clip or correction was deleted meanwhile
        frames.remove_picture(frame)
        return False
    return True
