from datetime import timedelta

import pytest

from farm.herd.api.lists import AnimalViewSet
from farm.herd.models import Animal, Event, Identifier
from farm.herd.search import ORDERS, filter_animals
from farm.observations.models import Track
from tests.farm.footage.building import NOON, add_animal, add_clip, add_pen, analyse, span, track
from tests.farm.herd.making import ago, animal, delete, draft, pen, write


@pytest.fixture
def api(api_for, reader):
    return api_for(reader)


@pytest.fixture
def herd(farm):
    """With ties and blanks in every column that can be sorted by."""
    barn = pen()
    made = [
        animal(f"1{n}" if n % 4 else None, barn if n % 2 else None, name="AB"[n % 2], birth_date=day)
        for n, day in enumerate([ago(400), None, ago(400), ago(500), None, ago(300), ago(400)])
    ]
    write(
        *(
            draft(each, kind, n % 2, 3 + n % 2)
            for n, each in enumerate(made[2:])
            for kind in ("weight", "milk")
        )
    )
    return made


def walk(api, address, link="next"):
    pages = []
    while address:
        pages.append(api.get(address).json())
        address = pages[-1][link]
    return pages


def ids(pages):
    return [row["id"] for page in pages for row in page["results"]]


def test_every_order_is_walked_whole_in_both_directions(api, herd, rf):
    for query in ("q=1", *(f"sort={order}" for order, _ in ORDERS)):
        expected = [each.pk for each in filter_animals(rf.get(f"/?{query}").GET)]
        pages = walk(api, f"/api/v1/animals/?page_size=3&{query}")
        assert ids(pages) == expected, query
        assert ids(reversed(walk(api, pages[-1]["previous"], "previous"))) == ids(pages[:-1]), query


def test_events_are_walked_across_kinds_and_days(api, herd):
    for query, rows in (
        ("", Event.objects.all()),
        (f"date__gte={ago(0)}", Event.objects.filter(date=ago(0))),
    ):
        expected = list(rows.order_by("kind", "date", "pk").values_list("pk", flat=True))
        assert ids(walk(api, f"/api/v1/events/?page_size=2&{query}")) == expected


def test_rows_deleted_or_added_meanwhile_shift_nothing(api, herd):
    first = api.get("/api/v1/animals/?page_size=3").json()
    delete(herd[0], herd[2])
    late = animal("99")
    assert ids([first, *walk(api, first["next"])]) == [each.pk for each in [*herd, late]]


def test_a_long_list_is_counted_only_when_asked(api, herd, monkeypatch):
    assert [page["count"] for page in walk(api, "/api/v1/animals/?page_size=3")] == [7, 7, 7]
    monkeypatch.setattr(AnimalViewSet, "most_counted", 6)
    assert api.get("/api/v1/animals/?page_size=3").json()["count"] is None
    for query in ("page_size=3&count=all", "page_size=3&page=1", "page_size=1"):
        assert api.get(f"/api/v1/animals/?{query}").json()["count"] == Animal.objects.count()


def test_page_numbers_still_work(api, herd):
    assert ids([api.get("/api/v1/animals/?page_size=3&page=3").json()]) == [herd[-1].pk]
    assert ids([api.get("/api/v1/animals/?page_size=3&page=last").json()])[-1] == herd[-1].pk
    assert api.get("/api/v1/animals/?page_size=3&page=4").status_code == 404


def test_a_cursor_fits_only_its_own_list(api, herd):
    assert Identifier.objects.count() > 1
    link = api.get("/api/v1/identifiers/?page_size=1").json()["next"]
    for address in (link.replace("identifiers", "animals"), "/api/v1/animals/?cursor=x"):
        reply = api.get(address)
        assert reply.status_code == 400 and "cursor" in reply.json()


def test_results_are_walked_whole_under_each_filters_order(api):
    north, south = add_pen("North"), add_pen("South")
    daisy, bouts = add_animal("00016"), [("eating", 0, 20), ("lying", 20, 59)]
    for days, where in ((0, north), (2, south), (1, north)):
        clip = add_clip(pen=where, recorded_at=NOON - timedelta(days=days))
        analyse(clip, span(track(2, "00016", bouts), track(1, None, bouts)))
    # In a zone of the other pen.
    Track.objects.filter(clip__pen=south, index=1).update(pen=north)
    everything = api.get("/api/v1/behaviour-events/").json()["results"]
    for query, count, fits in (
        (f"pen={north.pk}", 10, lambda bout: bout["pen"] == north.pk),
        (f"pen={south.pk}&since=2025-01-01", 2, lambda bout: bout["pen"] == south.pk),
        (f"animal={daisy.pk}", 6, lambda bout: bout["animal"] == daisy.pk),
        ("since=2025-06-09T12:00:50Z", 6, lambda bout: bout["ended_at"] > "2025-06-09T13:00:50"),
    ):
        found = ids(walk(api, f"/api/v1/behaviour-events/?page_size=3&{query}"))
        assert sorted(found) == [bout["id"] for bout in everything if fits(bout)] and len(found) == count
