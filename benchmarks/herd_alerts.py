"""How many 40% drops in eating the rules catch in a simulated herd, and how many false alerts they raise.

Runs the classes that the hourly sweep runs, from a first day with no history. The defaults were tuned on
seeds 1 to 4, 101 to 106 and 201 to 206; the figures in docs/alerts.md come from others.

    python benchmarks/herd_alerts.py [--seeds N ...] [--variation 0.12] [--errors stills]
"""

import argparse
import os
import tempfile
from collections import Counter
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import django
import numpy as np
import simulated_herd
from simulated_herd import DAY, LYING, UNKNOWN, UNSEEN

DAYS, LEARNING_DAYS = 34, 6
PEN_SIZES = (40, 30, 18, 8, 4)
BANDS = {"20 h or more": (20, 25), "16 to 20 h": (16, 20), "10 to 16 h": (10, 16), "under 10 h": (0, 10)}


def tallied(reported, distances):
    """Minutes × animals to animals × hours × the figures that a history keeps."""
    from farm.observations.history import figures

    def hourly(values):
        return values.reshape(-1, 60, values.shape[1]).sum(1).T

    found = np.zeros((reported.shape[1], len(reported) // 60, figures.WIDTH), np.float32)
    for state in range(UNKNOWN + 1):
        found[..., state] = 60 * hourly(reported == state)
    before = np.roll(reported, 1, 0)
    found[..., figures.BOUTS.start + LYING] = hourly(
        (reported == LYING) & (before != LYING) & (before < UNKNOWN)
    )
    found[..., figures.DISTANCE] = hourly(distances * (reported < UNKNOWN))
    found[..., figures.MEASURED] = 60 * hourly(reported < UNKNOWN)
    return found


def group_of(herd, pen):
    from farm.alerts.watching.group import DAYS as LEAD_IN
    from farm.alerts.watching.group import Group, columns_of
    from farm.observations.history import figures
    from farm.observations.history.period import Period

    members = np.flatnonzero(herd.pens == pen)
    reported, distances = herd.reported[:, members], herd.distances[:, members]
    together = tallied(reported, distances).sum(0)
    on_the_clock = 60 * (reported != UNSEEN).any(1).reshape(-1, 60).sum(1)
    together *= np.nan_to_num(figures.ratio(on_the_clock, figures.observed(together)))[:, None]
    singly = tallied(np.where(herd.named[:, members], reported, UNSEEN), distances)
    padding = (24 * LEAD_IN, 24)
    hours = np.pad(columns_of(np.concatenate([together[None], singly])), ((0, 0), padding, (0, 0)))

    watched = np.pad(herd.camera_works[:, pen].reshape(-1, 60).sum(1) >= 15, padding)
    counted = np.pad((reported != UNSEEN).sum(1).reshape(-1, 60).max(1), padding)
    everywhere = np.ones(hours.shape[:2], bool)
    first = date(2026, 1, 1)
    return Group(
        period=Period(first, first + timedelta(LEAD_IN + DAYS), ZoneInfo("UTC")),
        pen_id=pen + 1,
        animal_ids=members.tolist(),
        hours=hours,
        recognisers=(hours[..., 0] > 0) * np.uint32(7),
        here=everywhere,
        elsewhere=~everywhere,
        stays=everywhere[1:],
        heads=np.where(watched, counted, np.nan),
        cameras=watched.astype(np.uint32),
    )


def score(herd, rules):
    from farm.alerts.watching.group import DAYS as LEAD_IN
    from farm.alerts.watching.judging import raised_during

    counts, caught_after = Counter(), {}
    for pen in range(len(PEN_SIZES)):
        group = group_of(herd, pen)
        hours = range(24 * LEAD_IN + 1, 24 * (LEAD_IN + DAYS) + 1)
        for kind, row, hour, _ in raised_during(group, hours, rules):
            animal = group.animal_ids[row - 1] if row else None
            ill = row and herd.onsets[animal] >= 0
            after = hour - 24 * LEAD_IN - herd.onsets[animal] / 60 if ill else -1
            if not 0 <= after <= 24 * (simulated_herd.DROP_DAYS + 1):
                counts["false", kind + " (pen)" * (not row)] += 1
            elif kind == "eating_less":
                caught_after.setdefault(animal, after)

    ill = np.flatnonzero(herd.onsets >= 0)
    ill_days = np.minimum(simulated_herd.DROP_DAYS + 1, DAYS - herd.onsets[ill] / DAY).sum()
    counts["weeks"] = (len(herd.pens) * (DAYS - LEARNING_DAYS) - ill_days) / 7
    hours_seen = 24 * ((herd.reported != UNSEEN) & herd.named).mean(0)
    eaten = (herd.truth[:, herd.onsets < 0] == simulated_herd.EATING).reshape(DAYS, DAY, -1).mean(1)
    eaten /= eaten.mean(0)
    counts["herds"], counts["variation"] = 1, (eaten / eaten.mean(1, keepdims=True)).std()
    for animal in ill:
        band = next(name for name, (least, most) in BANDS.items() if least <= hours_seen[animal] < most)
        counts["drops", band] += 1
        counts["in a day", band] += caught_after.get(animal, np.inf) <= 24
        counts["in two", band] += caught_after.get(animal, np.inf) <= 48
    return counts


def report(counts):
    variation = counts["variation"] / counts["herds"]
    print(f"Beside the weather, a healthy animal's true eating varies by {variation:.1%} a day")
    print("Recognised a day   Drops   Caught in 24 h   In 48 h")
    for band in BANDS:
        if drops := counts["drops", band]:
            soon, later = counts["in a day", band] / drops, counts["in two", band] / drops
            print(f"{band:18} {drops:5} {soon:16.1%} {later:9.1%}")
    false = {key[1]: count for key, count in counts.items() if key[0] == "false"}
    total, weeks = sum(false.values()), counts["weeks"]
    print(f"False alerts: {total} in {weeks:.0f} healthy animal-weeks, or {100 * total / weeks:.2f} per 100")
    print(", ".join(f"{kind}: {count}" for kind, count in sorted(false.items())))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, nargs="+", default=range(301, 307))
    parser.add_argument("--variation", type=float, default=simulated_herd.Assumptions.variation)
    parser.add_argument("--error-minutes", type=int, default=simulated_herd.Assumptions.error_minutes)
    parser.add_argument("--errors", choices=["clips", "stills"], default=simulated_herd.Assumptions.errors)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(BELLWETHER_HOME=home, DJANGO_SETTINGS_MODULE="farm.settings")
        django.setup()
        from farm.alerts.catalogue import RULES
        from farm.alerts.watching.judging import JUDGES

        # No animal in this herd is near a due date.
        rules = {kind: RULES[kind].defaults for kind in JUDGES if kind != "restless"}
        assumed, counts = (
            simulated_herd.Assumptions(options.variation, options.error_minutes, options.errors),
            Counter(),
        )
        for seed in options.seeds:
            counts.update(
                score(simulated_herd.simulate(seed, DAYS, PEN_SIZES, LEARNING_DAYS + 1, assumed), rules)
            )
        report(counts)


if __name__ == "__main__":
    main()
