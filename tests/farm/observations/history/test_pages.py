import csv
import io
import re
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from farm.herd.models import Event, Move
from farm.observations.history import exporting, marks
from farm.observations.history.models import PenNote
from tests.farm.footage.building import NOON, add_animal, add_pen, write
from tests.farm.observations.history.filming import DAY, HOUR, film, period, seen, total

BELL = seen(("eating", 0, 600), ("lying", 600, 2 * HOUR), number="00016")


@pytest.fixture
def clip(barn, ewe):
    return film(BELL, pen=barn)


@pytest.fixture
def client(client_for, vet):
    return client_for(vet)


def table(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_a_history_opens_on_its_latest_footage_and_shows_gaps_as_gaps(client, clip, ewe):
    page = client.get(f"/histories/animals/{ewe.pk}/").text
    assert "from 28 May 2025 to 10 Jun 2025" in page
    assert page.count('class="unobserved"') == 13
    assert "<strong>2 h</strong>observed, 1% of the time" in page


@pytest.mark.parametrize("first", [DAY, DAY - timedelta(99)])
def test_the_ethogram_draws_only_the_hours_that_were_seen(client, clip, barn, first):
    page = client.get(f"/histories/pens/{barn.pk}/?from={first}&to={DAY}")
    lane = next(lane for lane in page.context["chart"]["lanes"] if "hours" in lane.style)
    drawn = {
        stroke.style: re.findall(r"[mM]([\d.]+) (-?\d+)[hv]([\d.]+)", stroke.path) for stroke in lane.strokes
    }
    assert drawn["standing"] == []
    assert drawn["blank"] == ([] if first == DAY else [("27", "20", "20")])  # 30 March had no 01:00
    # Ten minutes of 13:00, local time: across the one day's row, or down the hundredth day's column.
    assert drawn["eating"] == [("0.05", "270", "0.15") if first == DAY else ("99", "260", "3")]
    assert len(drawn["lying"]) == 2


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("from=2025-06-10&to=2025-06-01", "before the first"),
        ("from=10/06/2025", "year-month-day"),
        ("from=0001-01-01", "start in 1990"),
        ("to=9999-12-31", "Check the year"),
        ("from=1995-01-01&to=2025-01-01", "up to 20 years"),
    ],
)
def test_a_range_that_cannot_be_shown_says_why(client, ewe, query, message):
    for page in ("", "report/", "csv/"):
        response = client.get(f"/histories/animals/{ewe.pk}/{page}?{query}", follow=True)
        assert (response.status_code, message in response.text) == (400, True)


def test_a_point_opens_the_video_of_its_hour_and_behaviour(client, clip, barn, ewe):
    for watch in (
        f"/histories/animals/{ewe.pk}/watch/?day={DAY}",
        f"/histories/pens/{barn.pk}/watch/?day={DAY}",
    ):
        for point, t in (
            ("&hour=14", 3600),
            ("&hour=13", 600),
            ("&behaviour=walking", 600),
            ("&behaviour=eating", 0),
        ):
            assert client.get(watch + point).url == f"/clips/{clip.pk}/?t={t}.00&track=1"
        assert "not observed in the hour from 03:00" in client.get(f"{watch}&hour=3", follow=True).text
        assert client.get(f"{watch}&hour=24").status_code == 404


def test_each_turn_of_a_repeated_hour_has_its_own_row_and_video(client, barn):
    clip = film(seen(("lying", 0, 3 * HOUR)), pen=barn, at=datetime(2025, 10, 25, 23, tzinfo=UTC))
    page = client.get(f"/histories/pens/{barn.pk}/day/?day=2025-10-26").text
    assert "a 25-hour day" in page
    links = re.findall(r'href="([^"]*watch/[^"]*hour=1&[^"]*)"', page.replace("&amp;", "&"))
    assert [client.get(link).url for link in links] == [
        f"/clips/{clip.pk}/?t={t}.00&track=1" for t in (HOUR, 2 * HOUR)
    ]


