"""Who an animal is, when it is followed through many of a camera's clips."""

from farm.observations.identity import decisions
from farm.observations.identity.decisions import Question
from farm.observations.models import Sighting, TagReading, Track
from tests.farm.footage.building import add_animal, crowd, track
from tests.farm.footage.cameras.filming import add_recording, deliver


def minute(camera, n, *tracks):
    """Tracks are (number in the clip, tag number, first minute)."""
    seen = [track(id, number, [("lying", 0, 60)], start=60 * (first - n)) for id, number, first in tracks]
    return deliver(add_recording(camera, 60 * n), crowd(*seen, step=20))


def names(index):
    return [each.animal for each in Track.objects.filter(index=index).order_by("pk")]


def test_a_name_reaches_back_and_goes_on_until_it_is_undone(camera, staff):
    ewe = add_animal("00016", camera.pen)
    clips = [minute(camera, n, (1, None, 0), (2, None, 0)) for n in range(3)]
    decision = decisions.name(staff, Question.of_track(clips[1].tracks.get(index=1)), ewe)
    minute(camera, 3, (1, None, 0), (2, None, 0))
    assert (names(1), names(2), Sighting.objects.count()) == ([ewe] * 4, [None] * 4, 4)
    decisions.undo(staff, decision)
    assert (names(1), Sighting.objects.count()) == ([None] * 4, 0)


def test_an_unknown_number_waits_once_and_names_the_whole_trail_when_it_is_added(
    camera, django_capture_on_commit_callbacks
):
    for n in range(3):
        minute(camera, n, (1, "00099", 0))
    assert TagReading.objects.get().waiting
    with django_capture_on_commit_callbacks(execute=True):
        ewe = add_animal("00099", camera.pen)
    assert names(1) == [ewe] * 3 and not TagReading.objects.get().waiting


def test_two_trails_that_claim_one_animal_lose_it_from_end_to_end(camera, staff):
    ewe = add_animal("00016", camera.pen)
    minute(camera, 0, (1, "00016", 0))
    minute(camera, 1, (1, "00016", 0), (2, None, 1))
    assert names(1) == [ewe] * 2
    last = minute(camera, 2, (2, "00016", 1))
    assert names(1) + names(2) == [None] * 4
    decisions.name(staff, Question.of_track(last.tracks.get()), ewe)
    assert (names(1), names(2)) == ([None] * 2, [ewe] * 2)
