"""Repeats the ablation, or the training of the bundled depth-fusion detector."""

import argparse
import json
from pathlib import Path

from vision.runtime import bundled
from vision.training.coco import read_pictures
from vision.training.depth.network import bundled_estimator
from vision.training.evaluation import average_precision, val_pictures
from vision.training.litestar.ablation import RUNS, SIZE, detect_all, train_run
from vision.training.litestar.fusion_recipe import train_fusion
from vision.training.litestar.storage import load_detector, save_litestar
from vision.training.run import check_destination
from vision.training.scenes import Scenes


def main() -> None:
    parser = argparse.ArgumentParser("python -m vision.training.litestar", description=__doc__)
    jobs = parser.add_subparsers(dest="job", required=True)
    ablation, fusion = jobs.add_parser("ablation"), jobs.add_parser("fusion")
    for job in (ablation, fusion):
        job.add_argument("prepared", type=Path, help="what vision.training.prepare wrote")
    ablation.add_argument("--steps", type=int, required=True, help="for each network")
    ablation.add_argument("--skip", type=int, default=0, help="how many networks a stopped run has printed")
    fusion.add_argument("--minutes", type=float, required=True)
    ablation.add_argument("--data", type=Path, required=True, help="the data sets whose val splits score it")
    fusion.add_argument("--out", type=Path, required=True, help="the ONNX file to write, beside its card")
    options = parser.parse_args()

    pictures, estimator = read_pictures(options.prepared / "train.json"), bundled_estimator()
    if options.job == "ablation":
        val = [picture for picture in val_pictures(options.data) if picture.exhaustive]
        scenes = Scenes(pictures, SIZE)
        for run in RUNS[options.skip :]:
            found = detect_all(run, train_run(run, scenes, estimator, options.steps), val, estimator)
            figures = average_precision(list(zip(val, found, strict=True)))
            print(json.dumps({"run": str(run), "steps": options.steps, **figures}), flush=True)
    else:
        check_destination(options.out)
        network = train_fusion(load_detector(bundled("detector")), estimator, pictures, options.minutes)
        origin = {
            "training_data": [f"{len(pictures)} prepared pictures"],
            "recipe": [f"{options.minutes:g} minutes inside the bundled RGB detector, which is frozen"],
        }
        save_litestar(network, options.out, origin)


if __name__ == "__main__":
    main()
