"""Each page and list takes a fixed number of queries, however many records it shows."""

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from farm.herd.urls import urlpatterns
from tests.farm.herd import sample

COUNTS = {
    "today": 11,
    "herd": 4,
    "search": 5,
    "animal": 16,
    "animal-history": 7,
    "add": 3,
    "edit": 3,
    "retag": 1,
    "weigh": 3,
    "treat": 4,
    "sell": 5,
    "mate": 4,
    "move": 4,
    "birth": 2,
    "edit-event": 4,
    "edit-move": 5,
    "edit-number": 3,
    "edit-pen": 2,
    "delete": 2,
    "due-list": 1,
    "due": 4,
    "pens": 2,
    "pen-add": 0,
    "pen": 5,
    "pen-past": 5,
    "reports": 0,
    "register": 5,
    "movements": 5,
    "medicines": 6,
    "pen-moves": 6,
    "changes": 2,
    "change": 18,
    "api-animals": 3,
    "api-pens": 1,
    "api-events": 4,
    "suggest": 1,
}
NO_PAGE = {"animal-photo", "choose", "delete", "undo"}


def addresses(ewe):
    lists = {f"api-{name}": f"/api/v1/{name}/?page_size=2" for name in ("animals", "events")}
    lists["api-pens"] = "/api/v1/pens/"
    return {**sample.pages(ewe), **lists, "suggest": "/herd/suggest/?sex=female&dam=1"}


def counts(client, ewe):
    found = {}
    for name, address in addresses(ewe).items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200, address
        # Alerts and sightings have their own tests.
        found[name] = (sum(_is_the_herds(query["sql"]) for query in queries), len(queries))
    return found


def _is_the_herds(sql):
    return sql.partition(" FROM ")[2].startswith(('"herd_', "(SELECT"))


def test_counts_are_fixed_and_do_not_grow_with_the_farm(office):
    small = counts(office, sample.grow(100, 3))
    assert {name: own for name, (own, _) in small.items()} == COUNTS
    ewe = sample.grow(200, 12)
    assert counts(office, ewe) == small
    visited = {resolve(address.partition("?")[0]).url_name for address in addresses(ewe).values()}
    assert {pattern.name for pattern in urlpatterns} - visited == NO_PAGE


def test_saving_for_a_pen_takes_no_query_for_each_animal(office):
    taken = []
    for first_tag, count in ((100, 3), (200, 12)):
        pen_id = sample.grow(first_tag, count).pen_id
        with CaptureQueriesContext(connection) as queries:
            sample.record(office, "weight", f"pen={pen_id}", value=60)
            sample.record(office, "treatment", f"pen={pen_id}", name="Drench", meat_days=40)
            sample.record(office, "move", f"pen={pen_id}", new_pen=f"Yard {count}")
        taken.append(len(queries))
    assert taken[0] == taken[1]
