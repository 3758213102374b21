"""The rules with fixed limits, which need no baseline and so work from the first day."""

from math import floor

import numpy as np

from farm.alerts import wording
from farm.alerts.watching.group import DAYS, KNOWN, LYING, OBSERVED, PEN
from farm.alerts.watching.verdict import Finding, Verdict
from farm.alerts.wording import chart
from farm.observations.history.figures import HOUR, ratio

CHART_HOURS = 48


class DownTooLong(Verdict):
    """For recognised animals. `spells` follows the others by where they lie."""

    recovery = "It has been up again."
    DOWN = 0.95  # of the time, since the recogniser errs now and then

    def judge(self) -> None:
        self.hours = int(self.limits["hours"])
        lately = self.group.hours[:, self.end - self.hours : self.end]
        known, lying = lately[..., KNOWN], lately[..., LYING]
        in_view = (known >= HOUR / 4).all(1) & (known.sum(1) >= self.hours * HOUR / 2)
        self.firing = in_view & (lying.sum(1) >= self.DOWN * known.sum(1)) & self.group.here[:, self.end]
        self.firing[PEN] = False

    def has_recovered(self, row: int, level: float) -> bool:
        last_hour = self.group.hours[row, self.end - 1]
        return bool(last_hour[KNOWN] - last_hour[LYING] >= HOUR / 3)

    def explain(self, row: int) -> Finding:
        hours = self.group.hours[row, self.end - CHART_HOURS : self.end]
        share = hours[-self.hours :, LYING].sum() / hours[-self.hours :, KNOWN].sum()
        shares = 100 * ratio(hours[:, LYING], hours[:, KNOWN])
        drawn = chart("Lying, as % of the time observed", self.hour_labels(CHART_HOURS), shares, self.hours)
        why = f"it lay for {share:.0%} of the time observed {self.lately(self.hours)}."
        return Finding(why, drawn, self.end - 1, "lying")


class NotSeen(Verdict):
    """Most tags are unreadable most of the time, so only the absence of a regular means anything."""

    recovery = "It has been seen again, or was moved."
    FEWEST_HOURS = FEWEST_FOR_A_PEN = 3

    def judge(self) -> None:
        group, lately = self.group, slice(self.end - 24 * DAYS, self.end)
        seen = group.hours[:, lately, OBSERVED] > 0
        # Time is counted in hours when its pen was in view, with the animal on record there.
        in_view = (group.hours[PEN, lately, OBSERVED] >= HOUR / 4) | ~np.isnan(group.heads[lately])
        chances = (in_view & group.here[:, lately]).cumsum(1)
        when_last_seen = np.maximum.accumulate(chances * seen, 1)
        gaps = chances - when_last_seen
        self.gap, self.last = gaps[:, -1], self.end - 1 - seen[:, ::-1].argmax(1)
        before = np.arange(lately.start, self.end) <= self.last[:, None]

        times_seen = (seen & group.here[:, lately]).sum(1)
        regular = (times_seen >= self.FEWEST_HOURS) & (2 * times_seen >= when_last_seen[:, -1])
        # New models may simply be worse at this tag.
        same_models = group.same_recogniser(self.end)[PEN, self.last - lately.start]
        self.regular = regular & group.here[:, self.end] & same_models
        self.regular[PEN] = False
        self.fading = self.regular & (2 * self.gap >= self.limits["hours"])
        self.firing = self.regular & (
            self.gap >= np.maximum(self.limits["hours"], 2 * (gaps * before).max(1))
        )
        self.most_are_gone = self.fading.sum() >= max(self.FEWEST_FOR_A_PEN, (self.regular.sum() + 1) / 2)
        if self.most_are_gone and self.firing.any():
            self.firing = np.arange(len(self.firing)) == PEN

    def has_recovered(self, row: int, level: float) -> bool:
        if row == PEN:
            return bool(not self.most_are_gone and (self.regular & ~self.fading).any())
        just_moved = self.group.elsewhere[row, self.end - 24 : self.end].any()
        return bool(just_moved or self.group.hours[row, self.end - 2 : self.end, OBSERVED].any())

    def explain(self, row: int) -> Finding:
        last = int(self.last[self.fading].max() if row == PEN else self.last[row])
        shown = min(self.end - last + 24, 24 * 7)
        hours = self.group.hours[:, self.end - shown : self.end, OBSERVED]
        since = wording.moment(self.group.moment(last + 1))
        if row == PEN:
            title, values = "Animals recognised in each hour", (hours[1:] > 0).sum(0).astype(float)
            gone = f"{self.fading.sum()} of the {self.regular.sum()} animals that are usually recognised"
            why = f"{gone} have not been since {since}."
        else:
            title, values = "Minutes recognised in each hour", hours[row] / 60
            why = f"it has not been recognised since {since}, in {self.gap[row]} hours with its pen in view."
        watched = (hours[PEN] > 0) | ~np.isnan(self.group.heads[self.end - shown : self.end])
        drawn = chart(title, self.hour_labels(shown), np.where(watched, values, np.nan), self.end - last - 1)
        return Finding(why, drawn, last)


class CountShort(Verdict):
    """Few cameras see a whole pen, so the records are scaled to what these have found at these hours."""

    recovery = "The count is back up, or the records now agree."

    def judge(self) -> None:
        group, self.hours = self.group, int(self.limits["hours"])
        lately, self.recorded = slice(self.end - 24 * DAYS, self.end), int(group.recorded[self.end])
        fair = group.same_cameras(self.end) & group.same_recogniser(self.end)[PEN].reshape(DAYS, 24)
        heads = np.where(fair, group.heads[lately].reshape(DAYS, 24), np.nan)
        on_record = group.recorded[lately].reshape(DAYS, 24)[:, -self.hours :].min(1)
        best = heads[:, -self.hours :].max(1)
        self.best = best[-1]
        found = (best / np.where(on_record, on_record, max(self.recorded, 1)))[:-1].clip(max=1)
        found = np.sort(found[~np.isnan(found)])
        if len(found):
            self.level[PEN] = found[len(found) // 4]
        else:  # the first day: only cameras that have shown every animal are trusted to
            sets = group.cameras[self.end - 24 : self.end]
            self.level[PEN] = (heads[-1, sets == sets[-1]] >= self.recorded).any()
        self.expected = self._heads(self.level[PEN], min(int(on_record[-1]), self.recorded))
        every_hour = heads[:-1, -self.hours :].min(1) / np.maximum(on_record[:-1], 1)
        always_all = len(found) >= 3 and not (every_hour < 1).any()
        least = 1 if always_all else max(self.expected * self.limits["change"] / 100, 1)
        self.firing[PEN] = self.expected - self.best >= least

    @staticmethod
    def _heads(share: float, recorded: int) -> int:
        return floor(share * recorded + 1e-6)

    def has_recovered(self, row: int, level: float) -> bool:
        return bool(not self.recorded or self.best >= self._heads(level, self.recorded))

    def explain(self, row: int) -> Finding:
        shown = slice(self.end - CHART_HOURS, self.end)
        usually = f", of which {self.expected} can usually be seen" if self.expected < self.recorded else ""
        counted = f"at most {self.best:.0f} could be counted {self.lately(self.hours)}"
        why = f"{counted}, and the records have {self.recorded}{usually}."
        heads, recorded = self.group.heads[shown], self.group.recorded[shown].astype(float)
        labels = self.hour_labels(CHART_HOURS)
        drawn = chart("Most animals counted in each hour", labels, heads, self.hours, "On record", recorded)
        return Finding(why, drawn, self.end - 1)
