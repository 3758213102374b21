"""Keeps a set of processes running, and takes them along when it ends.

They are forked, so that they share the memory of the code loaded so far and start at once. The supervisor
must therefore hold no model, thread or database connection.
"""

import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

logger = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 30
HEALTHY_SECONDS = 60
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def die_with_supervisor(lifeline: int = 0) -> None:
    """Only the supervisor holds the pipe's other end, so it closes even on kill -9."""

    def watch() -> None:
        os.read(lifeline, 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


def _keep_only(descriptors: set[int]) -> None:
    """The supervisor's locks and port must be free the moment that it ends."""
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in set(map(int, os.listdir("/dev/fd"))) - descriptors - {1, 2, null}:  # noqa: PTH208
        # Not closed, since its number would be reused while some inherited object still has it.
        os.dup2(null, descriptor, inheritable=descriptor == 0)


class Child:
    """Runs `work` in a process group of its own. `grace` is how long it gets to stop."""

    def __init__(
        self, name: str, work: Callable[[], None], descriptors: Sequence[int] = (), grace: float = 0
    ) -> None:
        self.name = name
        self.grace = grace
        self._work = work
        self._descriptors = descriptors
        self._pid = self._lifeline = 0
        self._status: int | None = None
        self._started_at = self._start_at = self._pause = 0.0
        self.last_status: int | None = None
        self.deaths = 0

    def keep_running(self) -> None:
        now = time.monotonic()
        if not self._pid:
            if now >= self._start_at:
                self._start()
        elif self._has_ended():
            self.stop()
            self.last_status = self._status
            if self._status == 0:  # it asks to be replaced
                return
            self.deaths += 1
            was_healthy = now - self._started_at > HEALTHY_SECONDS
            self._pause = 0.5 if was_healthy else min(2 * self._pause + 0.5, LONGEST_PAUSE_SECONDS)
            self._start_at = now + self._pause
            logger.warning("The %s process ended with status %s. Starting it again.", self.name, self._status)

    def _has_ended(self) -> bool:
        if self._status is None:
            pid, status = os.waitpid(self._pid, os.WNOHANG)
            self._status = os.waitstatus_to_exitcode(status) if pid else None
        return self._status is not None

    def _start(self) -> None:
        self._started_at, self._status = time.monotonic(), None
        lifeline, self._lifeline = os.pipe()
        self._pid = os.fork()
        if not self._pid:
            self._run(lifeline)
        os.close(lifeline)

    def _run(self, lifeline: int) -> NoReturn:
        try:
            # Not a session of its own: Linux shares cores evenly between sessions, whatever their niceness.
            os.setpgid(0, 0)
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            _keep_only({lifeline, *self._descriptors})
            with suppress(OSError):  # the name that `top` shows
                Path("/proc/self/comm").write_text(f"bw-{self.name}")
            die_with_supervisor(lifeline)
            self._work()
        except Exception:
            logger.exception("The %s process failed", self.name)
        finally:
            os._exit(1)

    def stop(self) -> None:
        if not self._pid:
            return
        if self.grace and not self._has_ended():
            os.kill(self._pid, signal.SIGTERM)
            deadline = time.monotonic() + self.grace
            while not self._has_ended() and time.monotonic() < deadline:
                time.sleep(0.02)
        os.close(self._lifeline)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, signal.SIGKILL)
        if self._status is None:
            os.waitpid(self._pid, 0)
        self._pid = 0


def supervise(children: Sequence[Child], on_tick: Callable[[], None]) -> None:
    """Returns after Ctrl+C, a request to terminate, or the terminal closing."""
    received: list[int] = []
    for number in STOP_SIGNALS:
        # nohup ignores the hang-up, and that choice stands.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, frame: received.append(number))
    # Collecting garbage writes to every object, which would give each child a copy of its own.
    gc.freeze()
    try:
        while not received:
            for child in children:
                child.keep_running()
            on_tick()
            time.sleep(0.2)
    finally:
        for child in children:
            child.stop()
