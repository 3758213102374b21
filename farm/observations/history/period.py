"""A run of the farm's days, and which quarter hours of UTC fall in each of their hours."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
from django.utils import timezone
from numpy.typing import NDArray

from farm.observations.history.figures import QUARTER, QUARTERS, Array

EARLIEST, LATEST = date(1990, 1, 1), date(2999, 12, 31)
MOST_DAYS = 20 * 366
_EPOCH = date(1970, 1, 1)


def moment_of(quarter: int) -> datetime:
    return datetime.fromtimestamp(quarter * QUARTER, UTC)


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    zone: ZoneInfo

    def __len__(self) -> int:
        return (self.last - self.first).days + 1

    @cached_property
    def dates(self) -> list[date]:
        return [self.first + timedelta(days) for days in range(len(self))]

    def with_days_before(self, days: int) -> Period:
        return replace(self, first=self.first - timedelta(days))

    @cached_property
    def _placed(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each quarter hour by UTC, and by the farm's clock from the period's first midnight."""
        first = (self.first - _EPOCH).days
        utc = np.arange((first - 1) * QUARTERS, (first + len(self) + 1) * QUARTERS)
        # Asking the zone is slow, so only days when the clocks change are asked quarter by quarter.
        midnights = np.array([self._offset(q) for q in [*utc[::QUARTERS].tolist(), int(utc[-1]) + 1]])
        offsets = midnights[:-1].repeat(QUARTERS)
        for day in np.flatnonzero(np.diff(midnights)):
            changing = slice(day * QUARTERS, (day + 1) * QUARTERS)
            offsets[changing] = [self._offset(quarter) for quarter in utc[changing].tolist()]
        clock = utc + offsets - first * QUARTERS
        inside = (clock >= 0) & (clock < QUARTERS * len(self))
        return utc[inside], clock[inside]

    def _offset(self, quarter: int) -> int:
        offset = datetime.fromtimestamp(quarter * QUARTER, self.zone).utcoffset() or timedelta()
        return offset // timedelta(seconds=QUARTER)

    @property
    def quarters(self) -> NDArray[np.int64]:
        """The numbers, counted from 1970, of the period's quarter hours."""
        return self._placed[0]

    @property
    def clock_hours(self) -> NDArray[np.int64]:
        """Each quarter's hour of the clock, counted from the first midnight at 24 to a day."""
        return self._placed[1] // 4

    @property
    def span(self) -> range:
        """Empty for a date that a country skipped."""
        return range(self.quarters[0], self.quarters[-1] + 1) if len(self.quarters) else range(0)

    @property
    def start(self) -> datetime:
        return moment_of(self.span.start)

    @property
    def end(self) -> datetime:
        return moment_of(self.span.stop)

    def by_hour(self, values: Array) -> Array:
        """Add up a row for each quarter hour into days × 24 hours of the clock.

        The hour that a 25-hour day repeats holds both. The hour that a 23-hour day skips holds nothing.
        """
        cells = self.clock_hours
        sums = [np.bincount(cells, column, 24 * len(self)) for column in values.T]
        return np.stack(sums, -1).reshape(len(self), 24, -1).astype(float, copy=False)

    @cached_property
    def lengths(self) -> Array:
        """Seconds in each hour of each day."""
        return self.by_hour(np.full((len(self.quarters), 1), float(QUARTER)))[..., 0]

    @cached_property
    def elapsed(self) -> Array:
        """As `lengths`, without what is still to come, which is no gap."""
        passed = (timezone.now().timestamp() - self.quarters * QUARTER).clip(0, QUARTER)
        return self.by_hour(passed[:, None])[..., 0]

    @cached_property
    def hours(self) -> list[tuple[datetime, slice]]:
        """Each hour as it was lived, so 23 or 25 on some days: its start, and its part of `quarters`."""
        quarters, clock = self._placed
        begins = (clock % 4 == 0) | (np.diff(clock, prepend=-2) != 1)
        return [
            (moment_of(int(quarters[start])).astimezone(self.zone), slice(start, stop))
            for start, stop in pairwise([*np.flatnonzero(begins).tolist(), len(quarters)])
        ]
