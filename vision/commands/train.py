"""`bellwether train`: fine-tunes a bundled model on labelled pictures, or trains one afresh."""

import argparse
import math
from pathlib import Path

from vision.commands.outcome import print_outcome
from vision.commands.parsing import Parser
from vision.training.litestar.configuration import NETWORKS

BEHAVIOUR_STAGES = ("kinematic", "pose", "visual")  # these always start afresh


def main(argv: list[str]) -> int:
    parser = Parser("bellwether train", description="Train a model on labelled pictures.")
    parser.add_argument("stage", choices=("detector", "classifier", "tags", *BEHAVIOUR_STAGES))
    parser.add_argument("--data", type=Path, required=True, help="a folder with train.json in COCO format")
    parser.add_argument("--minutes", type=_minutes, required=True, help="how long to train")
    parser.add_argument("--out", type=Path, required=True, help="the ONNX file to write; for tags, a folder")
    parser.add_argument(
        "--afresh", action="store_true", help="start from ImageNet weights (a download), not the bundled ones"
    )
    parser.add_argument(
        "--network",
        choices=NETWORKS,
        help="a detector of the DRG-LiteStar-YOLO family; all but fusion start afresh",
    )
    parser.add_argument("--depth", type=Path, help="an ONNX depth model to use in place of the bundled one")
    parser.add_argument("--yolo", metavar="MODEL", help="what pose starts from, such as yolo11m-pose.pt")
    parser.add_argument("--paper", action="store_true", help="for tags: Small-YOLOv5s, DBNet and CRNN")
    parser.add_argument("--plots", type=Path, metavar="DIR", help="write the loss and rate curves into DIR")
    options = parser.parse_args(argv)
    if options.plots and options.stage == "pose":
        parser.error("pose is trained by Ultralytics' own loop, which --plots cannot follow")
    if options.paper and options.stage != "tags":
        parser.error("--paper chooses tag networks")
    if options.network and options.stage != "detector":
        parser.error("--network chooses a detector")
    if options.depth and not (options.network and NETWORKS[options.network].depth):
        parser.error("--depth needs a --network that uses depth, such as fusion")
    if options.yolo and options.stage != "pose":
        parser.error("--yolo chooses a pose model")
    return print_outcome(lambda: _train_and_plot(options) if options.plots else _train(options), "Training")


def _train_and_plot(options: argparse.Namespace) -> str:
    from vision.training.curves import recording

    with recording(options.plots):
        return _train(options)


def _train(options: argparse.Namespace) -> str:
    job = options.stage, options.data, options.minutes, options.out
    if options.stage in BEHAVIOUR_STAGES:
        from vision.training.behaviour.run import train_stream

        return train_stream(*job, options.yolo)
    if options.stage == "tags":
        from vision.training.tags.run import train_tags

        return train_tags(options.data, options.minutes, options.out, options.afresh, options.paper)
    from vision.training.run import train

    return train(*job, options.afresh, options.network, options.depth)


def _minutes(text: str) -> float:
    minutes = float(text)
    if not 0 < minutes < math.inf:
        raise argparse.ArgumentTypeError("must be a number above zero")
    return minutes