def test_events_are_marked_for_the_animal_and_for_the_pen_that_it_was_in(barn, ewe):
    yard = add_pen("Yard")
    write(
        Event(animal=ewe, kind="diagnosis", date=DAY - timedelta(3), name="Mastitis"),
        Event(animal=ewe, kind="weight", date=DAY, value=60),
        Event(animal=ewe, kind="birth", date=DAY, value=2),
        Move(animal=ewe, pen=yard, at=datetime(2025, 6, 8, 23, 30, tzinfo=UTC)),
    )

    def marked(subject):
        return [
            (mark.date.day, mark.text) for mark in marks.marks_of(subject, period(DAY - timedelta(9), DAY))
        ]

    assert marked(ewe) == [(7, "Diagnosis: Mastitis"), (9, "Move to Yard"), (10, "Gave birth: 2 born alive")]
    assert marked(barn) == [(7, "Diagnosis: Mastitis (00016)"), (9, "1 animal left")]
    assert marked(yard) == [(9, "1 animal came in"), (10, "Birth (00016)")]


def test_a_note_is_shown_as_text_and_exported_as_text(client, clip, barn, ewe):
    text = '=HYPERLINK("x")</script><b>'
    for page in (f"/histories/animals/{ewe.pk}/", f"/histories/pens/{barn.pk}/"):
        shown = client.post(f"{page}note/", {"date": DAY, "text": text}, follow=True).text
        for html in (shown, client.get(page).text, client.get(f"{page}report/").text):
            assert "&lt;/script&gt;&lt;b&gt; (Vet)" in html
            assert "</script><b>" not in html
        assert table(client.get(f"{page}csv/"))[-1]["events"] == f"'{text} (Vet)"
        refused = client.post(f"{page}note/", {"date": "2999-01-01", "text": "Keep me"})
        assert (refused.status_code, "Keep me" in refused.text) == (400, True)
    assert ewe.events.get().notes == text


def test_a_pen_note_is_deleted_only_by_its_author_or_a_manager(client, client_for, staff, barn):
    client.post(f"/histories/pens/{barn.pk}/note/", {"date": DAY, "text": "New hay"})
    address = f"/histories/notes/{PenNote.objects.get().pk}/delete/"
    assert client_for(staff).post(address).status_code == 403
    client.post(address)
    assert not PenNote.objects.exists()


def test_csv_has_the_same_figures_by_day_hour_and_bout(client, ewe, monkeypatch):
    pen = add_pen("=1+1")
    film(BELL, pen=pen)
    address = f"/histories/pens/{pen.pk}/csv/?from={DAY - timedelta(1)}&to={DAY}&by="
    days, hours, bouts = (table(client.get(address + by)) for by in ("day", "hour", "bout"))
    assert {row["pen"] for row in days + hours + bouts} == {"'=1+1"}
    assert [row["lying_seconds"] for row in days] == ["", "6600.0"]
    assert {row["start"]: row["lying_seconds"] for row in hours if row["lying_seconds"]} == {
        "2025-06-10T13:00:00+01:00": "3000.0",
        "2025-06-10T14:00:00+01:00": "3600.0",
    }
    assert [(row["behaviour"], row["seconds"]) for row in bouts] == [("eating", "600.0"), ("lying", "6600.0")]
    monkeypatch.setattr(exporting, "MOST_ROWS", 1)
    assert "Export fewer days" in client.get(f"{address}bout", follow=True).text


def test_animals_are_compared_and_added_by_their_numbers(client, clip, barn, ewe):
    other = add_animal("00017", barn)
    film(seen(("walking", 0, 1200), number="00017"), pen=barn, at=NOON - timedelta(1))
    page = client.get(f"/histories/compare/?ids={ewe.pk}&ids=x&q=17", follow=True)
    assert [(animal, budget.shares) for animal, budget, _ in page.context["rows"]] == [
        (ewe, ["0%", "8%", "0%", "92%"]),
        (other, ["0%", "0%", "100%", "0%"]),
    ]
    exported = table(client.get(f"/histories/compare/csv/?ids={ewe.pk},{other.pk}"))
    assert [row["animal"] for row in exported] == ["00016 Bell"] * 14 + ["00017"] * 14
    for sort, order in (("lying", [other, ewe]), ("-lying", [ewe, other])):
        assert [
            row[0] for row in client.get(f"/histories/pens/{barn.pk}/?sort={sort}").context["members"]
        ] == order
    assert client.get("/histories/?q=bell").url == f"/histories/animals/{ewe.pk}/"


