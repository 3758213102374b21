"""How alerts put times and figures."""

from collections.abc import Iterable
from datetime import datetime
from itertools import repeat
from math import isnan, nan
from typing import Any

from farm.accounts.models import Farm


def hour(local: datetime) -> str:
    return f"{local:%a %H:%M}"


def moment(local: datetime) -> str:
    return f"{local:%H:%M} on {local.day} {local:%b}"


def farm_moment(when: datetime) -> str:
    return moment(when.astimezone(Farm.current().zone))


def chart(
    title: str,
    labels: Iterable[str],
    values: Iterable[float],
    marked: int,
    expected_label: str = "",
    expected: Iterable[float] = repeat(nan),
) -> dict[str, Any]:
    """`marked` is how many of the last points raised the alert. A gap is None, never zero."""
    points = [
        {"label": label, "value": _rounded(value), "expected": _rounded(usual)}
        for label, value, usual in zip(labels, values, expected, strict=False)
    ]
    return {"title": title, "expected_label": expected_label, "marked": marked, "points": points}


def _rounded(value: float) -> float | None:
    return None if isnan(value) else round(float(value), 1)
