"""Looks at watched folders from a thread of its own, since a network share can hang and copying is slow."""

import logging
import threading

from django.db import connection
from django.utils import timezone

from farm.footage.cameras import recording
from farm.footage.cameras.folders import Folder
from farm.footage.cameras.models import Camera
from workers.recorder.timing import Timing

logger = logging.getLogger(__name__)


class FolderWatcher:
    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self._watched: dict[int, tuple[threading.Thread, Folder]] = {}
        self._stopping = threading.Event()

    def watch(self, camera: Camera) -> None:
        thread, folder = self._watched.get(camera.pk, (None, None))
        if not (thread and folder and thread.is_alive()):
            folder = Folder(self._timing.settle)
            thread = threading.Thread(target=self._watch, args=[camera, folder], daemon=True)
            self._watched[camera.pk] = thread, folder
            thread.start()
        elif folder.is_copying:
            recording.note(camera, timezone.now(), "", camera.paused)

    def stop(self) -> None:
        self._stopping.set()

    def _watch(self, camera: Camera, folder: Folder) -> None:
        """Ends when the camera is switched off or pointed elsewhere."""
        unchanged = Camera.objects.filter(pk=camera.pk, enabled=True, folder=camera.folder)
        try:
            while not self._stopping.is_set() and (current := unchanged.first()):
                folder.scan(current)
                self._stopping.wait(self._timing.scan)
        except Exception:
            logger.exception("The folder of %s could not be taken in", camera)
            self._stopping.wait(10 * self._timing.scan)
        finally:
            connection.close()
