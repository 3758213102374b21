"""Times the hourly sweep as a simulated herd grows, with every animal recognised round the clock.

Each pen has 250 animals and 15 days of tallies. Times are processor time.

    python benchmarks/alert_sweep.py [--pens 1 2 4]
"""

import argparse
import os
import tempfile
import time
from datetime import UTC, datetime, timedelta

import django
import numpy as np

PEN_SIZE, DAYS, POOL = 250, 15, 20


def add_pen(number, now, chance):
    from farm.herd.changes import changing
    from farm.herd.models import Animal, Move, Pen
    from farm.herd.records import save
    from farm.observations.history import figures
    from farm.observations.history.models import Tally
    from farm.observations.history.tallying import tally_of

    pen = Pen(name=f"Pen {number}")
    animals = [Animal(species="goat") for _ in range(PEN_SIZE)]
    with changing(None, "Simulated a pen") as change:
        save(change, [pen, *animals, *(Move(animal=a, pen=pen, at=now - timedelta(99)) for a in animals)])
    pool = np.zeros((POOL, figures.QUARTERS, figures.WIDTH))
    pool[..., figures.KNOWN] = figures.QUARTER * chance.dirichlet([2, 2, 0.4, 4], pool.shape[:2])
    pool[..., figures.DISTANCE], pool[..., figures.MEASURED] = (
        chance.gamma(4, 5, pool.shape[:2]),
        figures.QUARTER,
    )
    today = int(now.timestamp()) // figures.DAY
    Tally.objects.bulk_create(
        tally_of(*subject, day, pool[chance.integers(POOL)])
        for subject in [(None, pen.pk), *((animal.pk, None) for animal in animals)]
        for day in range(today - DAYS, today + 1)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--pens", type=int, nargs="+", default=[1, 2, 4])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(BELLWETHER_HOME=home, DJANGO_SETTINGS_MODULE="farm.settings")
        django.setup()
        from farm.alerts.watching.sweep import sweep
        from farm.database import migrate

        migrate()
        now, chance = datetime.now(UTC), np.random.default_rng(1)
        for pens in range(1, max(options.pens) + 1):
            add_pen(pens, now, chance)
            if pens in options.pens:
                started = time.process_time()
                sweep(now)
                seconds, animals = time.process_time() - started, pens * PEN_SIZE
                print(f"{animals:6} animals: {seconds:5.2f} s, or {1000 * seconds / animals:.1f} ms each")


if __name__ == "__main__":
    main()
