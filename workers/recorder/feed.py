"""One camera's stream, copied into clips by a thread that never waits for the database."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice

from farm.footage.models import Clip
from vision.video.streams import Packet, StreamError, packets
from vision.video.writing import Take
from workers.recorder.timing import Timing

logger = logging.getLogger(__name__)

_DRIFT = 0.75  # seconds between a camera's clock and the server's, at which the next clip is set right
_JUMP = 3.0  # seconds by which a timestamp may be out of step before the stream is taken to start anew
_NOT_LIVE = 30.0  # seconds ahead of the clock
_LONGEST_GROUP = 3000  # packets from one keyframe to the next


@dataclass(eq=False)
class Recording:
    """A clip as the feed sees it. Only the feed's threads write to it."""

    clip: Clip
    take: Take
    substream: Take | None = None
    duration: float | None = None  # set once the file is closed


class Feed:
    def __init__(self, address: str, substream: str, timing: Timing) -> None:
        self.recordings: deque[Recording] = deque()  # those that the database has yet to hear the end of
        self.last_packet_at: float | None = None
        self.fault = self.substream_fault = ""
        self.paused = False
        self._timing = timing
        self._current: Recording | None = None
        self._stopping = threading.Event()
        self._writing = threading.Lock()
        self._threads = [
            threading.Thread(target=self._keep_connected, args=each, daemon=True)
            for each in ((address, self._record, "fault"), (substream, self._shadow, "substream_fault"))
            if each[0]
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Closes the clip at once. A thread that waits for a dead camera ends when its wait does."""
        self._stopping.set()
        with self._writing:
            self._finish()

    def _keep_connected(self, address: str, use: Callable[[Iterator[Packet], bool], None], note: str) -> None:
        pause = self._timing.first_retry
        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                with closing(packets(address, self._timing.patience)) as stream:
                    head = list(islice(stream, 5))
                    setattr(self, note, "")
                    use(chain(head, stream), head != sorted(head, key=lambda packet: packet.t))
            except StreamError as error:
                setattr(self, note, str(error))
            except OSError as error:
                setattr(self, note, f"The video could not be stored: {error.strerror}.")
            except Exception as error:  # whatever a camera sends, its thread must live to try again
                logger.error("A recording stopped with %s.", type(error).__name__)
                setattr(self, note, "The stream could not be recorded.")
            if time.monotonic() - began > 3 * self._timing.last_retry:
                pause = self._timing.first_retry
            self._stopping.wait(pause)
            pause = min(2 * pause, self._timing.last_retry)

    def _record(self, stream: Iterator[Packet], reordered: bool) -> None:
        before: Packet | None = None
        try:
            for packet in stream:
                with self._writing:
                    if self._stopping.is_set():
                        return
                    if before and _jumps(before, packet):
                        self._finish()
                    elif before and packet.t < before.t:
                        reordered = True
                    self._copy(packet, reordered)
                before, self.last_packet_at = packet, packet.arrived
        finally:
            with self._writing:
                self._finish()

    def _copy(self, packet: Packet, reordered: bool) -> None:
        started = None
        if self.paused:
            self._finish()
            return
        if packet.keyframe and self._current:
            take = self._current.take
            length = take.time_of(packet)
            if take.least_delay < -_NOT_LIVE:
                raise StreamError("That address gives a recording, not a live stream.")
            if length >= self._timing.clip or packet.picture != take.picture:
                started = take.started + length + (take.least_delay if abs(take.least_delay) > _DRIFT else 0)
                self._finish(length)
        if packet.keyframe and not self._current:
            clip = Clip()
            clip.folder.mkdir(parents=True)
            self._current = Recording(clip, Take(clip.original, packet, reordered, started))
            self.recordings.append(self._current)
        if self._current:
            self._current.take.write(packet)

    def _finish(self, length: float | None = None) -> None:
        recording, self._current = self._current, None
        if recording:
            recording.take.close()
            recording.duration = length or recording.take.seconds

    def _shadow(self, stream: Iterator[Packet], reordered: bool) -> None:
        """Gives each clip the same seconds of the substream, from the keyframe before the clip starts."""
        group: list[Packet] = []
        take = recording = None
        try:
            for packet in stream:
                if self._stopping.is_set():
                    return
                if group and (_jumps(group[-1], packet) or packet.picture != group[-1].picture):
                    return
                if take:
                    take.write(packet)
                group.append(packet)
                if (current := self._current) is not recording:
                    if take:
                        take.close()
                    take, recording = None, current
                    if current and not current.substream and group[0].keyframe:
                        take = Take(current.clip.substream_file, group[0], reordered, finish=False)
                        for each in group:
                            take.write(each)
                        current.substream = take
                if packet.keyframe or len(group) > _LONGEST_GROUP:
                    # The group before is kept too, since the main stream may be a little behind.
                    keyframes = [index for index, each in enumerate(group) if each.keyframe]
                    group = group[keyframes[-2:][0] :] if packet.keyframe else [packet]
        finally:
            if take:
                take.close()


def _jumps(before: Packet, packet: Packet) -> bool:
    step = packet.t - before.t
    return step < -_JUMP / 2 or step > max(packet.arrived - before.arrived, 0) + _JUMP
