"""Fine-tunes on 40 frames of each stand-in barn, as Improve does, and prints what was gained and forgotten.

python -m benchmarks.teaching DATA WORK --minutes 20

The minutes are of processor time, over all threads, so that other work on the machine does not matter.
Stopped and run again, it goes on from what is in WORK. It downloads DETR ResNet-50, to label the frames.
"""

import argparse
import json
import time
from pathlib import Path

from benchmarks import stand_in_barns as barns
from vision.behaviour.classifier import AnimalClassifier
from vision.detection.detector import AnimalDetector
from vision.teaching.answering import Answerer
from vision.teaching.comparing import attempt
from vision.teaching.judging import tells_of, verdict
from vision.teaching.marking import Marks
from vision.training import loop
from vision.training.coco import Picture
from vision.training.evaluation import score_classifier, score_detector, val_pictures
from vision.training.loop import Step, watching
from vision.training.tags.evaluation import evaluate
from vision.training.tuning.run import tune

EXPERIMENTS: dict[str, tuple[str, barns.Change | None]] = {
    "sheds": ("detector", None),
    "night": ("detector", barns.night),
    "turned": ("detector", barns.turned),
    "behaviour": ("classifier", barns.night),
    "tags": ("tags", barns.tagged),
}


def barn(name: str, split: str, data: Path, work: Path) -> list[Picture]:
    (stage, change), frames = EXPERIMENTS[name], barns.frames(data, work / "frames", split)
    if change is None:
        return barns.sheds(frames)
    chosen = [one for one in barns.all_clips(frames, split) if stage == "detector" or len(one.boxes())]
    return [one for one in barns.changed(chosen, change, work / name / split) if tells_of(stage, one)]


def train(stage: str, pictures: list[Picture], minutes: float, out: Path) -> dict[str, float]:
    """What each step cost is logged as it goes, so that a resumed run still knows."""
    log, last = out.with_name("steps.log"), time.process_time()
    if not out.with_name("trained").exists():
        with log.open("a", buffering=1) as file:

            def note(step: Step) -> None:
                nonlocal last
                print(step.name, step.number, time.process_time() - last, sep=",", file=file)
                last = time.process_time()

            with watching(note):
                tune(stage, pictures, "a stand-in barn", minutes, out, out.with_name("checkpoints"))
        out.with_name("trained").touch()
    costs = dict(line.rsplit(",", 1) for line in log.read_text().splitlines())
    return {"minutes": minutes, "steps": len(costs), "cpu_seconds": round(sum(map(float, costs.values())))}


def score(name: str, model: Path | None, scored: list[Picture], data: Path, work: Path) -> dict[str, object]:
    stage, change = EXPERIMENTS[name]
    if stage == "tags":
        usual = evaluate(data, model)
        return {f"val_{part}": {key: usual[part][key] for key in ("exact", "wrong")} for part in usual}
    if stage == "classifier":
        pair = (score_classifier(AnimalClassifier(model), one) for one in (scored, val_pictures(data)))
        here, usual = pair
        return {
            "barn": here["behaviour"],
            "val": usual["behaviour"],
            "val_species": usual["species"]["accuracy"],
        }
    sets = {"barn": scored, "val": [picture for picture in val_pictures(data) if picture.exhaustive]}
    if change:  # other animals altogether, changed in the same way
        sets["val_changed"] = barns.changed(sets["val"], change, work / name / "changed")
    detector = AnimalDetector(model)
    return {f"{key}_ap50": score_detector(detector, pictures)["ap50"] for key, pictures in sets.items()}


def experiment(name: str, data: Path, work: Path, minutes: float) -> dict[str, object]:
    stage, folder = EXPERIMENTS[name][0], work / name / f"{minutes:g}-minutes"
    folder.mkdir(parents=True, exist_ok=True)
    if not (result := folder / "result.json").exists():
        taught, scored = (barn(name, split, data, work) for split in ("train", "val"))
        cost = train(stage, taught, minutes, out := folder / (stage if stage == "tags" else f"{stage}.onnx"))
        old, new = (
            [attempt(answerer, stage, truth).marks for truth in scored]
            for answerer in (Answerer(), Answerer(**{stage: out}))
        )
        figures = {"frames": [len(taught), len(scored)], **cost, "verdict": verdict(stage, old, new)}
        for side, model, marks in (("old", None, old), ("new", out, new)):
            figures[side] = score(name, model, scored, data, work) | {"counts": sum(marks, Marks())}
        result.write_text(json.dumps(figures))
    return json.loads(result.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    given = parser.parse_args()
    loop.clock = time.process_time
    for name in given.only:
        print(name, json.dumps(experiment(name, given.data, given.work, given.minutes)), flush=True)


if __name__ == "__main__":
    main()
