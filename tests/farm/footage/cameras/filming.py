"""Cameras' clips as the recorder leaves them, and their analysis."""

import secrets
from datetime import timedelta

from farm.footage import jobs
from farm.footage.cameras import recording, turns
from farm.footage.models import Clip, Job
from tests.farm.footage.building import NOON
from tests.vision.media import write_video
from workers import tasks

RATE = 5


def add_recording(camera, at=0, seconds=60, images=None, **fields):
    """A whole clip that waits its turn, `at` seconds after noon. Without images its file is no video."""
    width, height = images[0].shape[1::-1] if images else (640, 360)
    usual = {"width": width, "height": height, "duration": len(images) / RATE if images else seconds}
    usual |= {"recorded_at": NOON + timedelta(seconds=at), "recorded_at_source": Clip.TimeSource.CAMERA}
    clip = Clip(**usual | fields, sha256=secrets.token_hex(32), mime_type="video/mp4")
    clip.folder.mkdir(parents=True)
    if images:
        write_video(clip.original, images, rate=RATE, options={"preset": "ultrafast", "g": "10"})
    else:
        clip.original.write_bytes(b"not a video")
    recording.enrol(camera.pk, clip)
    return clip


def work():
    turns.offer_all()
    while job := Job.objects.filter(error="").order_by("-urgent", "pk").first():
        tasks.analyse_live(job.pk)


def film(camera, images, each, at=0):
    """The pictures, cut into clips of `each` seconds and analysed."""
    clips = []
    for first in range(0, len(images), each * RATE):
        clips.append(add_recording(camera, at + first / RATE, images=images[first : first + each * RATE]))
        work()
    for row in (camera, *clips):
        row.refresh_from_db()
    return clips


def deliver(clip, result):
    """Store a made-up result as the clip's one turn."""
    turns.offer(clip.camera_id)
    job = jobs.claim(clip.jobs.get().pk, "run")
    turns.record(job, turns.plan(job), result, finished=True, seconds_taken=1)
    clip.refresh_from_db()
    return clip
