"""`bellwether bench`: prints a Markdown table of ratios. It uses scratch folders, never the farm."""

import hashlib
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from vision.commands.parsing import Parser
from vision.video import MediaError, probe
from workers.bench import records, served, stills
from workers.bench.clips import Clips
from workers.bench.rows import Row
from workers.bench.running import Unmeasured

PARTS = ("analyze", "1440p", "frame", "tag", "upload", "live", "idle", "records")


def main(argv: list[str]) -> int:
    parser = Parser("bellwether bench", description="Time Bellwether beside its peers on this computer.")
    parser.add_argument("clip", nargs="?", type=Path, help="a video of animals (default: a synthetic one)")
    parser.add_argument("--seconds", type=int, default=180, help="of video, made by repeating the clip")
    parser.add_argument("--tags", type=Path, nargs="+", default=[], metavar="PHOTO", help="close-ups of tags")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS[:-1], help="default: not records")
    parser.add_argument("--folder", type=Path, help="keeps the inputs for the next run")
    options = parser.parse_args(argv)
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    for path in filter(None, [options.clip, *options.tags]):
        try:
            if probe(path).kind != "video" and path is options.clip:
                parser.error(f"{path} is a photo, not a video")
        except MediaError as error:
            parser.error(f"{path}: {str(error).rstrip('.')}")

    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        inputs = folder / _name_for(options.clip)
        inputs.mkdir(parents=True, exist_ok=True)
        clips = Clips(options.clip, inputs, options.seconds)
        parts: dict[str, Callable[[], Iterator[Row]]] = {
            "analyze": clips.beside_yolo,
            "1440p": clips.beside_decoding,
            "frame": lambda: stills.beside_the_papers(options.clip),
            "tag": lambda: stills.beside_rapidocr(options.tags),
            "upload": lambda: served.upload(clips),
            "live": lambda: served.live(clips),
            "idle": lambda: served.idle(folder),
            "records": lambda: records.measure(folder),
        }
        if not options.clip and set(options.only) - {"tag", "idle", "records"}:
            print("The video is synthetic and shows no animal, which flatters Bellwether. Name a clip.\n")
        print("| Work | Bellwether | Beside | Ratio | Target |\n| --- | ---: | ---: | ---: | --- |")
        for name in options.only:
            print(f"Measuring {name}…", file=sys.stderr)
            try:
                for row in parts[name]():
                    print("|", " | ".join(row.cells()), "|", flush=True)
            except Unmeasured as why:
                print(f"| {name}: not measured, since {why} | | | | |", flush=True)
    return 0


def _name_for(clip: Path | None) -> str:
    """So that a kept folder never serves one clip's inputs for another."""
    if clip is None:
        return "synthetic"
    with clip.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]
