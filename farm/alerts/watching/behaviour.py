"""The rules that compare an animal or a pen with its own baseline."""

from typing import ClassVar

import numpy as np

from farm.alerts.watching import comparing
from farm.alerts.watching.comparing import Comparison, Measure
from farm.alerts.watching.group import PEN
from farm.alerts.watching.verdict import Finding, Verdict
from farm.alerts.wording import chart
from farm.observations.history.figures import HOUR


class Change(Verdict):
    recovery = "It is back to usual."
    measure: ClassVar[Measure]
    direction: ClassVar[int]
    doing: ClassVar[str]  # what its video should show, if anything in particular
    title: ClassVar[str]
    # What it did, and what it usually does, each with a place for the figure.
    phrases: ClassVar[tuple[str, str]]
    scale: ClassVar[float] = 100

    def judge(self) -> None:
        self.compared = found = Comparison(
            self.group, self.end, self.measure, int(self.limits["baseline_days"])
        )
        self.least, self.level = self.limits["change"] / 100, found.level
        self.firing = self.direction * found.change >= self.least
        # An animal that carried on as usual while the others changed is not the one to check.
        self.firing &= self.direction * found.plain_change >= self.least / 2
        if self.firing.any():
            self.firing &= self.direction * found.deviations >= self.limits["deviations"]
        if self.firing[PEN]:
            self._blame_pen_or_animals()

    def _blame_pen_or_animals(self) -> None:
        """One alert for a whole pen, and none for it if a few animals account for its change."""
        odd = np.flatnonzero(self.firing[1:]) + 1
        heads = max(int(self.group.recorded[self.end]), len(odd), 1)
        of_the_rest = heads * self.compared.change[PEN] - self.compared.plain_change[odd].sum()
        few = 2 * len(odd) <= heads and self.direction * of_the_rest < self.least * (heads - len(odd))
        if few or len(odd) == heads == 1:
            self.firing[PEN] = False
        else:
            self.firing[1:] = False

    def has_recovered(self, row: int, level: float) -> bool:
        found = self.compared
        # A long illness becomes its own baseline, so the one from before it counts too.
        since_raised = (1 + found.plain_change[row]) * found.level[row] / level - 1 if level else 0
        return all(self.direction * change < self.least / 2 for change in (found.change[row], since_raised))

    def explain(self, row: int) -> Finding:
        found, hours = self.compared, self.measure.hours
        shares, usual = found.days.shares[row] * self.scale, found.days.usual[row] * self.scale
        did = self.phrases[0].format(shares[-1]), self.phrases[1].format(usual[-1])
        alone = row == PEN or self.group.recorded[self.end] < 2
        why = (
            f"{'its animals' if row == PEN else 'it'} {did[0]} {self.lately(hours)}, against {did[1]} usually"
            f"{'' if alone else ', allowing for what its pen did'}."
        )
        labels = (f"{day.day} {day:%b}" for day in self.group.dates_to(self.end))
        title = f"{self.title}, in the {hours} hours to {self.group.moment(self.end):%H:%M} each day"
        drawn = chart(title, labels, shares, 1, "Usual" if alone else "Usual, allowing for its pen", usual)
        most_telling = self.end - hours + int(np.nanargmax(self.direction * found.days.excess[row]))
        return Finding(why, drawn, most_telling, self.doing)


class EatingLess(Change):
    measure, direction, doing = comparing.EATING, -1, ""
    title, phrases = "Eating, as % of the time observed", ("ate for {:.0f}% of the time observed", "{:.0f}%")


class LyingMore(Change):
    measure, direction, doing = comparing.LYING, 1, "lying"
    title, phrases = "Lying, as % of the time observed", ("lay for {:.0f}% of the time observed", "{:.0f}%")


class LyingLess(LyingMore):
    direction, doing = -1, "standing"


class Inactive(Change):
    measure, direction, doing, scale = comparing.MOVING, -1, "", HOUR
    title, phrases = "Body lengths moved an hour", ("moved {:,.0f} body lengths an hour", "{:,.0f}")


class Restless(Change):
    measure, direction, doing, scale = comparing.LYING_DOWN, 1, "lying", HOUR
    title = "Times it lay down an hour"
    phrases = "is near its due date, and lay down {:.1f} times an hour", "{:.1f}"

    def judge(self) -> None:
        super().judge()
        self.firing &= [self._is_due(row) for row in range(len(self.firing))]

    def _blame_pen_or_animals(self) -> None:
        """A pen does not give birth."""

    def _is_due(self, row: int) -> bool:
        return any(self.end in hours for hours in self.group.due.get(row, ()))

    def has_recovered(self, row: int, level: float) -> bool:
        return not self._is_due(row) or super().has_recovered(row, 0)
