"""The process that copies cameras' packets into clips, and takes in watched folders."""

import logging
import signal
import threading

import django

logger = logging.getLogger(__name__)

TICK_SECONDS = 1.0


def run() -> None:
    """Returns once it is asked to stop, with every clip closed."""
    django.setup()
    from django.conf import settings
    from django.db import DatabaseError, connection

    from farm import home
    from workers.recorder.service import Recorder

    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with home.lock(settings.HOME, "recorder"):
        recorder = Recorder()
        while not stopping.is_set():
            try:
                recorder.tick()
            except DatabaseError as error:
                logger.warning("Recording goes on, though the database did not answer: %s", error)
                connection.close()
            stopping.wait(TICK_SECONDS)
        recorder.stop()
