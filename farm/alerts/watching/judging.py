"""Which class judges each kind of alert, and what it makes of a run of hours."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from farm.alerts.models import Kind
from farm.alerts.watching import behaviour, fixed
from farm.alerts.watching.group import Group
from farm.alerts.watching.verdict import Verdict

JUDGES: dict[str, type[Verdict]] = {
    Kind.EATING_LESS: behaviour.EatingLess,
    Kind.LYING_MORE: behaviour.LyingMore,
    Kind.LYING_LESS: behaviour.LyingLess,
    Kind.INACTIVE: behaviour.Inactive,
    Kind.RESTLESS: behaviour.Restless,
    Kind.DOWN_TOO_LONG: fixed.DownTooLong,
    Kind.NOT_SEEN: fixed.NotSeen,
    Kind.COUNT_SHORT: fixed.CountShort,
}


class Raised(NamedTuple):
    kind: str
    row: int
    hour: int
    why: str


def raised_during(group: Group, hours: range, rules: Mapping[str, Mapping[str, float]]) -> Iterator[Raised]:
    """The alerts that an hourly sweep would have raised, had nobody closed one. `rules` are by kind."""
    standing: dict[str, dict[int, float]] = {kind: {} for kind in rules}
    for hour, (kind, limits) in product(hours, rules.items()):
        verdict = JUDGES[kind](group, hour, limits)
        begun, ended = verdict.changes(standing[kind])
        for row in ended:
            del standing[kind][row]
        for row in begun:
            standing[kind][row] = verdict.level[row]
            yield Raised(kind, row, hour, verdict.explain(row).why)
