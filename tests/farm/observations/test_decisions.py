import pytest
from django.core.exceptions import PermissionDenied, ValidationError

from farm.alerts.models import Alert
from farm.footage import changes
from farm.herd import removal
from farm.herd.changes import changing
from farm.herd.models import Animal, Identifier
from farm.observations.history.models import Tally
from farm.observations.identity import decisions, suggestions
from farm.observations.identity.decisions import Question
from farm.observations.models import Decision, TagReading
from tests.farm.footage.building import (
    add_animal,
    add_clip,
    add_pen,
    analyse,
    column,
    crowd,
    links,
    tag,
    track,
    write,
)

pytestmark = pytest.mark.usefixtures("farm")


def filmed(*numbers, **fields):
    """An animal for each number, side by side, each with a view of its tag."""
    tracks = [track(n, number) for n, number in enumerate(numbers, 1)]
    return analyse(
        add_clip(**fields), crowd(*tracks, end=10, tags={2: [tag(t.id, t.number) for t in tracks]})
    )


def about(clip, index=1):
    return Question.of_reading(clip.readings.get(track__index=index))


def waiting():
    return TagReading.objects.filter(waiting=True).count()


def test_a_correction_names_the_track_closes_the_alert_and_fills_the_history(staff):
    daisy = add_animal("00016")
    clip = filmed("00018")
    decision = decisions.name_by_text(staff, about(clip), " 00016")
    assert (decision.kind, decision.read, decision.number) == ("correct", "00018", "00016")
    assert (links(clip), waiting(), daisy.sightings.get().named_by) == ([daisy], 0, "person")
    assert Alert.objects.get().resolution == "The reading was corrected or rejected."
    assert Tally.objects.get(animal=daisy).standing == 10


def test_undo_puts_everything_back(staff):
    daisy = add_animal("00016")
    clip = filmed("00018")
    decision = decisions.name(staff, about(clip), daisy)
    decisions.undo(staff, decision)
    assert (links(clip), waiting(), Alert.objects.unclosed().count()) == ([None], 1, 1)
    assert not daisy.sightings.exists() and not Tally.objects.filter(animal=daisy).exists()
    with pytest.raises(ValidationError, match="already been undone"):
        decisions.undo(staff, decision)


def test_confirming_one_of_two_rivals_leaves_the_other_unnamed(staff):
    daisy = add_animal("00016")
    clip = filmed("00016", "00016")
    assert decisions.name(staff, about(clip, 2), daisy).kind == "confirm"
    assert (links(clip), waiting()) == ([None, daisy], 1)
    with pytest.raises(ValidationError, match="both are in view"):
        decisions.name(staff, about(clip, 1), daisy)


def test_naming_a_track_takes_the_name_from_the_one_that_the_tag_gave_it_to(staff):
    daisy = add_animal("00016")
    clip = filmed("00016", None)
    decision = decisions.name(staff, Question.of_track(clip.tracks.get(index=2), 4), daisy)
    assert links(clip) == [None, daisy]
    decisions.undo(staff, decision)
    assert links(clip) == [daisy, None]


def test_a_rejected_number_stays_rejected_when_its_animal_is_added(staff, committing):
    clip = filmed("00018")
    decisions.reject(staff, about(clip))
    with committing():
        add_animal("00018")
    assert (links(clip), waiting(), Alert.objects.unclosed().count()) == ([None], 0, 0)


def test_giving_up_on_an_unread_tag_does_not_stop_a_later_reading(staff):
    daisy = add_animal("00016")
    clip = analyse(add_clip(), crowd(track(1, None, [("eating", 0, 60)]), tags={2: [tag(1)]}, last=False))
    decisions.reject(staff, about(clip))
    analyse(clip, crowd(track(1, "00016", [("eating", 60, 70)], start=0), start=60, end=70))
    assert links(clip) == [daisy]


def test_creating_links_the_numbers_other_readings_and_undo_removes_the_animal(staff, committing):
    pen = add_pen("North")
    earlier, clip = filmed("00018"), filmed("00018", pen=pen)
    with committing():
        decision = decisions.create(staff, about(clip), "00018")
    lamb = Animal.objects.get(number="00018", species="sheep", pen=pen)
    assert links(earlier) == links(clip) == [lamb] and not Alert.objects.unclosed().exists()
    with committing():
        decisions.undo(staff, decision)
    assert links(earlier) == links(clip) == [None] and not Animal.objects.exists()


def test_undoing_a_creation_keeps_an_animal_that_has_later_records(staff):
    decision = decisions.create(staff, about(filmed("00018")), "00018")
    write(Identifier(animal=decision.animal, kind="tattoo", number="A7"))
    decisions.undo(staff, decision)
    assert Animal.objects.get().identifiers.count() == 2 and Decision.objects.get().undone_at