def test_the_api_gives_the_figures_of_the_page(api_for, reader, clip, barn, ewe):
    api, days = api_for(reader), f"?from={DAY}&to={DAY}"
    found = api.get(f"/api/v1/animal-histories/{ewe.pk}/{days}").json()
    assert (found["time_zone"], found["total"]) == ("Europe/London", total(ewe))
    assert (found["days"][0]["date"], found["days"][0]["pen_lying_share"]) == (str(DAY), 0.9167)
    hours = api.get(f"/api/v1/pen-histories/{barn.pk}/hours/{days}").json()["results"]
    assert [hour["eating_seconds"] for hour in hours[12:15]] == [None, 600, 0]
    (member,) = api.get(f"/api/v1/pen-histories/{barn.pk}/animals/?from=2025-06-01&to=2025-07-01").json()[
        "results"
    ]
    assert (member["animal"], member["lying_seconds"]) == (ewe.pk, 6600)
    assert "year-month-day" in api.get(f"/api/v1/pen-histories/{barn.pk}/?from=May").json()["from"][0]


def test_the_api_corrects_and_notes_as_the_pages_do(api_for, vet, clip, barn, ewe):
    api = api_for(vet)
    bout = api.get("/api/v1/behaviour-events/?behaviour=eating").json()["results"][0]["id"]
    assert api.post("/api/v1/bout-corrections/", {"bout": bout}).status_code == 400
    made = api.post("/api/v1/bout-corrections/", {"bout": bout, "behaviour": "walking"}).json()
    assert (made["start"], made["end"], made["author"], total(ewe)["walking_seconds"]) == (0, 600, "Vet", 600)
    assert api.get(f"/api/v1/bout-corrections/?animal={ewe.pk}").json()["results"] == [made]
    api.delete(f"/api/v1/bout-corrections/{made['id']}/")
    assert total(ewe)["walking_seconds"] == 0
    api.post("/api/v1/pen-notes/", {"pen": barn.pk, "date": str(DAY), "text": "New hay"})
    assert api.get(f"/api/v1/pen-histories/{barn.pk}/").json()["events"][0]["text"] == "New hay (Vet)"


QUERIES = {
    "/histories/animals/{ewe}/": 12,
    "/histories/animals/{ewe}/report/": 11,
    "/histories/animals/{ewe}/csv/": 9,
    "/histories/animals/{ewe}/day/": 14,
    "/histories/pens/{barn}/": 15,
    "/histories/pens/{barn}/report/": 9,
    "/histories/pens/{barn}/day/": 14,
    "/api/v1/animal-histories/{ewe}/": 10,
    "/api/v1/pen-histories/{barn}/": 9,
    "/api/v1/pen-histories/{barn}/animals/": 9,
}


def test_queries_are_as_few_for_a_year_of_many_animals_as_for_a_day_of_one(client, clip, barn, ewe):
    def counted(first):
        found = {}
        for address in QUERIES:
            with CaptureQueriesContext(connection) as queries:
                page = client.get(
                    address.format(ewe=ewe.pk, barn=barn.pk), {"from": first, "to": DAY, "day": DAY}
                )
            found[address] = len(queries) if page.status_code == 200 else page
        return found

    assert counted(DAY) == QUERIES
    flock = [ewe, *(add_animal(f"0010{n}", barn) for n in range(5))]
    write(*(Event(animal=each, kind="diagnosis", date=DAY, name="Orf") for each in flock))
    for ago in (0, 1, 100, 300):
        film(*(seen(("lying", 0, 60), number=each.number) for each in flock), pen=barn, days_ago=ago)
    assert counted(DAY - timedelta(364)) == QUERIES
