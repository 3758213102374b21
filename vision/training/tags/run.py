"""A training run from end to end: train a part, write its models and cards, and score them."""

import hashlib
import shutil
import tempfile
from pathlib import Path

import cv2
import torch

from vision.runtime import ModelError, bundled, read_card
from vision.tags.reader import MODELS, TagReader
from vision.teaching.comparing import compare_with_bundled
from vision.training.coco import EAR_TAG, DataError, read_pictures
from vision.training.export import write_card
from vision.training.loop import DEVICE
from vision.training.tags import cards, parts, recipes
from vision.training.tags.evaluation import evaluate
from vision.training.tags.material import BACKGROUNDS, FONTS, Material, pack, unpack
from vision.training.tags.real_lines import with_lines
from vision.training.tuning.run import tune

SHARES = {"finder": 0.4, "reading": 0.6}  # of the time
WORKERS_FOR_GPU = 4


def train_tags(data: Path, minutes: float, out: Path, afresh: bool, paper: bool) -> str:
    """Both parts, one after the other. Returns a line for the user."""
    if out.is_file() or out.suffix == ".onnx":
        raise ModelError(f"For tags, --out must name a folder for the three models, not {out}.")
    if not (afresh or paper or (data / "tags").exists()):
        return _tune(data, minutes, out)
    with tempfile.TemporaryDirectory() as folder:
        pack(data, FONTS, Path(folder, "material.zip"), BACKGROUNDS)
        material = unpack(Path(folder, "material.zip"))
    sources = [f"synthetic tags, and the train pictures of {data.resolve().name}"]
    workers = WORKERS_FOR_GPU if recipes.ON_GPU else 0
    for part, share in SHARES.items():
        train_part(part, material, sources, minutes * share, workers, out, afresh, paper)
    new, old = score(data, out)["on_animals"], evaluate(data)["on_animals"]
    if not new["tags"]:
        return f"Wrote three models to {out}. They are unmeasured: there are no val tags to score them on."
    counts = ", ".join(f"{new[name]} {name} (bundled: {old[name]})" for name in ("found", "exact", "wrong"))
    return f"Wrote three models to {out}. Of {new['tags']} val tags on animals: {counts}."


def _tune(data: Path, minutes: float, out: Path) -> str:
    """As the Improve button does."""
    pictures = [picture for picture in read_pictures(data / "train.json") if picture.tags]
    if not pictures:
        raise DataError(f"{data / 'train.json'} has no {EAR_TAG} boxes to learn from.")
    val = read_pictures(data / "val.json") if (data / "val.json").exists() else []
    job = hashlib.sha256(f"{minutes}".encode() + (data / "train.json").read_bytes()).hexdigest()
    tune("tags", pictures, data.resolve().name, minutes, out, work := out / f"{job[:8]}.checkpoint")
    shutil.rmtree(work)
    return f"Wrote the models to {out}. {compare_with_bundled('tags', val, tags=out)}"


def train_part(
    part: str,
    material: Material,
    sources: list[str],
    minutes: float,
    workers: int,
    out: Path,
    afresh: bool,
    paper: bool,
) -> None:
    """Goes on from the bundled models unless `afresh`; the paper's networks always start afresh."""
    cv2.setNumThreads(0)  # its thread pool does not survive the fork of the workers
    torch.backends.cudnn.benchmark = True
    afresh = afresh or paper
    network = parts.build(part, paper, pretrained=afresh)
    names = list(parts.served(network))
    earlier = {"training_data": [], "recipe": []} if afresh else read_card(bundled(names[0]))
    if not afresh:
        parts.load_bundled(network)
    out.mkdir(parents=True, exist_ok=True)
    # Named after the job, so that a different job never resumes this one's work.
    checkpoint = out / f"{part}-{minutes:g}-{afresh:d}{paper:d}.checkpoint"
    recipe = recipes.train_finder if part == "finder" else recipes.train_reading
    trained = recipe(network, with_lines(material, TagReader()), minutes, workers, checkpoint)
    step = f"{minutes:g} minutes on {DEVICE.type}, {'afresh' if afresh else 'from the bundled weights'}"
    data = list(dict.fromkeys([*earlier["training_data"], *sources]))
    cards.save(trained, out, [*earlier["recipe"], step], data)
    checkpoint.unlink(missing_ok=True)


def score(data: Path, models: Path) -> dict[str, dict[str, int]]:
    """The val figures of the models in a folder, which also go on their cards."""
    figures = evaluate(data, models)
    for path in (models / f"{name}.onnx" for name in MODELS):
        if path.exists():
            write_card(path, read_card(path) | {"val": {"scope": "the three tag models together", **figures}})
    return figures
