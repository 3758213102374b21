from datetime import timedelta

import pytest
from django.db.models import F

from farm.alerts.models import Alert
from farm.footage import analysis, changes, jobs
from farm.footage.models import Job
from farm.observations import storing
from farm.observations.models import Bout
from tests.farm.footage.building import add_clip, analyse, fail, span, track

pytestmark = pytest.mark.usefixtures("farm")


@pytest.fixture
def messages(monkeypatch):
    """The job ids sent to the broker."""
    sent = []
    monkeypatch.setattr(jobs, "nudge", lambda name, job_id: sent.append(job_id))
    return sent


def let_time_pass(by=jobs.PATIENCE + timedelta(seconds=1)):
    Job.objects.update(heartbeat_at=F("heartbeat_at") - by, nudged_at=F("nudged_at") - by)


def die_on(clip):
    assert jobs.claim(clip.jobs.get().pk, "run")
    let_time_pass()
    jobs.sweep()
    clip.refresh_from_db()


def test_a_short_clip_does_not_wait_for_a_long_one(messages):
    long, short = add_clip(), add_clip()
    spans_left, order = {long: 4, short: 2}, []
    while messages:
        job = jobs.claim(messages.pop(0), "run")
        order.append(job.clip)
        spans_left[job.clip] -= 1
        analysis.record_span(job, span(last=not spans_left[job.clip]))
    assert order == [long, short, long, short, long, long]


def test_many_waiting_clips_and_many_sweeps_send_one_message(messages):
    for _ in range(20):
        add_clip()
        jobs.sweep()
    assert len(messages) == 1


def test_a_lost_message_is_sent_again(messages):
    job = add_clip().jobs.get()
    let_time_pass()
    jobs.sweep()
    jobs.sweep()
    assert messages == [job.pk, job.pk]


def test_a_job_is_not_taken_from_a_living_worker():
    job = jobs.claim(add_clip().jobs.get().pk, "run")
    jobs.sweep()
    assert jobs.claim(job.pk, "other run") is None


def test_a_clock_set_back_does_not_strand_a_job():
    job = jobs.claim(add_clip().jobs.get().pk, "run")
    let_time_pass(-timedelta(days=1))
    jobs.sweep()
    assert jobs.claim(job.pk, "next run")


def test_a_span_run_twice_is_stored_once():
    clip = add_clip()
    slow = jobs.claim(clip.jobs.get().pk, "run")
    let_time_pass()
    jobs.sweep()
    result = span(track(1, "00016"), last=False)
    analyse(clip, result)
    analysis.record_span(slow, result)
    assert (clip.spans.count(), Bout.objects.count(), clip.readings.get().frames) == (1, 1, 1)
    assert clip.jobs.get().state == {"at": 60}


def test_a_span_that_fails_half_stored_leaves_nothing(monkeypatch):
    clip = add_clip()
    monkeypatch.setattr(storing, "_store_bouts", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        analyse(clip, span(track(1)))
    assert (clip.spans.count(), clip.tracks.count(), clip.jobs.count()) == (0, 0, 1)


def test_a_clip_that_keeps_crashing_the_worker_fails_alone(messages):
    bad, good = add_clip(), add_clip()
    for _ in range(jobs.MOST_CRASHES):
        assert bad.status != "failed"
        jobs.release(jobs.claim(bad.jobs.get().pk, "run"), "The worker crashed.")
        bad.refresh_from_db()
    assert bad.status == "failed" and "crashed" in bad.error
    assert (Alert.objects.get().kind, Alert.objects.get().clip) == ("clip_failed", bad)
    assert good.jobs.get().pk in messages


def test_stopping_the_server_does_not_count_against_a_clip():
    clip = add_clip()
    for _ in range(2 * jobs.MOST_CRASHES):
        die_on(clip)
    assert analyse(clip, span()).status == "done"


def test_a_clip_that_takes_the_whole_server_down_is_given_up_in_the_end():
    clip = add_clip()
    for _ in range(jobs.MOST_ATTEMPTS):
        die_on(clip)
    assert clip.status == "failed" and "server stopped 20 times" in clip.error


def test_a_retry_goes_on_from_the_failed_span_and_closes_the_alert(staff):
    clip = fail(analyse(add_clip(), span(track(1), last=False)))
    changes.retry(staff, clip)
    assert (clip.status, clip.error, clip.jobs.get().state) == ("queued", "", {"at": 60})
    assert not Alert.objects.unclosed().exists()
    assert analyse(clip, span(start=60, end=90)).spans.count() == 2


def test_a_clip_deleted_during_its_span_stores_nothing(manager):
    clip = add_clip()
    job = jobs.claim(clip.jobs.get().pk, "run")
    changes.delete(manager, clip)
    analysis.record_span(job, span(track(1, "00016")))
    jobs.give_up(job, "The file cannot be opened.")
    assert not Bout.objects.exists() and not Alert.objects.exists()
