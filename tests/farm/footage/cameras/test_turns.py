import pytest
from django.utils import timezone

from farm.footage import analysis, changes, jobs
from farm.footage.cameras import turns, wall
from farm.footage.cameras.models import Camera, Tracking
from farm.footage.models import Job
from tests.farm.footage.building import add_clip, span
from tests.farm.footage.cameras.filming import add_recording, work


def add_cameras(count, frame_cost, waiting):
    for n in range(count):
        camera = Camera.objects.create(
            name=f"Pen {n}", url="rtsp://127.0.0.1:9/", last_packet_at=timezone.now()
        )
        Tracking.objects.create(camera=camera, frame_cost=frame_cost)
        add_recording(camera, seconds=waiting, recording=True)
    turns.offer_all()


@pytest.mark.parametrize(("cameras", "waiting", "interval"), [(1, 5, 0.2), (4, 5, 0.4), (4, 50, 0.8)])
def test_busy_cameras_all_get_the_same_lower_frame_rate(farm, cameras, waiting, interval):
    add_cameras(cameras, frame_cost=0.1, waiting=waiting)
    assert [turns.plan(job).interval for job in Job.objects.all()] == pytest.approx([interval] * cameras)


def test_cameras_and_a_heap_of_uploads_both_advance(farm, monkeypatch):
    messages, order = [], []
    monkeypatch.setattr(jobs, "nudge", lambda name, job_id: messages.append(job_id))
    for _ in range(10):
        add_clip()
    add_cameras(2, frame_cost=0.1, waiting=50)
    while len(order) < 9:
        if job := jobs.claim(messages.pop(0), "run"):
            order.append(job.clip.camera.name if job.clip.camera else "upload")
            result = span(start=job.clip.analysed_to, end=job.clip.analysed_to + 4, last=False)
            if job.kind == Job.Kind.LIVE:
                turns.record(job, turns.plan(job), result, finished=False, seconds_taken=1)
            else:
                analysis.record_span(job, result)
    assert order == ["upload", "Pen 0", "Pen 1"] * 3


def test_the_backlog_is_bounded_and_what_is_left_out_says_so(camera, staff, client_for):
    clips = []
    for n in range(10):
        clips.append(add_recording(camera, 60 * n))
        turns.offer_all()
        assert camera.clips.filter(awaits_turn=True).count() <= 2 and Job.objects.count() == 1
    camera.refresh_from_db()
    camera.last_packet_at, camera.frame_rate = timezone.now(), 1.25
    assert "1.2 of 5 pictures" in wall.remarks(camera)[0] and "left out" in wall.remarks(camera)[1]
    assert "too busy for the last 1 min" in client_for(staff).get(clips[0].get_absolute_url()).text
    changes.reanalyse(staff, clips[0])
    assert (clips[0].skipped, clips[0].jobs.get(kind=Job.Kind.SPAN).state) == (0, None)


def test_an_unreadable_clip_fails_and_the_camera_goes_on(camera, stand_ins):
    bad, following = add_recording(camera), add_recording(camera, 60)
    work()
    turns.offer_all()
    bad.refresh_from_db()
    assert bad.status == "failed" and Job.objects.get(error="").clip == following
