"""Keeps a feed running for each enabled camera, and tells the database what the feeds have written."""

import shutil
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from farm.footage import space
from farm.footage.cameras import addresses, recording, turns
from farm.footage.cameras.models import Camera
from farm.sealing import WrongKey
from workers.recorder.folders import FolderWatcher
from workers.recorder.timing import Timing

if TYPE_CHECKING:
    from workers.recorder.feed import Feed, Recording

_SHORTEST_CLIP = 0.5  # seconds


class Recorder:
    def __init__(self, timing: Timing | None = None) -> None:
        self._timing = timing or Timing()
        self._feeds: dict[int, tuple[tuple[str, ...], Feed]] = {}  # with the settings that each began with
        self._stopped: list[tuple[int, Feed]] = []
        self._folders = FolderWatcher(self._timing)
        self._recovered = False

    def tick(self) -> None:
        if not self._recovered:
            recording.close_abandoned()
            self._recovered = True
        cameras = {camera.pk: camera for camera in Camera.objects.filter(enabled=True).defer("view")}
        paused = bool(cameras) and space.is_low()
        for pk, (settings, _) in list(self._feeds.items()):
            if pk not in cameras or settings != _settings_of(cameras[pk]):
                self._stop(pk)
        self._report_stopped()
        for camera in cameras.values():
            if camera.url:
                self._follow(camera, paused)
            else:
                self._folders.watch(camera)
        turns.offer_all()

    def stop(self) -> None:
        for pk in list(self._feeds):
            self._stop(pk)
        self._report_stopped()
        self._folders.stop()

    def _stop(self, pk: int) -> None:
        _, feed = self._feeds.pop(pk)
        feed.stop()
        self._stopped.append((pk, feed))

    def _report_stopped(self) -> None:
        while self._stopped:
            _report_clips(*self._stopped[0])
            del self._stopped[0]

    def _follow(self, camera: Camera, paused: bool) -> None:
        if camera.pk not in self._feeds:
            from workers.recorder.feed import Feed  # it brings FFmpeg, which a farm without cameras is spared

            try:
                feed = Feed(*addresses.opened(camera), self._timing)
            except WrongKey:
                recording.note(camera, None, addresses.LOST_PASSWORD, paused)
                return
            feed.paused = paused
            feed.start()
            self._feeds[camera.pk] = _settings_of(camera), feed
        feed = self._feeds[camera.pk][1]
        feed.paused = paused
        _report_clips(camera.pk, feed)
        fault = feed.fault or (feed.substream_fault and f"Substream: {feed.substream_fault}")
        recording.note(camera, _moment(feed.last_packet_at) if feed.last_packet_at else None, fault, paused)


def _settings_of(camera: Camera) -> tuple[str, ...]:
    return camera.url, camera.substream_url, camera.username, camera.sealed_password


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(round(seconds, 3), UTC)


def _report_clips(camera_id: int, feed: Feed) -> None:
    for each in list(feed.recordings):
        duration = each.duration  # read once: the feed may close the clip at any moment
        if duration is not None and duration < _SHORTEST_CLIP and each.clip.pk is None:
            shutil.rmtree(each.clip.folder, ignore_errors=True)
        elif duration is not None or (each.take.settled and each.take.seconds >= _SHORTEST_CLIP):
            _report(camera_id, each, duration)
        if duration is not None:
            feed.recordings.popleft()


def _report(camera_id: int, each: Recording, duration: float | None) -> None:
    clip, take, shadow = each.clip, each.take, each.substream
    clip.duration = round(duration or take.seconds, 3)
    if shadow and shadow.settled:
        origin = round(shadow.started - take.started, 3)
        clip.substream = [origin, round(origin + shadow.seconds, 3)]
    if clip.pk is None:
        _, clip.width, clip.height, clip.browser_playable = take.picture
        clip.recorded_at = _moment(take.started)
        recording.begin(camera_id, clip)
    if duration is None:
        recording.grow(clip)
    else:
        recording.close(clip)
