"""Divides a worker's time among the cameras whose turns it takes at once."""

import threading
import time


class SharedClock:
    """All the turns begin together. Each second is shared by those that have not ended."""

    def __init__(self, turns: int = 1) -> None:
        self._running, self._share, self._read_at = turns, 0.0, time.monotonic()
        self._lock = threading.RLock()

    def seconds(self) -> float:
        """What a turn that is still running has cost."""
        with self._lock:
            now = time.monotonic()
            self._share += (now - self._read_at) / self._running
            self._read_at = now
            return self._share

    def end_turn(self) -> None:
        with self._lock:
            self.seconds()
            self._running -= 1
