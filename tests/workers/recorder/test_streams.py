"""The recorder and the worker against a real RTSP server, through each fault that a barn brings."""

import shutil
import socketserver
import threading
import time
from contextlib import ExitStack, suppress
from io import BytesIO
from itertools import count, pairwise
from urllib.parse import quote

import pytest
from PIL import Image

from farm.footage.cameras import changes, turns
from farm.footage.cameras.models import Camera, Retention
from farm.footage.models import Clip, Job
from farm.observations.models import Track
from tests.conftest import unavailable
from tests.serving import wait_for
from tests.streaming import PASSWORD, USERNAME, Loop, Network, Publisher, RtspServer
from tests.vision.media import write_video
from tests.vision.scripted import picture, use_stand_ins
from vision.video import probe
from workers import tasks
from workers.recorder.service import Recorder
from workers.recorder.timing import Timing

pytestmark = pytest.mark.django_db(transaction=True)

QUICK = Timing(clip=0.9, patience=1.5, first_retry=0.1, last_retry=0.2, scan=0.1, settle=0.2)
PACING = [picture([(100 + 4 * abs(n - 10), 80)]) for n in range(20)]
HALVED = [image[:268:2, ::2] for image in PACING]
_names = count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    if not shutil.which("mediamtx"):
        unavailable("mediamtx is not installed")
    with RtspServer(tmp_path_factory.mktemp("rtsp")) as running:
        yield running


@pytest.fixture(scope="module")
def loop():
    return Loop(PACING)


class Barn:
    def __init__(self, server, manager, stack):
        self.server, self.manager, self.stack = server, manager, stack
        self.recorder = Recorder(QUICK)
        stack.callback(lambda: self.recorder.stop())

    def publish(self, loop):
        return self.stack.enter_context(Publisher(self.server.url(f"cam{next(_names)}"), loop))

    def add(self, url, **more):
        login = {"username": USERNAME, "password": PASSWORD}
        return changes.save_camera(
            self.manager, Camera(), name=f"Camera {next(_names)}", url=url, **login | more
        )

    def until(self, condition, analysing=False):
        def step():
            self.recorder.tick()
            while analysing and (job := Job.objects.filter(error="").first()):
                tasks.analyse_live(job.pk)
            return condition()

        return wait_for(step, 90)


@pytest.fixture
def barn(server, manager, monkeypatch):
    use_stand_ins(monkeypatch)
    tasks._loaded.cache_clear()
    with ExitStack() as stack:
        yield Barn(server, manager, stack)
    tasks._loaded.cache_clear()


def whole(camera, **filters):
    return list(camera.clips.filter(recording=False, **filters).order_by("recorded_at"))


def fault(camera):
    return Camera.objects.get(pk=camera.pk).fault


def test_one_animal_is_one_trail_through_gapless_clips_in_each_codec(barn, loop):
    loops = loop, Loop(PACING, b_frames=2), Loop(PACING, "libx265", b_frames=2)
    cameras = [barn.add(barn.publish(each).url) for each in loops]
    barn.until(lambda: all(len(whole(camera, status="done")) >= 3 for camera in cameras), analysing=True)
    for camera, source in zip(cameras, loops, strict=True):
        clips = whole(camera, status="done")
        for clip, following in pairwise(clips):
            assert (following.recorded_at - clip.recorded_at).total_seconds() == pytest.approx(1, abs=0.8)
            facts = probe(clip.original)
            assert (facts.width, facts.duration, clip.analysed_to) == pytest.approx((480, 1, 1), abs=0.01)
            assert facts.browser_playable == clip.browser_playable == (source.codec == "h264")
        tracks = Track.objects.filter(clip__in=clips)
        assert len(tracks) == len(clips) and len({track.trail for track in tracks}) == 1
        camera.refresh_from_db()
        assert (camera.health, camera.head_count, Image.open(camera.picture).width) == ("live", 1, 480)


def test_a_clip_is_analysed_while_it_grows_from_its_substream(barn, loop, monkeypatch):
    monkeypatch.setattr(turns, "STEP", 1.5)
    barn.recorder = Recorder(Timing(clip=3.9))
    camera = barn.add(barn.publish(loop).url, substream_url=barn.publish(Loop(HALVED)).url)
    barn.until(lambda: Clip.objects.filter(recording=True, analysed_to__gt=0).exists(), analysing=True)
    barn.until(lambda: camera.picture.exists() and Image.open(camera.picture).width == 240, analysing=True)
    left, top, width, height = Camera.objects.get().view["boxes"][0]["percent"]
    assert (top, width, height) == pytest.approx((80 / 2.7, 100 / 4.8, 60 / 2.7), abs=1.5)
    clip = barn.until(lambda: whole(camera, status="done"), analysing=True)[0]
    assert (clip.width, clip.spans.count(), clip.substream_file.exists()) == (480, 1, False)


