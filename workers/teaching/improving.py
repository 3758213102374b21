"""Trains a model on the frames that teach, and compares it with the one in use on those that judge."""

import shutil
import time

from django.db import transaction
from django.template.defaultfilters import pluralize

from farm.teaching import labels, runs, serving, versions
from farm.teaching.models import Frame, Run, Version
from farm.teaching.runs import Reporter
from farm.teaching.splitting import Split
from vision.teaching.answering import Answerer
from vision.teaching.comparing import attempt
from vision.teaching.judging import mistakes, verdict
from vision.teaching.marking import Marks
from vision.training.coco import DataError, Picture

TRAINING_SHARE = 0.95  # of the progress bar
MOST_JUDGING_FRAMES = 500
GAINS_SHOWN, LOSSES_SHOWN = 4, 2


def improve(run: Run, report: Reporter) -> str:
    if run.version is None:  # otherwise it was interrupted while comparing
        _train(run, report)
    return compare(run, report, TRAINING_SHARE)


def _train(run: Run, report: Reporter) -> None:
    report(0, "Getting ready")
    from vision.training.loop import DEVICE, Step, watching
    from vision.training.tuning.run import tune

    assert run.stage and run.minutes
    split, budget = Split(), run.minutes * 60
    split.fix()
    pictures = [labels.truth(frame) for frame in split.teaching(run.stage) if frame.picture.exists()]
    if not any(len(picture.boxes()) or picture.tags for picture in pictures):
        raise DataError("The frames to learn from have no boxes.")
    latest: dict[str, Step] = {}
    device = "the GPU" if DEVICE.type == "cuda" else "the processor"

    def watch(step: Step) -> None:
        latest[step.name] = step
        spent = min(sum(each.seconds for each in latest.values()), budget)
        left = time.strftime("%H:%M:%S", time.gmtime(budget - spent)).removeprefix("00:")
        report(TRAINING_SHARE * spent / budget, f"Learning on {device}, with {left} to go")

    version = Version(key=run.key, stage=run.stage)
    made = run.workshop / "made"
    with watching(watch):
        out = made / version.path.relative_to(version.folder)
        tune(run.stage, pictures, "this farm", run.minutes, out, run.workshop)
    steps = sum(step.number for step in latest.values())
    effort = f"{steps:,} step{pluralize(steps)}, over {run.minutes:g} min on {device}"
    version.origin = f"Learnt from {len(pictures)} frame{pluralize(len(pictures))} in {effort}"
    shutil.rmtree(version.folder, ignore_errors=True)
    version.folder.parent.mkdir(parents=True, exist_ok=True)
    made.rename(version.folder)
    versions.flush(version)
    with transaction.atomic():
        version.save()
        if not runs.unfinished().filter(pk=run.pk).update(version=version):
            shutil.rmtree(version.folder)
            raise runs.Cancelled
    run.version = version


def compare(run: Run, report: Reporter, start: float = 0) -> str:
    version, split = run.version, Split()
    assert version is not None
    split.fix()
    stage, against = version.stage, serving.signature(version.stage)
    rivals = Answerer(**serving.model_files()), Answerer(**serving.model_files(version))
    judging = [frame for frame in split.judging(stage) if frame.picture.exists()][-MOST_JUDGING_FRAMES:]
    old, new, examples = [], [], []
    for done, frame in enumerate(judging):
        report(start + (1 - start) * done / len(judging), "Comparing it with the model in use")
        truth = labels.truth(frame)
        before, after = (attempt(rival, stage, truth) for rival in rivals)
        old.append(before.marks)
        new.append(after.marks)
        gain = mistakes(stage, old[-1]) - mistakes(stage, new[-1])
        examples.append((gain, _example(frame, before.answers, after.answers)))
    examples.sort(key=lambda example: -example[0])
    # Its worst frames are shown beside its best.
    shown = examples[:GAINS_SHOWN] + examples[GAINS_SHOWN:][-LOSSES_SHOWN:]
    version.verdict = verdict(stage, old, new)
    version.comparison = {
        "against": against,
        "frames": len(judging),
        "split_by": split.by,
        "old": sum(old, Marks()),
        "new": sum(new, Marks()),
        "examples": [example | {"gain": gain} for gain, example in shown],
    }
    version.save(update_fields=["verdict", "comparison"])
    return f"{version.get_verdict_display()}."


def _example(frame: Frame, old: Picture, new: Picture) -> dict[str, object]:
    return {"frame": frame.pk, "old": labels.as_json(old), "new": labels.as_json(new)}
