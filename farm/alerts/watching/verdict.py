"""What every rule about the herd answers with."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from farm.alerts import wording
from farm.alerts.watching.group import Flags, Group


class Finding(NamedTuple):
    why: str  # the sentence, after "Check NAME: "
    chart: dict[str, Any]
    hour: int  # in which to look for video
    doing: str = ""  # the behaviour that shows it best


class Verdict(ABC):
    """One rule's look at a group, at the start of hour `end`.

    A row that is not firing has not thereby recovered: too little observation changes nothing either way.
    """

    firing: Flags
    recovery: str

    def __init__(self, group: Group, end: int, limits: Mapping[str, float]) -> None:
        self.group, self.end, self.limits = group, end, limits
        self.firing = np.zeros(len(group.hours), bool)
        self.level = np.zeros(len(group.hours))
        self.judge()

    @abstractmethod
    def judge(self) -> None: ...

    @abstractmethod
    def has_recovered(self, row: int, level: float) -> bool: ...

    @abstractmethod
    def explain(self, row: int) -> Finding: ...

    def changes(self, standing: Mapping[int, float]) -> tuple[list[int], list[int]]:
        """The rows whose alert begins and ends, given the `level` of each row that has one."""
        begun = [row for row in np.flatnonzero(self.firing).tolist() if row not in standing]
        calm = (row for row in standing if not self.firing[row])
        return begun, [row for row in calm if self.has_recovered(row, standing[row])]

    def lately(self, hours: int) -> str:
        stretch = "hour" if hours == 1 else f"{hours} hours"
        return f"in the {stretch} to {wording.moment(self.group.moment(self.end))}"

    def hour_labels(self, hours: int) -> list[str]:
        return [wording.hour(self.group.moment(hour)) for hour in range(self.end - hours, self.end)]
