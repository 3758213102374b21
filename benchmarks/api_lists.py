"""Times the API's lists on two simulated farms, one ten times the size of the other.

    python benchmarks/api_lists.py [--folder DIR] [--only TEXT] [--sql]

The larger has 200,000 animals, 2 million events and 10 million bouts, and takes about 4 GB. Rows are written
by SQL, which takes some minutes; give --folder to keep them for the next run. A time is the processor time of
the whole request inside the server process, for 100 rows, and the median of five.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

import django

SIZES = (20_000, 200_000)
PENS, EVENTS_EACH, BOUTS_EACH, BOUTS_A_TRACK, TRACKS_A_CLIP = 50, 10, 50, 5, 20
END = datetime(2026, 1, 1, tzinfo=UTC)


def fill(model: Any, count: int, **columns: str) -> None:
    """Rows 1 to `count`. Each column is SQL in terms of the row's number, n; the rest take their defaults."""
    from django.db import connection

    rest = [field for field in model._meta.concrete_fields if field.column not in {"id", *columns}]
    names = ", ".join(f'"{name}"' for name in ("id", *columns, *(field.column for field in rest)))
    values = ", ".join(["n", *(sql.replace("%", "%%") for sql in columns.values()), *["%s"] * len(rest)])
    numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {count})"
    defaults = [field.get_db_prep_save(field.get_default(), connection) for field in rest]
    with connection.cursor() as cursor:
        cursor.execute(
            f"{numbers} INSERT INTO {model._meta.db_table} ({names}) SELECT {values} FROM numbers", defaults
        )


