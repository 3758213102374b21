"""`bellwether analyze`: the whole pipeline on files, with no database."""

import argparse
import io
import os
import sys
import tempfile
from pathlib import Path

from tqdm import tqdm

from vision.behaviour.fusion import DEFAULT_MIX, MIXES
from vision.commands.parsing import Parser
from vision.pipeline import Pipeline
from vision.render import free_name, render
from vision.report import Report
from vision.runtime import ModelError
from vision.video import MediaError, probe


def main(argv: list[str]) -> int:
    options = _parser().parse_intermixed_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name need not be text
    try:
        pipeline = Pipeline(
            options.detector,
            options.min_score,
            depth=options.depth,
            classifier=options.classifier,
            pose=options.pose,
            visual=options.visual,
            kinematic=options.kinematic,
            tags=options.tags,
            streams=options.streams,
        )
        if options.render:
            options.render.mkdir(parents=True, exist_ok=True)
    except ModelError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{options.render} cannot be used as a folder: {error.strerror}.")
    status = 0
    for file in options.files:
        try:
            _analyze(pipeline, file, options.json, options.render)
        except (MediaError, ModelError) as error:
            status = _fail(f"{file}: {error}")
        except BrokenPipeError:  # the reader has had enough; keep Python from complaining as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        except OSError as error:
            status = _fail(f"{file}: The results cannot be written: {error.strerror}.")
        except KeyboardInterrupt:
            return 130
    return status


def _parser() -> argparse.ArgumentParser:
    parser = Parser(
        "bellwether analyze", description="Find animals, their behaviour and their tags in videos and photos."
    )
    parser.add_argument("files", nargs="+", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line, per file")
    parser.add_argument(
        "--min-score", type=score, metavar="S", help="report every detection scoring at least S (0 to 1)"
    )
    parser.add_argument("--render", type=Path, metavar="DIR", help="write annotated copies into DIR")
    parser.add_argument("--detector", type=Path, metavar="FILE", help="rgb, fusion, or an ONNX file")
    parser.add_argument(
        "--depth",
        type=Path,
        metavar="PATH",
        help="for a fusion detector: an ONNX depth model, or a folder of depth maps",
    )
    parser.add_argument("--classifier", type=Path, metavar="FILE", help="use this ONNX classifier")
    parser.add_argument("--tags", type=Path, metavar="DIR", help="use the tag models in DIR")
    parser.add_argument("--pose", type=Path, metavar="FILE", help="take keypoints from this ONNX model")
    parser.add_argument(
        "--visual", type=Path, metavar="FILE", help="use this ONNX model as the visual stream"
    )
    parser.add_argument("--kinematic", type=Path, metavar="FILE", help="likewise, as the kinematic stream")
    parser.add_argument(
        "--streams", choices=MIXES, default=DEFAULT_MIX, help="what decides behaviour (default: %(default)s)"
    )
    return parser


def score(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"{text} is not between 0 and 1")
    return float(text)


def _analyze(pipeline: Pipeline, file: str, as_json: bool, folder: Path | None) -> None:
    path = Path(file)
    info = probe(path)
    with tempfile.TemporaryFile() as spool:
        report = Report(file, info, spool)
        terminal = sys.stderr.isatty()  # a log gets a line only now and then, and none for a quick file
        with tqdm(
            desc=path.name,
            total=info.duration and round(info.duration),
            unit="s",
            leave=False,
            delay=1 if terminal else 10,
            mininterval=0.2 if terminal else 10,
        ) as bar:
            for span in pipeline.analyze(path, lambda t: bar.update(int(t) - bar.n)):
                report.add(span)
        if report.cut_off:
            rest = f"after {report.duration:.1f} s" if info.kind == "video" else "of the picture's last part"
            _say(f"{file}: The file is cut off or damaged; nothing {rest} could be read.")
        if folder:
            target = free_name(folder, path, info)
            render(path, target, info, report.frames(), report.tracks)
            report.rendered = str(target)
        if as_json:
            report.write_json(sys.stdout)
        else:
            print(report.summary())
        sys.stdout.flush()


def _say(message: str) -> None:
    print(message.replace("\n", "\\n"), file=sys.stderr)


def _fail(message: str) -> int:
    _say(message)
    return 1
