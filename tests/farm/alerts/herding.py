"""Weeks of a pen's tallies, written directly, with a rhythm and a little noise."""

from datetime import UTC, datetime, timedelta

import numpy as np

from farm.alerts.models import Alert
from farm.alerts.watching.sweep import sweep
from farm.observations.history import figures, recognisers
from farm.observations.history.models import Tally
from farm.observations.history.tallying import tally_of
from tests.farm.footage.building import add_animal

NOW = datetime(2025, 6, 10, 0, 5, tzinfo=UTC)
STANDING, EATING, WALKING, LYING = range(4)


class Flock:
    """`quarters` is animals × quarter hours × figures, up to the UTC midnight before `now`."""

    def __init__(self, pen, count=6, days=10, now=NOW, first_number=1):
        self.pen, self.now = pen, now
        self.animals = [add_animal(f"{first_number + n:05}", pen) for n in range(count)]
        hour = np.arange(days * 96) // 4 % 24
        noise = np.random.default_rng(0).normal(1, 0.03, (2, count, days)).repeat(96, 2)
        self.quarters = found = np.zeros((count, days * 96, figures.WIDTH))
        found[..., EATING] = np.where(np.isin(hour, (7, 8, 16, 17)), 600, 120) * noise[0]
        found[..., LYING] = np.where((hour < 6) | (hour > 19), 480, 150) * noise[1]
        found[..., STANDING] = 900 - found[..., EATING] - found[..., LYING]
        found[..., figures.BOUTS.start + LYING] = 0.25
        found[..., figures.DISTANCE], found[..., figures.MEASURED] = 30 * noise[0], 900
        self.named = np.ones((count, days * 96), bool)
        self.models = np.full(days * 96, 77, np.uint32)

    def scale(self, who, column, factor, hours=24, until=0):
        """Time taken from one behaviour goes to standing."""
        changed = self.quarters[who, -4 * (hours + until) : -4 * until or None]
        before = changed[..., column].copy()
        changed[..., column] *= factor
        if column in (EATING, LYING):
            changed[..., STANDING] += before - changed[..., column]
        return self

    def store(self):
        Tally.objects.filter(animal__in=self.animals).delete()
        Tally.objects.filter(pen=self.pen).delete()
        subjects = [(None, self.pen.pk), *((animal.pk, None) for animal in self.animals)]
        seen = [self.quarters.mean(0), *(self.quarters * self.named[..., None])]
        first = int(self.now.timestamp()) // 86_400 - len(self.models) // 96
        Tally.objects.bulk_create(
            tally_of(*subject, first + n, day, recognisers.pack(models * day.any(1)))
            for subject, its in zip(subjects, seen, strict=True)
            for n, (day, models) in enumerate(
                zip(its.reshape(-1, 96, 15), self.models.reshape(-1, 96), strict=True)
            )
            if day.any()
        )
        return self

    def swept(self, days_ago=0):
        """The kind of each open alert, and its animal's place in the flock or "pen"."""
        self.store()
        sweep(self.now - timedelta(days_ago))
        places = {None: "pen"} | {animal.pk: n for n, animal in enumerate(self.animals)}
        return {(alert.kind, places[alert.animal_id]) for alert in Alert.objects.unclosed()}
