"""`bellwether convert`: data sets between layouts, and Ultralytics checkpoints into served models."""

import argparse
import math
import shutil
from pathlib import Path

from vision.commands.outcome import print_outcome
from vision.commands.parsing import Parser
from vision.runtime import ModelError, card_path
from vision.training.coco import DataError
from vision.training.datasets import converting


def main(argv: list[str]) -> int:
    parser = Parser("bellwether convert", description="Convert a data set, or an Ultralytics model.")
    kinds = parser.add_subparsers(dest="kind", required=True, parser_class=Parser)
    data = kinds.add_parser("data", help="from COCO, YOLO, Labelme, CEID-D or CEGD-R")
    data.add_argument("sources", type=Path, nargs="+", metavar="SOURCE", help="several are merged")
    data.add_argument("--out", type=Path, required=True, help="a new folder")
    data.add_argument("--to", choices=converting.LAYOUTS, default="coco", help="train and evaluate take coco")
    data.add_argument(
        "--split", type=_shares, default="6:2:2", help="train:val:test, for a set with no splits"
    )
    model = kinds.add_parser("model", help="from a YOLO detector or pose checkpoint that you trust")
    model.add_argument("source", type=Path, metavar="CHECKPOINT")
    model.add_argument("--out", type=Path, required=True, help="the ONNX file to write")
    model.add_argument("--classes", nargs="+", help="those to keep; default: its livestock, or else all")
    model.add_argument("--keypoints", type=int, nargs="+", help="its number for each of Bellwether's eleven")
    model.add_argument(
        "--size", type=int, choices=range(32, 2049, 32), metavar="PIXELS", help="its input side"
    )
    options = parser.parse_args(argv)
    return print_outcome(lambda: _data(options) if options.kind == "data" else _model(options))


def _data(options: argparse.Namespace) -> str:
    if options.out.exists():
        raise DataError(f"{options.out} exists already. Name a new folder.")
    splits = converting.merge([converting.read(source) for source in options.sources], options.split)
    if not splits:
        raise DataError("There are no pictures to convert.")
    try:
        written = converting.write(splits, options.to, options.out)
    except BaseException:
        shutil.rmtree(options.out, ignore_errors=True)
        raise
    pictures = [picture for part in written.values() for picture in part]
    animals, tags = sum(len(one.labels) for one in pictures), sum(len(one.tags) for one in pictures)
    counts = ", ".join(f"{len(part)} {split}" for split, part in written.items())
    line = f"Wrote {counts} pictures to {options.out}, with {animals} animals and {tags} tags."
    if options.to == "yolo":
        left_out = sum(map(len, splits.values())) - len(pictures)
        line += f" YOLO holds no behaviours or numbers; {left_out} partly labelled pictures were left out."
    return line


def _model(options: argparse.Namespace) -> str:
    from vision.training.run import check_destination
    from vision.training.ultralytics_models import convert

    if options.out.suffix != ".onnx":
        raise ModelError(f"--out must name an ONNX file, such as barn.onnx, not {options.out}.")
    check_destination(options.out)
    stage = convert(options.source, options.out, options.classes, options.keypoints, options.size)
    return f"Wrote {options.out} and {card_path(options.out)}. Use it with --{stage}, or upload both."


def _shares(text: str) -> tuple[float, ...]:
    shares = tuple(map(float, text.split(":")))
    if len(shares) != 3 or min(shares) < 0 or not 0 < sum(shares) < math.inf:
        raise argparse.ArgumentTypeError("must be three shares, such as 8:1:1")
    return shares
