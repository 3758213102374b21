import io
import random
import zipfile
from collections import Counter
from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync

from farm.footage.cameras.models import Camera
from farm.teaching import labels
from farm.teaching.models import Frame
from farm.teaching.picking import Picker
from farm.teaching.splitting import Split
from tests.farm.footage.building import NOON, add_clip, analyse, crowd, tag, track
from tests.farm.teaching.labelling import add_frame, animal, marks
from vision.training.datasets import converting


def test_picks_take_turns_between_cameras_and_hours(farm):
    busy, quiet = (Camera.objects.create(name=name) for name in ("Busy", "Quiet"))
    for camera, hours in ((busy, 0), (busy, 0), (busy, 0), (busy, 0), (busy, 12), (quiet, 0), (quiet, 0)):
        clip = add_clip(size=1, recorded_at=NOON + timedelta(hours=hours))
        analyse(clip, crowd(track(1), end=10))
        type(clip).objects.filter(pk=clip.pk).update(camera=camera)
    picked = Counter(
        (m.span.clip.camera, m.span.clip.recorded_at.hour) for m in Picker(None, random.Random(0)).hardest(4)
    )
    assert picked == {(busy, 12): 1, (busy, 0): 1, (quiet, 12): 2}


def test_overlapping_animals_come_first(farm):
    tracks = track(1), track(2, bouts=[("standing", 6, 6.5)])
    analyse(add_clip(size=1), crowd(*tracks, end=10, boxes={1: (0, 0, 100, 100), 2: (30, 0, 130, 100)}))
    first, second = Picker(None, random.Random(0)).hardest(2)
    assert (first.t, first.reason, second.reason) == (6, "overlap", "spread")


def test_a_doubtful_result_comes_before_a_sure_one(farm):
    analyse(add_clip(size=1), crowd(track(1), end=10, tags={4: [tag(1, number=None)]}))
    first, second = Picker(None, random.Random(0)).hardest(2)
    assert (first.t, first.reason, second.reason) == (4, "doubt", "spread")


def test_checking_takes_the_answers_but_not_their_keypoints(api_for, staff):
    frame = add_frame(status="waiting", answers=marks(animal(keypoints=[[20, 20, 2]] * 11)))
    assert api_for(staff).patch(f"/api/v1/frames/{frame.pk}/", {"status": "checked"}).status_code == 200
    frame.refresh_from_db()
    [label] = labels.truth(frame).labels
    assert (frame.checked_by, label.behaviour, label.keypoints) == (staff, "lying", None)


@pytest.mark.parametrize(
    "bad",
    [
        marks(animal([60, 10, 10, 60])),
        marks(animal([500, 500, 600, 600])),
        marks(animal([0, 0, "nan", 9])),
        marks(animal(behaviour="flying")),
        marks(animal(keypoints=[[1, 2, 2]])),
        marks(tags=[{"box": [0, 0, 9, 9], "number": "<b>"}]),
        {"animals": []},
    ],
)
def test_bad_labels_are_refused_and_the_old_ones_stay(api_for, staff, bad):
    frame = add_frame()
    reply = api_for(staff).patch(f"/api/v1/frames/{frame.pk}/", {"labels": bad})
    assert reply.status_code == 400 and any(field.startswith("labels") for field in reply.json())
    assert Frame.objects.get().labels == marks(animal())


def test_a_deleted_frame_takes_its_picture_along(api_for, staff, django_capture_on_commit_callbacks):
    frame = add_frame()
    with django_capture_on_commit_callbacks(execute=True):
        assert api_for(staff).delete(f"/api/v1/frames/{frame.pk}/").status_code == 204
    assert list(frame.picture.parent.iterdir()) == []


@pytest.mark.parametrize("seed", range(4))
def test_a_scene_stays_on_one_side_however_labelling_goes_on(farm, seed):
    chance, before = random.Random(seed), {}
    for days in range(1, 6):
        for _ in range(8):
            day = chance.randrange(days)
            add_frame(f"{day}-{chance.randrange(3)}", day)
        (split := Split()).fix()
        sides = dict(Frame.objects.values_list("pk", "held_out"))
        assert before.items() <= sides.items()
        before = sides
        teaching, judging = split.teaching("detector"), split.judging("detector")
        assert not {frame.scene for frame in teaching} & {frame.scene for frame in judging}
    assert teaching and judging


def test_three_days_are_split_by_day_and_corrections_never_judge(farm):
    for day in range(4):
        add_frame(f"{day}a", day), add_frame(f"{day}b", day), add_frame(f"{day}b", day, reason="correction")
    split = Split()
    teaching, judging = split.teaching("classifier"), split.judging("classifier")
    assert (split.by, len(teaching), len(judging)) == ("day", 9, 2)
    assert not {frame.taken_at for frame in teaching} & {frame.taken_at for frame in judging}


def test_later_days_stay_whole_though_the_first_was_divided(farm):
    for scene in "abcd":
        add_frame(scene)
    Split().fix()
    for day in range(1, 7):
        for hour in range(3):
            add_frame(f"{day} {hour}", day)
    Split().fix()
    assert Frame.objects.filter(taken_at__gt=NOON).values("taken_at", "held_out").distinct().count() == 6


def test_the_export_holds_out_what_the_comparison_does(api_for, manager, tmp_path):
    for scene in "abcd":
        add_frame(scene)
    reply = api_for(manager).post("/api/v1/frames/export/", {"layout": "labelme"})

    async def content():
        return b"".join([piece async for piece in reply.streaming_content])

    zipfile.ZipFile(io.BytesIO(async_to_sync(content)())).extractall(tmp_path)
    [val] = converting.read(tmp_path / "frames")["val"]
    assert (val.path.name, val.labels[0].behaviour) == (
        Frame.objects.get(held_out=True).picture.name,
        "lying",
    )
