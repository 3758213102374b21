"""Thin Celery tasks for alerts."""

import threading
from collections.abc import Callable

from farm.alerts import checks
from farm.alerts.delivery import sending
from workers.app import every

_sending, _judging = threading.Lock(), threading.Lock()


def _unless_under_way(lock: threading.Lock, work: Callable[[], None]) -> None:
    """Overlapping would do no harm, except that a dead mail server could take every thread."""
    if lock.acquire(blocking=False):
        try:
            work()
        finally:
            lock.release()


@every(10)
def check_and_send() -> None:
    try:
        checks.quick()
    finally:
        _unless_under_way(_sending, sending.send_due)


@every(60)
def judge_herd() -> None:
    _unless_under_way(_judging, checks.herd)
