"""One training run from end to end: read the data, train, write the model and its card, and score it."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

from vision.behaviour.classifier import AnimalClassifier
from vision.detection.detector import BUNDLED, AnimalDetector
from vision.runtime import ModelError, bundled, card_path, read_card
from vision.teaching.comparing import compare_with_bundled
from vision.training import cards
from vision.training.classifier_cpu_recipe import learn, take_notes
from vision.training.classifier_net import Classifier
from vision.training.classifier_recipe import distil, train_teacher
from vision.training.coco import DataError, Picture, read_pictures
from vision.training.crops import Crops
from vision.training.detector_net import DenseDetector
from vision.training.detector_recipe import train_detector
from vision.training.evaluation import score_classifier, score_detector
from vision.training.export import write_card
from vision.training.litestar.configuration import NETWORKS
from vision.training.litestar.network import LiteStarYolo
from vision.training.litestar.recipe import train_litestar
from vision.training.litestar.storage import load_detector, save_litestar
from vision.training.loop import DEVICE
from vision.training.tuning.run import tune

TEACHER_SHARE = 0.15


def train(
    stage: str,
    data: Path,
    minutes: float,
    out: Path,
    afresh: bool,
    network: str | None = None,
    depth: Path | None = None,
) -> str:
    """Returns a line for the user. Run again after a stop, it goes on from its last checkpoint."""
    pictures = read_pictures(data / "train.json")
    if not any(len(picture.boxes()) for picture in pictures):
        raise DataError(f"{data / 'train.json'} has no boxes to learn from.")
    val = read_pictures(data / "val.json") if (data / "val.json").exists() else []
    check_destination(out)
    start = (
        None if afresh or (network and network not in BUNDLED) else bundled(BUNDLED.get(network or "", stage))
    )
    # Named after the job, so that a different job never resumes this one's work.
    job = hashlib.sha256(
        f"{stage} {minutes} {afresh} {network} {depth}".encode() + (data / "train.json").read_bytes()
    )
    checkpoint, teacher_checkpoint = (
        out.with_name(f"{out.stem}-{job.hexdigest()[:8]}-{part}.checkpoint") for part in (stage, "teacher")
    )
    origin = _origin(stage, data, len(pictures), minutes, start, network)

    if not (network or afresh):
        tune(stage, pictures, data.resolve().name, minutes, out, checkpoint)
        shutil.rmtree(checkpoint)
    elif network:
        chosen = load_detector(start) if start else LiteStarYolo(NETWORKS[network], pretrained=True)
        origin |= {"trained_with_depth_model": depth.name} if depth else {}
        save_litestar(train_litestar(chosen, pictures, minutes, checkpoint, not start, depth), out, origin)
    elif stage == "detector":
        detector = DenseDetector(pretrained=True)
        cards.save_detector(train_detector(detector, pictures, minutes, checkpoint, afresh), out, origin)
    else:
        classifier = Classifier(pretrained=True)
        crops = Crops(pictures)
        if DEVICE.type == "cuda":
            teacher = train_teacher(crops, minutes * TEACHER_SHARE, teacher_checkpoint)
            classifier = distil(classifier, teacher, crops, minutes * (1 - TEACHER_SHARE), checkpoint)
        else:
            classifier = learn(classifier, crops, take_notes(crops), minutes, checkpoint)
        cards.save_classifier(classifier, out, origin)
    checkpoint.unlink(missing_ok=True)
    teacher_checkpoint.unlink(missing_ok=True)
    return f"Wrote {out} and {card_path(out)}. {_compare(stage, out, val, depth)}"


def check_destination(out: Path) -> None:
    if out.is_dir() or out == card_path(out):
        raise ModelError(f"--out must name an ONNX file, such as barn.onnx, not {out}.")
    if card_path(out).exists() and not out.exists():
        raise ModelError(f"The model's card would overwrite {card_path(out)}. Choose another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)


def _origin(
    stage: str, data: Path, pictures: int, minutes: float, start: Path | None, network: str | None
) -> dict[str, Any]:
    earlier = read_card(start) if start else {"training_data": [], "recipe": []}
    fresh = "random" if network and NETWORKS[network].backbone != "mobilenet" else "ImageNet"
    step = f"{minutes:g} minutes on {DEVICE.type} from {'the bundled' if start else fresh} weights"
    return {
        "training_data": [*earlier["training_data"], f"{pictures} pictures from {data.resolve().name}"],
        "recipe": [*earlier["recipe"], f"bellwether train {stage}: {step}"],
    }


def _compare(stage: str, out: Path, val: list[Picture], depth: Path | None) -> str:
    if stage == "detector" and any(picture.exhaustive and picture.labels for picture in val):
        new, old = (score_detector(one, val) for one in (AnimalDetector(out, depth=depth), AnimalDetector()))
        verdict = f"Val AP50: {new['ap50']}; the bundled model has {old['ap50']}."
    elif stage == "classifier" and any(label.behaviour for picture in val for label in picture.labels):
        new, old = (score_classifier(AnimalClassifier(path), val) for path in (out, None))
        after, before = (figures["behaviour"]["mean_recall"] for figures in (new, old))
        verdict = f"Val behaviour mean recall: {after}; the bundled model has {before}."
    else:
        return "It is unmeasured: there are no val labels to score it on."
    write_card(out, read_card(out) | {"val": new})
    return (
        f"{verdict} {compare_with_bundled(stage, val, **{stage: out}, **({'depth': depth} if depth else {}))}"
    )
