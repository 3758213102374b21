"""The real server, killed with SIGKILL in the middle of its work."""

from tests.serving import Server, wait_for
from tests.vision.media import write_video
from vision.behaviour.bouts import extend
from vision.pipeline import Pipeline
from vision.video import still
from workers.bench.remote import Remote


def uninterrupted(path):
    bouts = {}
    for span in Pipeline().analyze(path):
        for track in span.tracks:
            for bout in track.bouts:
                extend(bouts.setdefault(track.id, []), bout)
    return sorted((track, bout.start, bout.end, bout.behaviour) for track in bouts for bout in bouts[track])


def stored(remote, clip):
    index = {track["id"]: track["index"] for track in remote.results("tracks", clip)}
    events = remote.results("behaviour-events", clip)
    return sorted(
        (index[event["track"]], event["start"], event["end"], event["behaviour"]) for event in events
    )


def test_a_kill_loses_no_upload_and_doubles_no_result(tmp_path, shared_data):
    cow = still(shared_data / "clips" / "cow_walking.mp4", 1)[::2, :852:2]
    long = write_video(tmp_path / "long.mp4", [cow] * 100, rate=1)
    short = write_video(tmp_path / "short.mp4", [cow] * 5, rate=5)

    with Server(tmp_path / "home") as server:
        remote = Remote(server)
        clips = [remote.upload(long)]
        wait_for(lambda: remote.clip(clips[0])["analysed_to"] > 0)
        clips.append(remote.upload(short))
        server.process.kill()

    with Server(tmp_path / "home") as server:
        remote = Remote(server, remote.token)
        wait_for(lambda: all(remote.clip(clip)["status"] in ("done", "failed") for clip in clips), 300)
        for clip, path in zip(clips, (long, short), strict=True):
            assert remote.clip(clip)["status"] == "done"
            assert stored(remote, clip) == uninterrupted(path) != []
