"""Copies a stream's packets into an MP4 file that can be read while it grows, and after a power cut."""

from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

import av

from vision.video.streams import Packet

FRAGMENT_SECONDS = 0.4
SETTLING_SECONDS = 2.0
_TICKS = 90_000
_LONGEST_REORDERING = _TICKS  # how long before it is shown a frame may have to be decoded


class Take:
    """One file, from a keyframe on. `started` is when that frame was filmed, in seconds since 1970."""

    def __init__(
        self, path: Path, first: Packet, reordered: bool, started: float | None = None, finish: bool = True
    ) -> None:
        """With `finish`, closing turns the fragments into an ordinary MP4, in which any player can seek."""
        self.picture, self.seconds = first.picture, 0.0
        self.started = first.arrived if started is None else started
        self.least_delay = float("inf")  # of any packet: what is left of it is the error in `started`
        self._settled, self._zero = started is not None, first.t
        self._lead = _LONGEST_REORDERING if reordered else 0
        self._decoded_at = -self._lead - 1
        options = {
            "movflags": f"+delay_moov+default_base_moof{'+hybrid_fragmented' * finish}",
            "frag_duration": str(round(FRAGMENT_SECONDS * 1e6)),
            "flush_packets": "1",
        }
        self._file = av.open(path, "w", "mp4", container_options=options)
        self._file.metadata["creation_time"] = datetime.fromtimestamp(self.started, UTC).isoformat()
        self._file.metadata["title"] = path.parent.name  # two minutes of darkness are still two files
        self._stream = self._file.add_mux_stream(
            first.picture.codec,
            width=first.picture.width,
            height=first.picture.height,
            time_base=Fraction(1, _TICKS),
        )

    @property
    def settled(self) -> bool:
        """A stream opens with a burst of packets that waited, so `started` is known only after it."""
        return self._settled or self.seconds >= SETTLING_SECONDS

    def time_of(self, packet: Packet) -> float:
        return packet.t - self._zero

    def write(self, packet: Packet) -> None:
        t = self.time_of(packet)
        if t < 0:
            return  # it needs a frame of the file before
        if not self.settled:
            self.started = min(self.started, packet.arrived - t)
        self.least_delay = min(self.least_delay, packet.arrived - t - self.started)
        self.seconds = max(self.seconds, t)
        # RTSP says when to show a frame but not when to decode it, which MP4 must be told.
        decoded_at = max(self._decoded_at + 1, round(self.seconds * _TICKS) - self._lead)
        copy = av.Packet(packet.data)
        copy.stream, copy.time_base, copy.is_keyframe = self._stream, Fraction(1, _TICKS), packet.keyframe
        copy.dts, copy.pts = decoded_at, max(round(t * _TICKS), decoded_at)
        copy.duration = _TICKS // 25  # counts only for the last frame, which would otherwise be dropped
        self._decoded_at = decoded_at
        self._file.mux(copy)

    def close(self) -> None:
        """On a full disk, the fragments that were written stay readable."""
        with suppress(av.FFmpegError, OSError):
            self._file.close()
