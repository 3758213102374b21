"""`analyze` on whole clips, beside YOLO on OpenVINO and beside decoding alone."""

import json
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from workers.bench import footage
from workers.bench.rows import Row
from workers.bench.running import BELLWETHER, PEERS, Run, Unmeasured, require, timed


class Clips:
    """The inputs and the runs that several rows share."""

    def __init__(self, clip: Path | None, folder: Path, seconds: float) -> None:
        self.clip, self.folder, self.seconds = clip, folder, seconds

    @cached_property
    def small(self) -> Path:
        return footage.encoded(self.clip, self.folder, 360, "libx264", self.seconds)

    @cached_property
    def analysed(self) -> Run:
        return timed(*BELLWETHER, "analyze", "--json", self.small)

    @cached_property
    def animals(self) -> int:
        return int(json.loads(self.analysed.output)["head_count"])

    @cached_property
    def peer(self) -> Run:
        """Its output is how many times faster than the video it ran, once started."""
        require("ultralytics", "openvino", "lap")
        timed(*PEERS, "export", self.folder)
        return timed(*PEERS, "track", self.folder, self.small, self.animals)

    def beside_yolo(self) -> Iterator[Row]:
        work = f"`analyze`, {self.seconds:g} s of 360p with {self.animals} animals, beside YOLO11n"
        yield Row(work, self.analysed.seconds, self.peer.seconds, "s", most=0.5)

    def beside_decoding(self) -> Iterator[Row]:
        if not shutil.which("ffmpeg"):
            raise Unmeasured("it needs ffmpeg")
        large = footage.encoded(self.clip, self.folder, 1440, "libx265", self.seconds)
        ours = timed(*BELLWETHER, "analyze", "--json", large)
        decoding = timed("ffmpeg", "-nostdin", "-v", "error", "-i", large, "-f", "null", "-")
        yield Row("The same at 1440p H.265, beside decoding it", ours.seconds, decoding.seconds, "s", most=2)
        yield Row("Its peak memory, beside the limit", ours.megabytes, 600, "MB", most=1)