def simulate(animals: int) -> None:
    """A larger farm has more animals and a longer past, with a clip each minute up to END."""
    from farm.accounts.models import Farm, User
    from farm.footage.models import Clip, Span
    from farm.herd.models import Animal, Change, Event, Identifier, Move, Pen
    from farm.integrations.journal import triggers
    from farm.integrations.models import Entry
    from farm.observations.models import Bout, Sighting, Track

    bouts = animals * BOUTS_EACH
    tracks = bouts // BOUTS_A_TRACK
    clips = tracks // TRACKS_A_CLIP

    def moment(clip: str, second: str = "0") -> str:
        return f"datetime({END.timestamp()} - 60 * ({clips} + 1 - ({clip})) + {second}, 'unixepoch')"

    triggers.remove()
    record, pen, key = {"created_in_id": "1"}, f"n % {PENS} + 1", "printf('%032x', n)"
    fill(Change, 1)
    fill(Pen, PENS, **record, name="'Pen ' || n")
    number = "printf('%06d', n)"
    listed = {"number": number, "sort_key": number, "weight_kg": "30 + n % 50"}
    fill(Animal, animals, **record, **listed, uuid=key, species="'sheep'", pen_id=pen)
    fill(Identifier, animals, **record, animal_id="n", number=number, compact=number)
    fill(Move, animals, **record, animal_id="n", pen_id=pen)
    day = f"date('{END.date()}', ((n - {animals * EVENTS_EACH}) / 1000) || ' days')"
    kind = "CASE WHEN n % 4 THEN 'weight' ELSE 'condition' END"
    fill(
        Event, animals * EVENTS_EACH, **record, animal_id=f"n % {animals} + 1", kind=kind, date=day, value="3"
    )
    picture = {"width": "640", "height": "360", "status": "'done'"}
    fill(Clip, clips, **picture, key=key, sha256=key, pen_id=pen, recorded_at=moment("n"))
    fill(Span, clips, clip_id="n", index="0", start="0", end="60")
    clip = f"(n - 1) / {TRACKS_A_CLIP} + 1"
    # The same 1,000 animals are watched throughout, so each one's past grows too.
    seen = {"clip_id": clip, "span_id": clip, "animal_id": "(n - 1) % 1000 + 1", "named_by": "'tag'"}
    times = {"start": "0", "end": "60", "started_at": moment(clip), "ended_at": moment(clip, "60")}
    fill(Track, tracks, **seen, **times, index=f"n % {TRACKS_A_CLIP}")
    fill(Sighting, tracks, **seen, track_id="n", t="0", seen_at=moment(clip))
    clip, start = f"(n - 1) / {BOUTS_A_TRACK * TRACKS_A_CLIP} + 1", f"(n - 1) % {BOUTS_A_TRACK} * 12"
    times = {"start": start, "end": f"{start} + 12"}
    times |= {"started_at": moment(clip, start), "ended_at": moment(clip, f"{start} + 12")}
    behaviour = "CASE n % 3 WHEN 0 THEN 'lying' WHEN 1 THEN 'eating' ELSE 'standing' END"
    fill(Bout, bouts, **times, track_id=f"(n - 1) / {BOUTS_A_TRACK} + 1", span_id=clip, behaviour=behaviour)
    written = f"{int(END.timestamp()) * 1000} - 600 * ({bouts // 10} - n)"
    fill(Entry, bouts // 10, topic="'behaviour-events'", row=f"{bouts - bouts // 10} + n", at=written)
    triggers.after_migrating([])
    User.objects.create(username="manager", role="manager")
    Farm.objects.create(pk=1, name="Simulated farm", simulated=True)


def lists() -> dict[str, str]:
    hour, day, two_days = (quote((END - timedelta(hours=hours)).isoformat()) for hours in (1, 24, 48))
    return {
        "Animals": "animals/",
        "Animals, by number": "animals/?number=012345",
        "Animals in a pen": "animals/?pen=7",
        "Animals, search by tail": "animals/?q=2345",
        "Animals, sorted by weight": "animals/?sort=-weight",
        "Pens": "pens/",
        "Moves": "moves/",
        "Events": "events/",
        "Events of a month": f"events/?date__gte={(END - timedelta(days=30)).date()}",
        "Events, weights": "events/?kind=weight",
        "Events of an animal": "events/?animal=7",
        "Clips": "clips/",
        "Tracks": "tracks/",
        "Sightings of an animal": "sightings/?animal=7",
        "Bouts": "behaviour-events/",
        "Bouts of a clip": "behaviour-events/?clip=7",
        "Bouts of an animal": "behaviour-events/?animal=7",
        "Bouts in a pen": "behaviour-events/?pen=7",
        "Bouts of lying": "behaviour-events/?behaviour=lying",
        "Bouts of a day": f"behaviour-events/?since={two_days}&until={day}",
        "Bouts of a day in a pen": f"behaviour-events/?since={day}&pen=7",
        "Bouts since long ago": "behaviour-events/?since=2000-01-01",
        "Bouts changed in an hour": f"behaviour-events/?changed_since={hour}",
        "Changes": f"changes/?since={day}",
        "ICAR animals": "icar/locations/bellwether.farm/1/animals",
        "ICAR weights": "icar/locations/bellwether.farm/1/weights",
    }


def measure(animals: int, options: argparse.Namespace) -> dict[str, list[float]]:
    """For each list, the milliseconds of its first page and of the last one reached by `next`."""
    django.setup()
    from django.core.management import call_command
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from farm.accounts.models import Farm, User

    call_command("migrate", verbosity=0)
    if not Farm.objects.exists():
        simulate(animals)
    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(), "django.contrib.auth.backends.ModelBackend")

    def link(address: str, name: str) -> str | None:
        page = client.get(address).json()
        found: str | None = page.get("view", page).get(name) or page.get("view", {}).get(name[:4])
        return found

    def timed(address: str) -> float:
        with CaptureQueriesContext(connection) as captured:
            page = client.get(address).json()
        assert page.get("results") or page.get("member"), (address, page)
        for query in captured.captured_queries if options.sql else ():
            print(query["time"], query["sql"].partition(" FROM ")[2][:900], file=sys.stderr)
        times = []
        for _ in range(5):
            connection.close()  # the server opens one for each request
            start = time.process_time()
            client.get(address)
            times.append(1000 * (time.process_time() - start))
        return statistics.median(times)

    found = {}
    for name, path in lists().items():
        if options.only.lower() in name.lower():
            first = f"/api/v1/{path}"
            before_last = link(f"{first}{'&' if '?' in first else '?'}page=last", "previous")
            last = link(before_last or first, "next") or first
            found[name] = [timed(first), timed(last)]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--folder", type=Path, help="keeps the simulated farms between runs")
    parser.add_argument("--only", default="", help="only lists with this in their name")
    parser.add_argument("--sql", action="store_true", help="show each query and its seconds")
    parser.add_argument("--animals", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.animals:
        return print(json.dumps(measure(options.animals, options)))
    results = []
    with tempfile.TemporaryDirectory() as scratch:
        for animals in SIZES:
            home = Path(options.folder or scratch, f"simulated-{animals}")
            settings = {
                "BELLWETHER_HOME": str(home),
                "DJANGO_SETTINGS_MODULE": "farm.settings",
                "DATABASE_URL": "",
            }
            command = [sys.executable, *sys.argv, "--animals", str(animals)]
            results.append(json.loads(subprocess.check_output(command, env=os.environ | settings)))
    small, large = results
    print("| Milliseconds | First page, a tenth | First page | Last page, a tenth | Last page |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for name, (first, last) in large.items():
        print(f"| {name} | {small[name][0]:.0f} | {first:.0f} | {small[name][1]:.0f} | {last:.0f} |")
    return None


if __name__ == "__main__":
    main()
