import signal
import subprocess
import sys

import pytest

from farm.footage import jobs
from farm.queue import _client
from tests.farm.footage.building import add_clip
from tests.serving import environment
from workers import tasks, video_worker
from workers.app import app

MINDED = """
import django, time
django.setup()
from workers import video_worker, tasks
tasks.draw_depth.time_limit = 1
video_worker.Minder().before(tasks.draw_depth)
time.sleep(60)
"""


def test_only_video_goes_to_the_video_queue():
    app.loader.import_default_modules()
    for sender in (app, _client()):
        queues = {name: sender.amqp.router.route({}, name)["queue"].name for name in app.tasks}
        assert {queues[name] for name in queues if name.startswith("workers.tasks.")} == {"video"}
        assert {queues[name] for name in queues if "_tasks." in name} == {"light"}


def test_a_task_that_hangs_ends_its_process_as_a_crash(tmp_path):
    variables = environment(tmp_path, DJANGO_SETTINGS_MODULE="farm.settings")
    assert -subprocess.run([sys.executable, "-c", MINDED], env=variables).returncode in video_worker.CRASHES


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("cause", "tries"), [(signal.SIGSEGV, 3), (signal.SIGKILL, 20)])
def test_a_dead_workers_job_is_tried_again_a_bounded_number_of_times(cause, tries):
    job, anothers = add_clip().jobs.get(), jobs.claim(add_clip().jobs.get().pk, "another server")
    while jobs.claim(job.pk, tasks.SERVER_RUN):
        video_worker.recover(-cause)
    for each in (job, anothers):
        each.refresh_from_db()
    assert (job.attempts, job.clip.status) == (tries, "failed") and anothers.heartbeat_at