def test_recording_resumes_after_a_stall_a_dropped_network_and_a_reboot(barn, loop):
    stalling, cut_off, rebooting = (barn.publish(loop) for _ in range(3))
    network = barn.stack.enter_context(Network(barn.server.port))
    through = cut_off.url.replace(str(barn.server.port), str(network.port))
    cameras = [barn.add(url) for url in (stalling.url, through, rebooting.url)]
    barn.until(lambda: all(map(whole, cameras)))

    stalling.silent = network.down = True
    rebooting.__exit__()
    barn.until(lambda: all(map(fault, cameras)) and not Clip.objects.filter(recording=True).exists())
    before = Clip.objects.latest("pk").pk

    stalling.silent = network.down = False
    rebooting.__enter__()
    barn.until(lambda: all(whole(camera, pk__gt=before) and not fault(camera) for camera in cameras))
    for camera in cameras:
        last, first = whole(camera, pk__lte=before)[-1], whole(camera, pk__gt=before)[0]
        assert first.recorded_at > last.time_at(last.duration)


def test_a_change_of_resolution_starts_a_new_clip(barn, loop):
    publisher = barn.publish(loop)
    camera = barn.add(publisher.url)
    barn.until(camera.clips.exists)
    publisher.loop = Loop(HALVED)
    barn.until(lambda: whole(camera, width=240, status="done"), analysing=True)
    assert all(probe(clip.original).width == clip.width for clip in whole(camera))
    assert not Clip.objects.filter(status="failed").exists()


def test_a_black_picture_makes_the_camera_blind(barn):
    camera = barn.add(barn.publish(Loop([image * 0 for image in HALVED])).url)
    barn.until(lambda: len(whole(camera, status="done")) >= 2, analysing=True)
    camera.refresh_from_db()
    assert (camera.health, camera.blindness, camera.head_count) == ("blind", "black", None)
    assert camera.blind_since == whole(camera)[0].recorded_at


def test_recording_pauses_below_the_floor_and_stops_when_switched_off(barn, loop, manager):
    changes.save_retention(manager, Retention(pk=1, floor_gb=1e6))
    camera = barn.add(barn.publish(loop).url)
    barn.until(lambda: Camera.objects.get().health == "paused")
    assert not Clip.objects.exists()
    changes.save_retention(manager, Retention(pk=1, floor_gb=0.1))
    barn.until(lambda: whole(camera))
    changes.save_camera(manager, camera, enabled=False)
    barn.recorder.tick()
    assert not Clip.objects.filter(recording=True).exists()


def test_a_clip_that_a_power_cut_left_open_is_closed_and_analysed(barn, loop):
    barn.recorder = Recorder(Timing())
    camera = barn.add(barn.publish(loop).url)
    clip = barn.until(camera.clips.first)
    torn = clip.original.read_bytes()[:-50]
    barn.recorder.stop()
    clip.original.write_bytes(torn)
    clip.save()
    barn.recorder = Recorder(Timing())
    barn.until(lambda: whole(camera, pk=clip.pk, status="done"), analysing=True)
    clip.refresh_from_db()
    assert clip.size == len(torn) and clip.analysed_to > 1 and clip.tracks.count() == 1


def test_the_picture_is_seen_before_saving_and_a_wrong_password_is_named(barn, loop, api_for, caplog):
    url, api = barn.publish(loop).url, api_for(barn.manager)
    pasted = url.replace("//", f"//{USERNAME}:{PASSWORD}@")
    seen = api.post("/api/v1/cameras/test/", {"url": pasted}, format="json").json()["stream"]
    assert (seen["codec"], seen["width"], Camera.objects.exists()) == ("H.264", 480, False)
    barn.recorder = Recorder(Timing())  # the server takes its time to refuse
    camera = barn.add(url, password=f"{PASSWORD}!")
    assert barn.until(lambda: fault(camera)) == "The camera refused the user name or password."
    assert "p@ss" not in caplog.text and quote("p@ss") not in caplog.text


def test_a_watched_folder_is_taken_in_by_the_recorder(barn, tmp_path):
    camera = barn.add("", folder=str(tmp_path))
    write_video(tmp_path / "pen.mkv", PACING[:10], "matroska", rate=5)
    [clip] = barn.until(lambda: whole(camera, status="done"), analysing=True)
    assert (clip.name, clip.tracks.count()) == ("pen.mkv", 1)


class Mjpeg(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=cut\r\n\r\n")
        with suppress(OSError):
            for n in count():
                Image.fromarray(PACING[n % 20]).save(jpeg := BytesIO(), "JPEG")
                head = f"--cut\r\nContent-Type: image/jpeg\r\nContent-Length: {jpeg.tell()}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg.getvalue() + b"\r\n")
                time.sleep(0.1)


def test_an_http_camera_is_timed_by_the_clock(barn):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Mjpeg) as site:
        site.daemon_threads = True
        threading.Thread(target=site.serve_forever, args=[0.05], daemon=True).start()
        camera = barn.add(f"http://127.0.0.1:{site.server_address[1]}/video")
        clip = barn.until(lambda: whole(camera, status="done")[1:], analysing=True)[0]
        site.shutdown()
    assert (clip.width, clip.browser_playable, clip.tracks.count()) == (480, False, 1)
    assert clip.duration >= QUICK.clip * 0.8 and not clip.times_estimated
