"""The bench's inputs, cut from the user's clip to the sizes that the table names."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import IO

import av
import cv2
import numpy as np
from PIL import Image, ImageOps

from vision.video.layout import survey
from vision.video.reader import Reader

RATE = 25
_SECONDS_TAKEN = 12  # encoding H.265 is slow, so the rest of the length is repeats
_BITS_A_PIXEL = 0.05  # 4.6 Mbit/s at 1440p, as from a camera
_LEAST_BITS = 800_000


def pictures(clip: Path | None, height: int) -> Iterator[np.ndarray]:
    """At 16:9 and RATE. With no clip they are a synthetic pan over blotches, in which there is no animal."""
    size = height * 16 // 9, height
    if clip is None:
        blotches = np.random.default_rng(0).integers(0, 255, (40, 140, 3), np.uint8)
        ground = cv2.resize(blotches, (2 * size[0], height), interpolation=cv2.INTER_CUBIC)
        yield from (ground[:, left : left + size[0]].copy() for left in range(0, size[0], size[0] // 320))
        return
    layout, given = survey(clip), 0
    for time, frame in Reader(clip, layout).frames():
        while given * 1000 <= time * RATE:
            given += 1
            yield np.array(
                ImageOps.pad(Image.fromarray(layout.image(frame)), size, Image.Resampling.BILINEAR)
            )


def encoded(clip: Path | None, folder: Path, height: int, codec: str, seconds: float) -> Path:
    part, whole = folder / f"{height}p.mp4", folder / f"{height}p-{seconds:g}s.mp4"
    if not part.exists():
        with av.open(partial := part.with_suffix(".partial"), "w", "mp4") as output:
            options = {"preset": "superfast", "g": str(2 * RATE)}
            if codec == "libx265":
                options["x265-params"] = "log-level=none:open-gop=0"
            stream = output.add_stream(codec, RATE, options)
            assert isinstance(stream, av.VideoStream)
            encoder = stream.codec_context
            encoder.width, encoder.height = height * 16 // 9, height
            encoder.bit_rate = max(round(_BITS_A_PIXEL * encoder.width * height * RATE), _LEAST_BITS)
            for image in islice(pictures(clip, height), _SECONDS_TAKEN * RATE):
                output.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
            output.mux(stream.encode())
        partial.replace(part)
    loop(part, whole, seconds)
    return whole


def loop(clip: Path, looped: Path, seconds: float) -> None:
    for _ in repeat_into(clip, looped, "mp4", seconds):
        pass


def repeat_into(clip: Path, target: Path | IO[bytes], container: str, seconds: float) -> Iterator[float]:
    """Copies the clip's packets over and over, and gives the time of each before it is written."""
    with av.open(clip) as source, av.open(target, "w", container) as output:
        stream = source.streams.video[0]
        copy, tick = output.add_stream_from_template(stream), stream.time_base or Fraction(1)
        packets = [
            (bytes(packet), packet.pts, packet.dts, packet.duration or 0, packet.is_keyframe)
            for packet in source.demux(stream)
            if packet.pts is not None and packet.dts is not None
        ]
        length = max(pts + shown for _, pts, _, shown, _ in packets) - min(pts for _, pts, *_ in packets)
        for offset in range(0, round(seconds / tick), length):
            for data, pts, dts, shown, is_keyframe in packets:
                yield float((dts + offset) * tick)
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = copy, tick, is_keyframe
                packet.pts, packet.dts, packet.duration = pts + offset, dts + offset, shown
                output.mux(packet)


def drawn_tag(number: int, width: int) -> np.ndarray:
    """A synthetic yellow tag, with a herd mark over its number."""
    image = np.full((200, 200, 3), (110, 90, 70), np.uint8)
    outline = np.array([[85, 15], [115, 15], [125, 55], [180, 75], [180, 180], [20, 180], [20, 75], [75, 55]])
    cv2.fillPoly(image, [outline], (240, 205, 40))
    cv2.putText(image, "UK123456", (42, 102), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (20, 20, 20), 2, cv2.LINE_AA)
    cv2.putText(image, f"{number:05}", (30, 162), cv2.FONT_HERSHEY_SIMPLEX, 1.4, (20, 20, 20), 4, cv2.LINE_AA)
    return cv2.resize(image, (width, width), interpolation=cv2.INTER_AREA)
