"""Pictures and videos made from a file, for people to look at."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter
from PIL import Image

from vision.video.bookmarks import bookmark_before
from vision.video.clock import SECOND, milliseconds
from vision.video.errors import NO_PICTURE, MediaError
from vision.video.layout import Layout, survey
from vision.video.photo import read_photo
from vision.video.reader import Reader

LONGEST_SIDE = 1920
_SHORTEST_FRAME_MS = 25  # faster video loses frames in the copy
_MILLISECOND = Fraction(1, 1000)

Painter = Callable[[np.ndarray, float], None]  # draws on the picture shown at a time


def still(path: Path, t: float) -> np.ndarray:
    """The picture on screen at `t` seconds; within a few frames of it for AVI and raw streams."""
    if photo := read_photo(path):
        return photo.image
    layout = survey(path)
    wanted = round(max(t, 0) * SECOND)
    shown = None
    with closing(Reader(path, layout, bookmark_before(path, layout, wanted)).frames()) as frames:
        for time, frame in frames:
            if shown is not None and time > milliseconds(wanted):
                break
            shown = frame
    if shown is None:
        raise MediaError(NO_PICTURE)
    return layout.image(shown)


def write_playable(src: Path, dst: Path, paint: Painter | None = None) -> None:
    """A JPEG of a photo, or a silent H.264 MP4 on the analysis's time axis, at most 1920 pixels a side."""
    photo = read_photo(src)
    with _appearing_whole(dst) as partial:
        if photo is None:
            _transcode(src, partial, paint)
        else:
            if paint:
                paint(photo.image, 0)
            Image.fromarray(photo.image).save(partial, "JPEG", quality=90)


def write_small(image: np.ndarray, dst: Path, side: int = 480) -> None:
    picture = Image.fromarray(image)
    picture.thumbnail((side, side))
    with _appearing_whole(dst) as partial:
        picture.save(partial, "JPEG", quality=80)


@contextmanager
def _appearing_whole(path: Path) -> Iterator[Path]:
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _copy_size(layout: Layout) -> tuple[int, int]:
    """Even, as H.264 in browsers needs."""
    scale = min(1, LONGEST_SIDE / max(layout.width, layout.height))
    return max(2, round(layout.width * scale / 2) * 2), max(2, round(layout.height * scale / 2) * 2)


def _transcode(src: Path, dst: Path, paint: Painter | None) -> None:
    layout = survey(src)
    size = _copy_size(layout)
    step = max(milliseconds(layout.step), 1)
    to_yuv = VideoReformatter()
    with av.open(dst, "w", "mp4", container_options={"movflags": "+faststart"}) as output:
        # Without B-frames, uneven timestamps survive exactly.
        options = {"preset": "superfast", "crf": "24", "bf": "0", "g": "60"}
        stream = output.add_stream("libx264", Fraction(1000, step), options)
        encoder = stream.codec_context
        encoder.width, encoder.height = size
        encoder.pix_fmt, encoder.time_base, encoder.thread_type = "yuv420p", _MILLISECOND, "AUTO"
        encoder.colorspace, encoder.color_range = Colorspace.ITU709, ColorRange.MPEG
        encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        due = 0
        with closing(Reader(src, layout).frames()) as frames:
            for time, frame in frames:
                if time < due:
                    continue
                due = time + _SHORTEST_FRAME_MS
                image = layout.image(frame, size)
                if paint:
                    paint(image, time / 1000)
                copy = to_yuv.reformat(
                    av.VideoFrame.from_ndarray(image, "rgb24"),
                    format="yuv420p",
                    dst_colorspace=Colorspace.ITU709,
                    dst_color_range=ColorRange.MPEG,
                )
                copy.pts, copy.duration, copy.time_base = time, step, _MILLISECOND
                output.mux(stream.encode(copy))
        output.mux(stream.encode())
