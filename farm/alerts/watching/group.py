"""A pen and its recognised animals, hour by hour of the farm's clock."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta

import numpy as np
from numpy.typing import NDArray

from farm.observations.history import baselines, figures
from farm.observations.history.figures import STATES, Array
from farm.observations.history.models import MIXED, UNSEEN
from farm.observations.history.period import Period
from farm.observations.history.recognisers import Marks

Flags = NDArray[np.bool_]

PEN = 0  # its row; the animals follow
DAYS = baselines.DAYS + 1  # the 24 hours being judged, and their baseline
OBSERVED, KNOWN, EATING, LYING, LIE_DOWNS, DISTANCE, MEASURED = range(7)
_LYING = STATES.index("lying")


def columns_of(found: Array) -> Array:
    """The columns that the rules use, from a history's figures."""
    seen_to_begin = found[..., figures.BOUTS][..., _LYING] - found[..., figures.CUT][..., _LYING]
    times = [figures.observed(found), figures.known(found), found[..., STATES.index("eating")]]
    moved = [found[..., figures.DISTANCE], found[..., figures.MEASURED]]
    return np.stack([*times, found[..., _LYING], seen_to_begin, *moved], -1)


def hour_of(period: Period, moment: datetime) -> int:
    """Counted from the period's first midnight, at 24 to a day whatever the clocks did."""
    local = moment.astimezone(period.zone)
    return (local.date() - period.first).days * 24 + local.hour


@dataclass
class Group:
    period: Period
    pen_id: int | None
    animal_ids: list[int]
    hours: Array  # rows × hours × columns
    recognisers: Marks  # rows × hours
    here: Flags  # rows × hours: the records had it in this pen
    elsewhere: Flags  # rows × hours: they had it in another
    stays: Flags  # every animal on record, recognised or not × hours
    heads: Array  # the most animals that a camera counted in each hour; NaN if none was watching
    cameras: Marks  # a number for the set of cameras that watched each hour; 0 for none
    due: dict[int, list[range]] = field(default_factory=dict)  # by row: the hours near a due date

    def __post_init__(self) -> None:
        self.recorded = self.stays.sum(0)
        self._comparable: tuple[int, Array] | None = None

    def moment(self, hour: int) -> datetime:
        days, rest = divmod(hour, 24)
        return datetime.combine(self.period.first + timedelta(days), time(rest), self.period.zone)

    def dates_to(self, end: int) -> list[date]:
        return [self.moment(end - 1 - 24 * ago).date() for ago in reversed(range(DAYS))]

    def same_recogniser(self, end: int) -> Flags:
        """The hours before `end` that no other models judged than those that judge each row now."""
        marks = self.recognisers[:, end - 24 * DAYS : end]
        plain = (marks != UNSEEN) & (marks != MIXED)
        latest = marks[np.arange(len(marks)), -1 - plain[:, ::-1].argmax(1)]
        return np.asarray((marks == UNSEEN) | (plain & (marks == latest[:, None])))

    def same_cameras(self, end: int) -> Flags:
        """Days × 24. Without the camera over the trough, a pen would seem to be off its feed."""
        sets = self.cameras[end - 24 * DAYS : end].reshape(DAYS, 24)
        return np.asarray((sets == sets[-1]) | (sets == 0) | (sets[-1] == 0))

    def same_animals(self, end: int) -> Flags:
        """The days on which the pen held mostly the animals that it holds now."""
        middays = end - 12 - 24 * np.arange(DAYS)[::-1]
        shared = self.stays[:, middays][self.stays[:, end]].sum(0)
        then = self.recorded[middays]
        return np.asarray((then == 0) | (2 * shared >= np.maximum(then, self.recorded[end])))

    def comparable(self, end: int) -> Array:
        """Rows × days × 24 × columns up to `end`, without what was seen under other conditions."""
        if self._comparable is None or self._comparable[0] != end:
            lately = slice(end - 24 * DAYS, end)
            kept = self.same_recogniser(end) & ~self.elsewhere[:, lately] & self.same_cameras(end).ravel()
            days = (self.hours[:, lately] * kept[..., None]).reshape(len(kept), DAYS, 24, -1)
            self._comparable = end, days
        return self._comparable[1]
