"""One fine-tuning from end to end, the same for the Improve button and for `bellwether train`."""

from pathlib import Path
from typing import Any

from vision.runtime import bundled, read_card
from vision.training import cards
from vision.training.coco import Picture
from vision.training.loop import DEVICE
from vision.training.tags import cards as tag_cards
from vision.training.tuning.classifier import tune_classifier
from vision.training.tuning.detector import suitable_side, tune_detector
from vision.training.tuning.tags import tune_tags


def tune(stage: str, pictures: list[Picture], source: str, minutes: float, out: Path, work: Path) -> None:
    """Writes an ONNX file and its card, or for tags a folder of them. It resumes from the folder `work`."""
    work.mkdir(parents=True, exist_ok=True)
    earlier = read_card(bundled("tag_text" if stage == "tags" else stage))
    step = f"bellwether train {stage}: {minutes:g} minutes on {DEVICE.type} from the bundled weights"
    origin: dict[str, Any] = {
        "training_data": [*earlier["training_data"], f"{len(pictures)} pictures from {source}"],
        "recipe": [*earlier["recipe"], step],
    }
    if stage == "tags":
        for part in tune_tags(pictures, minutes, work):
            tag_cards.save(part, out, **origin)
        return
    # The sizes and thresholds that were measured for these weights.
    origin |= {key: earlier[key] for key in ("input", "thresholds")}
    out.parent.mkdir(parents=True, exist_ok=True)
    if stage == "detector":
        origin["input"]["long_side"] = suitable_side(pictures, earlier["input"]["long_side"])
        cards.save_detector(tune_detector(pictures, minutes, work / stage), out, origin)
    else:
        cards.save_classifier(tune_classifier(pictures, minutes, work / stage), out, origin)
