"""Every rule, what it looks for, and the limits that a manager can tune."""

from dataclasses import dataclass
from typing import NamedTuple

from farm.alerts.models import Kind


class Limit(NamedTuple):
    name: str
    label: str
    default: float  # an int where only whole numbers make sense
    least: float
    most: float


@dataclass(frozen=True)
class Entry:
    summary: str
    limits: tuple[Limit, ...] = ()
    urgent: bool = False

    @property
    def defaults(self) -> dict[str, float]:
        return {"enabled": True, "urgent": self.urgent} | {limit.name: limit.default for limit in self.limits}


def _against_baseline(change: int, deviations: float, most_change: int = 90) -> tuple[Limit, ...]:
    return (
        Limit("change", "Least change, in %", change, 5, most_change),
        Limit("deviations", "Robust deviations", deviations, 1, 10),
        Limit("baseline_days", "Days of baseline needed", 5, 3, 14),
    )


RULES: dict[str, Entry] = {
    Kind.EATING_LESS: Entry(
        "An animal or a whole pen ate for less of the last 24 hours than it usually does.",
        _against_baseline(25, 3.3),
    ),
    Kind.LYING_MORE: Entry(
        "An animal or a whole pen lay for more of the last 24 hours than usual.", _against_baseline(25, 6)
    ),
    Kind.LYING_LESS: Entry(
        "An animal or a whole pen lay for less of the last 24 hours than usual.", _against_baseline(25, 4.5)
    ),
    Kind.INACTIVE: Entry(
        "An animal or a whole pen moved about less than usual in the last 24 hours.",
        _against_baseline(25, 4.0),
    ),
    Kind.RESTLESS: Entry(
        "From a week before her due date, an animal lay down more often than usual in the last six hours.",
        _against_baseline(75, 3.0, most_change=500),
        urgent=True,
    ),
    Kind.DOWN_TOO_LONG: Entry(
        "An animal, recognised or not, has been lying for hours without getting up.",
        (Limit("hours", "Hours down", 6, 1, 24),),
        urgent=True,
    ),
    Kind.NOT_SEEN: Entry(
        "An animal that is recognised most of the time has not been, although its pen was in view.",
        (Limit("hours", "Hours of the pen in view", 24, 2, 120),),
    ),
    Kind.COUNT_SHORT: Entry(
        "A pen's camera counts fewer animals than are on record, and fewer than it usually finds.",
        (Limit("hours", "Hours short", 3, 1, 24), Limit("change", "Least shortfall, in %", 20, 1, 100)),
        urgent=True,
    ),
    Kind.WRONG_PEN: Entry("An animal is seen in one pen, and the records had it in another."),
    Kind.UNKNOWN_TAG: Entry("A number is read that no animal had that day."),
    Kind.CAMERA_OFFLINE: Entry(
        "No video arrives from a camera.", (Limit("seconds", "Seconds without video", 30, 30, 86_400),)
    ),
    Kind.CAMERA_BLIND: Entry(
        "A camera's picture is frozen, covered, or black at an hour when it usually is not.",
        (Limit("minutes", "Minutes blind", 5, 0, 1440),),
    ),
    Kind.WORKER_STALLED: Entry(
        "Video waits and none is analysed, or the checks behind these alerts have stopped.",
        (Limit("minutes", "Minutes without progress", 5, 2, 1440),),
    ),
    Kind.DISK_LOW: Entry("Free space is under the floor, so no video is taken in."),
    Kind.BACKUP_FAILED: Entry("The nightly backup could not be made."),
    Kind.CLIP_FAILED: Entry("A clip cannot be analysed."),
}

# The others have no limits to try, or leave no record to try them on.
REPLAYABLE = [kind for kind, entry in RULES.items() if entry.limits and kind != Kind.WORKER_STALLED]