@pytest.mark.parametrize(
    ("text", "why"), [("", "Type the"), ("16", "No animal"), ("bella", "fits 00016 Bella")]
)
def test_text_that_names_no_one_animal_is_refused(staff, text, why):
    add_animal("00016", name="Bella")
    add_animal("00017", name="Bella")
    with pytest.raises(ValidationError, match=why):
        decisions.name_by_text(staff, about(filmed(None)), text)


def test_a_person_names_the_wrong_pen_too(staff):
    daisy = add_animal("00016", add_pen("North"))
    decisions.name_by_text(staff, about(filmed(None, pen=add_pen("South"))), f"#{daisy.pk}")
    assert Alert.objects.values_list("kind", "animal").get() == ("wrong_pen", daisy.pk)


def test_deleting_the_animal_unnames_the_track(staff, committing):
    daisy = add_animal("00016")
    clip = filmed(None)
    decisions.name(staff, about(clip), daisy)
    with committing(), changing(None, "Deleted") as change:
        removal.delete(change, [daisy])
    assert links(clip) == [None]


def test_decisions_follow_their_animals_into_a_new_analysis(staff):
    daisy, _ = add_animal("00016"), add_animal("00017")
    clip = filmed("00018", "00017")
    decisions.name(staff, about(clip, 1), daisy)
    decisions.reject(staff, about(clip, 2))
    changes.reanalyse(staff, clip)
    assert (clip.status, clip.tracks.count(), daisy.sightings.count()) == ("queued", 0, 0)
    analyse(clip, crowd(track(1, "00017"), track(2, "00019"), end=10, boxes={1: column(2.1), 2: column(0.9)}))
    assert (links(clip), waiting()) == ([None, daisy], 0)


def test_a_decision_is_not_handed_to_one_of_two_animals_that_fit_its_place(staff):
    clip = filmed(None)
    decisions.name(staff, about(clip), add_animal("00016"))
    changes.reanalyse(staff, clip)
    analyse(clip, crowd(track(1), track(2), end=10, boxes={1: column(0.9), 2: column(1.1)}))
    assert links(clip) == [None, None]


@pytest.mark.parametrize("seen_again", [[tag(None, "00018")], [tag(None, "00019")], [tag(None)], []])
def test_a_corrected_close_up_survives_whatever_the_new_models_read(staff, seen_again):
    daisy = add_animal("00016")
    clip = analyse(add_clip(kind="photo"), crowd(end=0.5, tags={0: [tag(None, "00018")]}))
    decisions.name(staff, Question.of_reading(clip.readings.get()), daisy)
    changes.reanalyse(staff, clip)
    analyse(clip, crowd(end=0.5, tags={0: seen_again}))
    assert (daisy.sightings.get().clip, waiting(), Alert.objects.unclosed().count()) == (clip, 0, 0)


def test_a_decision_about_results_that_are_gone_is_refused(staff):
    clip = filmed("00018")
    question = about(clip)
    changes.reanalyse(staff, clip)
    with pytest.raises(ValidationError, match="analysed again"):
        decisions.reject(staff, question)


def test_the_example_outlives_its_clip(api_for, manager):
    add_animal("00016")
    clip, api = filmed("00018"), api_for(manager)
    made = api.post(
        "/api/v1/identity-decisions/", {"reading": clip.readings.get().pk, "number": "00016"}
    ).data
    changes.delete(manager, clip)
    (kept,) = api.get("/api/v1/identity-decisions/?standing=true").data["results"]
    assert (kept["read"], kept["number"], kept["clip"]) == ("00018", "00016", None)
    assert api.get(f"/api/v1/identity-decisions/{made['id']}/picture/").content == b"jpeg"


@pytest.mark.parametrize("answer", [{}, {"reject": True, "number": "1"}, {"reject": True, "add": True}])
def test_the_api_wants_one_answer(api_for, staff, answer):
    body = {"track": filmed(None).tracks.get().pk, **answer}
    assert api_for(staff).post("/api/v1/identity-decisions/", body).status_code == 400


def test_a_vet_does_not_decide(vet):
    with pytest.raises(PermissionDenied):
        decisions.reject(vet, about(filmed("00018")))


def test_likely_animals_are_near_misses_with_those_in_the_pen_first():
    pen = add_pen("North")
    for number in ("00016", "00081", "18", "0018", "00777", "00019"):
        add_animal(number, pen if number == "00019" else None)
    likely = suggestions.for_question(about(filmed("00018", pen=pen)))
    assert [each.number for each in likely] == ["00019", "00016", "00081", "0018", "18"]
    assert likely[0].why == "a near miss, kept in this pen"


def test_a_near_miss_may_be_in_any_character_of_a_tag_or_of_a_long_numbers_tail():
    for number in ("12Ö4567", "123X4567", "991234567", "12Ö45Å7"):
        add_animal(number)
    for number in ("UK0991234560", "UK0999234567", "UK0991234500"):
        write(Identifier(animal=add_animal(number[-3:] + "A"), kind="official", number=number))
    likely = suggestions.for_question(about(filmed("1234567")))
    assert {each.number for each in likely} == {"12Ö4567", "123X4567", "1234560", "9234567"}
