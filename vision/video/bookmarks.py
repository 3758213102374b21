"""Places in a video from which decoding can start, and how to get back to one quickly."""

import mmap
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain, dropwhile
from pathlib import Path
from typing import Any

import av

from vision.video.clock import SECOND, Clock
from vision.video.container import Source, open_source
from vision.video.errors import MediaError, open_bytes
from vision.video.layout import Layout, packet_stamp

_CLUSTER = b"\x1f\x43\xb6\x75"
_LEAD_IN = 8192  # in a program stream a frame may start inside a packet, so the parser needs a run-up


@dataclass
class Bookmark:
    """A keyframe's packet, and the clock as it stood once that frame was shown."""

    position: int
    size: int
    ticks: int | None  # the packet's own timestamp
    clock: Clock

    @classmethod
    def of(cls, packet: av.Packet[av.VideoStream], clock: Clock) -> Bookmark | None:
        if not packet.is_keyframe or packet.pos is None:
            return None
        return cls(packet.pos, packet.size, packet.pts if packet.dts is None else packet.dts, replace(clock))

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Bookmark:
        return cls(**{**saved, "clock": Clock(**saved["clock"])})


@contextmanager
def packets_from(
    path: Path, bookmark: Bookmark | None
) -> Iterator[tuple[Source, Iterator[av.Packet[av.VideoStream]]]]:
    """The packets from a bookmark on. If a jump misses it, they are skipped one by one, undecoded."""
    for jump in (True, False):
        with open_source(path) as source:
            if bookmark is None:
                yield source, source.packets()
                return
            if jump:
                with suppress(av.FFmpegError):
                    _jump(source, bookmark)
            packets = source.packets()
            first = next((packet for packet in packets if (packet.pos or 0) >= bookmark.position), None)
            if first is not None and (first.pos, first.size) == (bookmark.position, bookmark.size):
                yield source, chain([first], packets)
                return
    raise MediaError("The file changed while it was being read.")


def _jump(source: Source, bookmark: Bookmark) -> None:
    """By bytes where the format allows: that needs no index, and timestamps may repeat."""
    container, stream = source.container, source.stream
    if source.format in ("mov", "asf"):
        container.seek(bookmark.ticks or 0, stream=stream)
    elif source.format == "matroska":
        container.seek(0, stream=stream)  # takes the demuxer out of the cluster it is in
        with open_bytes(source.path) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            cluster = data.rfind(_CLUSTER, 0, bookmark.position)
        container.seek(cluster, unsupported_byte_offset=True)
    elif source.format == "avi":
        container.seek(0, stream=stream)
        container.seek(bookmark.position - 8, unsupported_byte_offset=True)  # the chunk's header
    else:
        lead_in = _LEAD_IN if source.format == "mpeg" else 0
        container.seek(max(0, bookmark.position - lead_in), unsupported_byte_offset=True)


def skim(source: Source, layout: Layout) -> Iterator[tuple[Clock, Bookmark | None]]:
    """Runs the clock over the packets without decoding them.

    Where timestamps jump or give only the order of decoding, it can be a few frames out.
    """
    clock = layout.clock()
    for packet in dropwhile(lambda packet: not packet.is_keyframe, source.packets()):
        if packet.is_discard:
            continue
        stamp = packet_stamp(source, packet) if layout.timed else None
        shown_earlier = stamp is not None and clock.stamp is not None and stamp < clock.stamp
        if packet.is_keyframe or not shown_earlier:
            clock.tick(stamp)
            yield clock, Bookmark.of(packet, clock)


def bookmark_before(path: Path, layout: Layout, time: int) -> Bookmark | None:
    """The last keyframe up to `time`; None stands for the start of the file."""
    found = None
    with open_source(path) as source:
        marks = skim(source, layout)
        clock, first = next(marks, (layout.clock(), None))
        if source.format == "mov" and layout.timed:  # always indexed, and never jumps back
            ticks = int((time - clock.offset) / SECOND / float(source.stream.time_base))
            with suppress(av.FFmpegError):
                source.container.seek(ticks, stream=source.stream)
        for clock, bookmark in marks:
            if clock.time > time:
                break
            found = bookmark or found
    # A seek back to the first keyframe runs the clock over it twice.
    return None if found and first and found.position == first.position else found
