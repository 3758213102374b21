"""Puts the same labelled pictures to an old and a new model."""

from pathlib import Path
from typing import NamedTuple

from vision.runtime import ModelError
from vision.teaching.answering import Answerer
from vision.teaching.judging import LEAST_FRAMES, mistakes, tells_of, verdict
from vision.teaching.marking import Marks, mark
from vision.training.coco import DataError, Picture

_VERDICTS = {
    "better": "The new one is better",
    "worse": "The new one is worse",
    "mixed": "The new one makes fewer mistakes, but more wrong numbers or loses a behaviour",
    "same": "The difference could be chance",
}


class Attempt(NamedTuple):
    answers: Picture
    marks: Marks


def attempt(answerer: Answerer, stage: str, truth: Picture) -> Attempt:
    try:
        answers = answerer.answer_stage(stage, truth)
    except DataError, ModelError:
        raise
    except Exception as error:  # a model from elsewhere can fail in any way
        raise ModelError(f"The model does not take and give what its card says: {error!r:.300}") from error
    return Attempt(answers, mark(truth, answers))


def compare_with_bundled(stage: str, pictures: list[Picture], **files: Path) -> str:
    """The teaching page's verdict, as a sentence."""
    judging = [picture for picture in pictures if tells_of(stage, picture)]
    if len(judging) < LEAST_FRAMES:
        return f"{len(judging)} val pictures are too few to tell which is better."
    rivals = Answerer(), Answerer(**files)
    old, new = ([attempt(rival, stage, truth).marks for truth in judging] for rival in rivals)
    before, after = (round(mistakes(stage, sum(marks, Marks())), 1) for marks in (old, new))
    counts = f"{after:g} mistakes against {before:g} on {len(judging)} val pictures"
    return f"{_VERDICTS[verdict(stage, old, new)]}: {counts}."
