"""Which pages and lists are timed, and the time of one request."""

import time
from datetime import datetime, timedelta
from functools import cache

from django.db import connection
from django.test import Client

from farm.accounts import models as accounts
from farm.backends.sqlite3.base import reuse_connections
from farm.herd.display.reports import REPORTS
from farm.herd.search import FLAGS, SORTS
from workers.bench.addresses import every_address

# Exports are timed as jobs. A replay stops after two seconds, however large the farm.
_LEFT_OUT = ("/herd/export/", "/exports/animals/", "/replay/")
_LAST = "page=999999"


def addresses(now: datetime) -> list[str]:
    """Every address as it stands, then with the searches, filters, sorts and last pages that cost most."""
    found = [address for address in every_address() if not address.endswith(_LEFT_OUT)]
    for more in (_herd(now), _footage(now), [f"/api/v1/{path}" for path in _api(now)]):
        found += more
    return list(dict.fromkeys(found))


def _herd(now: datetime) -> list[str]:
    month_ago = (now - timedelta(35)).date()
    lists = [
        *(f"q={text}" for text in ("2345", "012345", "999+000007012345", "daisy+4321", "daisy", "1")),
        *(f"sort={sign}{name}" for name in SORTS for sign in ("", "-")),
        *(f"flag={flag}" for flag, _ in FLAGS),
        *("pen=2", "status=all", "status=sold", "sex=male", "breed=tex", "parent=3", _LAST),
    ]
    return [
        *(f"/herd/?{query}" for query in lists),
        *(f"/herd/suggest/?sex=female&dam={text}" for text in ("1", "2345")),
        *("/herd/2/", "/herd/3/", "/herd/record/weight/?ids=2", "/reports/changes/3/"),
        *(f"/pens/1/?{query}" for query in (_LAST, "show=past", f"show=past&on={month_ago}")),
        *(f"/reports/{name}/{query}" for name in REPORTS for query in ("", f"?{_LAST}", "?species=sheep")),
    ]


def _footage(now: datetime) -> list[str]:
    day = (now - timedelta(1)).date()
    year = f"?from={day - timedelta(364)}&to={day}"
    views = (year, f"report/{year}", f"csv/{year}", f"day/?day={day}", f"watch/?day={day}&hour=12")
    return [
        *(f"/histories/{kind}/1/{view}" for kind in ("animals", "pens") for view in views),
        *(f"/histories/compare/{view}?ids=1,2,3,4,5,6" for view in ("", "csv/")),
        *(f"/cameras/1/{view}?day={day}" for view in ("", "zones/", "heat/")),
        *(f"/clips/?{query}" for query in ("camera=1", "pen=1", "animal=1", "status=failed", _LAST)),
        *("/alerts/?show=closed", "/review/?unread=1"),
    ]


def _api(now: datetime) -> list[str]:
    hour, day, two_days = (f"{now - timedelta(hours=hours):%Y-%m-%dT%H:%M}Z" for hours in (1, 24, 48))
    month_ago, year = (now - timedelta(35)).date(), f"?from={now.date() - timedelta(364)}&to={now.date()}"
    results = ("behaviour-events", "tracks", "sightings", "tag-readings")
    filters = ("clip=7", "animal=1", "pen=1", f"since={two_days}&until={day}", f"since={day}&pen=1")
    return [
        *(f"animals/?{query}" for query in ("number=012345", "q=2345", "pen=2", "sort=-weight", "sort=name")),
        *(f"events/?{query}" for query in (f"date__gte={month_ago}", "kind=weight", "animal=2")),
        *(f"{name}/?{query}" for name in results for query in filters),
        *(f"{name}/?page=last" for name in ("animals", "events", "behaviour-events")),
        *(f"behaviour-events/?{q}" for q in ("behaviour=lying", "since=2000-01-01", f"changed_since={hour}")),
        *(f"{kind}-histories/1/{view}{year}" for kind in ("animal", "pen") for view in ("", "hours/")),
        *(f"reports/{name}/" for name in REPORTS),
        *(
            "moves/?pen=2",
            "clips/?camera=1",
            f"changes/?since={day}",
            "icar/locations/bellwether.farm/1/weights",
        ),
    ]


@cache
def _browser() -> Client:
    reuse_connections()  # as the server does
    client = Client(SERVER_NAME="localhost")
    client.force_login(accounts.User.objects.get(), "django.contrib.auth.backends.ModelBackend")
    return client


def request(address: str) -> tuple[int, int, float]:
    """The reply's status and bytes, and the processor's seconds."""
    browser = _browser()
    start = time.process_time()
    response = browser.get(address)
    size = len(response.getvalue())
    connection.close()
    return response.status_code, size, time.process_time() - start
