import threading
import time
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from farm.footage import changes
from farm.herd.models import Animal, Identifier, Pen
from farm.integrations.journal import reading, topics, triggers
from farm.integrations.models import Entry
from tests.farm.footage.building import add_animal, add_pen, sighting
from tests.farm.herd.making import delete, undo, write
from tests.farm.test_paging import ids, walk


def tick():
    """The journal counts in milliseconds."""
    time.sleep(0.003)


class Mirror:
    """A client that keeps a copy of every list from `changes/` alone."""

    def __init__(self, api):
        tick()
        self.api, self.cursor = api, api.get("/api/v1/changes/").json()["cursor"]
        self.rows = self.listed()

    def listed(self):
        pages = {name: walk(self.api, f"/api/v1/{name}/") for name in topics.lists()}
        return {(name, row["id"]): row for name in pages for page in pages[name] for row in page["results"]}

    def catch_up(self):
        tick()
        pages = walk(self.api, f"/api/v1/changes/?cursor={self.cursor}&page_size=25")
        self.cursor = pages[-1]["cursor"]
        found = [change for page in pages for change in page["results"]]
        self.rows |= {(change["resource"], change["id"]): change["data"] for change in found}
        self.rows = {key: row for key, row in self.rows.items() if row}
        return found


def test_a_copy_kept_from_changes_equals_the_lists(api, manager, django_capture_on_commit_callbacks):
    mirror = Mirror(api)

    def check():
        assert mirror.catch_up()
        assert mirror.rows == mirror.listed()

    north, south, flock = add_pen("North"), add_pen("South"), [Animal(name=str(n)) for n in range(30)]
    write(*flock)  # enough to be written by raw SQL
    clip = sighting("00016", pen=north)
    check()
    with django_capture_on_commit_callbacks(execute=True):
        daisy = add_animal("00016", north)  # names the track, and so its bouts
    write(Identifier(animal=flock[0], kind="tattoo", number="T1"))
    check()
    changes.correct(manager, clip, south, None)
    deletion = delete(*flock)
    check()
    undo(deletion)
    changes.delete(manager, clip)  # cascades to all its results
    check()
    assert ("animals", daisy.pk) in mirror.rows
    assert not [key for key in mirror.rows if key[0] in ("clips", "tracks", "behaviour-events")]
    assert mirror.catch_up() == []


def test_a_moment_parts_old_from_new(api):
    kept, doomed = add_animal("1"), add_animal("2")
    tick()
    since = timezone.now().isoformat()
    new = add_animal("3")
    delete(doomed)
    tick()
    found = api.get("/api/v1/changes/", {"since": since, "resource": "animals"}).json()["results"]
    assert {(change["id"], change["deleted"]) for change in found} == {(new.pk, False), (doomed.pk, True)}
    assert ids([api.get("/api/v1/animals/", {"changed_since": since}).json()]) == [new.pk]
    assert kept.pk in ids([api.get("/api/v1/animals/", {"changed_since": "2000-01-01T00:00Z"}).json()])


def test_a_role_is_told_only_of_what_it_may_read(api, api_for, manager, reader):
    tick()
    asked = {"cursor": api.get("/api/v1/changes/").json()["cursor"]}
    api.patch(f"/api/v1/people/{reader.pk}/", {"role": "staff"})
    tick()
    assert [change["resource"] for change in api.get("/api/v1/changes/", asked).json()["results"]] == [
        "people"
    ]
    assert api_for(reader).get("/api/v1/changes/", asked).json()["results"] == []
    assert api_for(reader).get("/api/v1/changes/", {"resource": "people"}).status_code == 400


def test_a_client_that_missed_pruned_changes_is_told_to_start_again(api, monkeypatch):
    behind = api.get("/api/v1/changes/").json()["cursor"]
    add_pen("North")
    tick()
    level = api.get("/api/v1/changes/").json()["cursor"]
    monkeypatch.setattr(Entry, "LIFETIME", timedelta())
    reading.prune()
    assert not Entry.objects.filter(topic="pens").exists()
    assert api.get("/api/v1/changes/", {"cursor": behind}).status_code == 410
    assert api.get("/api/v1/changes/", {"cursor": level}).status_code == 200
    assert api.get("/api/v1/pens/", {"changed_since": "2000-01-01T00:00Z"}).json()["count"] == 1


def test_writes_made_without_the_triggers_are_not_passed_over_in_silence(api):
    cursor = api.get("/api/v1/changes/").json()["cursor"]
    triggers.remove()
    add_pen("Unwatched")
    assert api.get("/api/v1/changes/", {"cursor": cursor}).status_code == 410
    cursor = api.get("/api/v1/changes/").json()["cursor"]
    tick()
    watched = add_pen("Watched")
    tick()
    assert ids([api.get("/api/v1/changes/", {"cursor": cursor, "resource": "pens"}).json()]) == [watched.pk]


@pytest.mark.django_db(transaction=True)
def test_a_transaction_that_commits_late_is_not_skipped(api):
    slow, quick = add_pen("Slow"), add_pen("Quick")
    written, may_commit = threading.Event(), threading.Event()

    def write_slowly():
        with transaction.atomic():
            Pen.objects.filter(pk=slow.pk).update(notes="Late")
            written.set()
            may_commit.wait(60)
        connection.close()

    writer = threading.Thread(target=write_slowly)
    writer.start()
    written.wait(60)
    if connection.vendor == "postgresql":  # SQLite has one writer at a time
        Pen.objects.filter(pk=quick.pk).update(notes="Overtakes")
    tick()
    cursor = api.get("/api/v1/changes/").json()["cursor"]
    may_commit.set()
    writer.join()
    tick()
    assert slow.pk in ids([api.get("/api/v1/changes/", {"cursor": cursor}).json()])


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has one writer at a time")
def test_an_open_transaction_that_changes_no_list_holds_nothing_back(api):
    mirror = Mirror(api)
    with closing(connection.copy()) as other, other.cursor() as cursor:
        cursor.execute("BEGIN")
        cursor.execute("SELECT pg_current_xact_id()")  # as autovacuum does
        pen = add_pen("North")
        assert ("pens", pen.pk) in [(change["resource"], change["id"]) for change in mirror.catch_up()]
