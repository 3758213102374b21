"""The farm that `bellwether bench` times is written past the models, so it could drift from them."""

from datetime import UTC, datetime

import pytest
from django.db import connection

from farm.accounts.models import User
from farm.herd.models import Identifier
from farm.herd.rules.numbering import spellings
from farm.integrations.models import Entry
from workers.bench.records import Timing, page_rows
from workers.bench.records_farm import simulate


@pytest.mark.skipif(connection.vendor != "sqlite", reason="It is written in SQLite's SQL")
def test_the_simulated_rows_fit_the_models(db, client_for):
    Entry.objects.all().delete()  # emptying the tables after an earlier test is journalled too
    simulate(400, datetime.now(UTC))
    connection.check_constraints()
    for identifier in Identifier.objects.filter(animal=123):
        assert spellings(identifier.number).items() <= vars(identifier).items()
    client = client_for(User.objects.get())
    assert "000123" in client.get("/herd/?q=7000123").text
    assert client.get("/api/v1/behaviour-events/?pen=1").json()["count"] == 400 * 50 // 4


def test_each_miss_has_a_row_and_only_a_whole_herd_may_grow():
    timings = [Timing("/a/", 1, 1.5, False), Timing("/b/", 1, 1.6, False), Timing("/c/", 1, 9, True)]
    pages, whole, miss = page_rows(timings)
    assert pages.work == "Median of 2 pages, of which 1 meet the target"
    assert (whole.cells()[-1], miss.work) == ("at most 10: met", "`/b/`")
