"""`bellwether evaluate`: measures the served models on val splits."""

import argparse
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vision.behaviour.describer import Describer
from vision.commands.outcome import print_outcome
from vision.commands.parsing import Parser
from vision.depth.estimated import EstimatedDepth
from vision.detection.detector import AnimalDetector
from vision.runtime import ModelError
from vision.training.behaviour.evaluation import score_behaviour
from vision.training.coco import DataError, Picture
from vision.training.depth.pairs import read_pairs, score_depth
from vision.training.evaluation import score_classifier, score_detector, val_pictures
from vision.training.tags import evaluation as tag_evaluation
from vision.training.tags.paper_figures import paper_figures

STAGES = ("detector", "classifier", "tags", "depth", "behaviour")
HEAT_MAPS = 24


def main(argv: list[str]) -> int:
    parser = Parser("bellwether evaluate", description="Measure models on val pictures.")
    parser.add_argument("stage", nargs="?", choices=STAGES, help="default: each that has data, but behaviour")
    parser.add_argument("--data", type=Path, required=True, help="a data set, or a folder of them")
    parser.add_argument("--detector", type=Path, help="rgb, fusion, or an ONNX file to score")
    parser.add_argument("--classifier", type=Path, help="likewise, for species, behaviour and keypoints")
    parser.add_argument("--pose", type=Path, help="an ONNX pose model, for the keypoints")
    parser.add_argument("--visual", type=Path, help="an ONNX visual stream, for behaviour")
    parser.add_argument("--kinematic", type=Path, help="an ONNX kinematic stream, for behaviour")
    parser.add_argument("--depth", type=Path, help="an ONNX depth model, or a folder of depth maps")
    parser.add_argument("--heat-maps", type=Path, metavar="DIR", help="draw the detector's Grad-CAM into DIR")
    parser.add_argument("--tags", type=Path, metavar="DIR", help="a folder of tag models to score")
    parser.add_argument("--split", choices=("val", "test"), default="val", help="which pictures to score on")
    parser.add_argument(
        "--plots", type=Path, metavar="DIR", help="draw curves and confusion matrices into DIR"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    options = parser.parse_args(argv)
    if options.split != "val" and options.stage not in ("detector", "classifier", "tags"):
        parser.error("--split needs one of the stages detector, classifier and tags")
    stages = [stage for stage in STAGES if stage in STAGES[:2] or (options.data / stage).is_dir()]
    return print_outcome(lambda: _report([options.stage] if options.stage else stages, options))


def _report(stages: list[str], options: argparse.Namespace) -> str:
    figures = {stage: _score(stage, options) for stage in stages}
    if options.plots:
        from vision.training.plots import draw_figures

        draw_figures(figures, options.plots)
    return json.dumps(figures) if options.json else "\n".join(_lines(figures))


def _score(stage: str, options: argparse.Namespace) -> dict[str, Any]:
    if stage == "detector":
        detector, pictures = (
            AnimalDetector(options.detector, depth=options.depth),
            val_pictures(options.data, options.split),
        )
        if options.heat_maps:
            _draw_heat_maps(detector, pictures, options.heat_maps)
        return score_detector(detector, pictures, curve=bool(options.plots))
    if stage == "depth":
        folder = options.data / "depth" if (options.data / "depth/pairs.csv").exists() else options.data
        return score_depth(EstimatedDepth(options.depth), read_pairs(folder, "val"))
    if stage == "classifier":
        return score_classifier(
            Describer(options.classifier, options.pose, options.visual),
            val_pictures(options.data, options.split),
            full=True,
        )
    if stage == "behaviour":
        describer = Describer(options.classifier, options.pose, options.visual)
        detector = AnimalDetector(options.detector, depth=options.depth)
        return score_behaviour(options.data, detector, describer, options.kinematic)
    job = options.data, options.tags, options.split
    return tag_evaluation.evaluate(*job) | paper_figures(*job, curve=bool(options.plots))


def _draw_heat_maps(detector: AnimalDetector, pictures: list[Picture], folder: Path) -> None:
    try:
        from vision.training.litestar.heat import draw_heat_maps

        draw_heat_maps(detector, pictures[:: max(1, math.ceil(len(pictures) / HEAT_MAPS))], folder)
    except ModuleNotFoundError as error:
        raise ModelError(
            f'Heat maps need {error.name}. In the checkout, run: pip install ".[train]"'
        ) from error
    except OSError as error:
        raise DataError(f"The heat maps cannot be written into {folder}: {error.strerror}.") from error


def _lines(figures: dict[str, Any], indent: str = "") -> Iterator[str]:
    for name, value in figures.items():
        if isinstance(value, dict):
            yield indent + name
            yield from _lines(value, indent + "  ")
        elif name != "curve":
            yield f"{indent + name:36}{value}"
