"""Weeks of a simulated barn camera, for the histories: a daily rhythm, a power cut and does that fall ill.

Each day is one time-lapse clip, stored as the worker stores real ones.
"""

import secrets
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from fractions import Fraction
from itertools import groupby
from random import Random

import av
import numpy as np
from django.utils import timezone

from farm.accounts.models import Farm
from farm.demo import drawing, herds, scenes
from farm.footage.analysis import record_span
from farm.footage.models import Clip, Job
from farm.herd.models import Animal, Event, Kind, Pen
from vision.results import BEHAVIOURS, AnimalSeen, Bout, Box, FrameResult, SpanResult, TrackResult

DAYS, DAYS_WITH_VIDEO = 21, 8
STEP = 300  # seconds between frames
# Days ago, and the hours of that day when the camera worked.
POWER_CUT = {11: (0, 15), 10: (0, 0), 9: (10, 24)}
# How ill the doe is, by days after her diagnosis: she is off her feed before anyone notices.
ILLNESS = {-3: 0.15, -2: 0.5, -1: 0.85, 0: 1.0, 1: 0.7, 2: 0.4, 3: 0.15}
# Another has only just fallen ill, and nobody knows yet.
AILING, AILING_FOR = "Olive", timedelta(hours=27)
FEEDS = (7, 8, 16, 17)
STATES = (*BEHAVIOURS, None)
# In the order of STATES: how likely each is to come next, its usual steps, and body lengths an hour.
NIGHT, DAYTIME, FEEDING = (4, 0.5, 0.2, 6, 0.5), (4, 3, 2, 2.2, 0.1), (1.5, 9, 1.5, 0.3, 0.1)
USUAL_STEPS, PACES = (3, 4, 1, 7, 2), (40, 70, 1100, 0, 0)
CELL = (142, 86)


def film(pens: dict[str, Pen], chance: Random) -> None:
    pen, farm = pens[herds.BARN], Farm.current()
    goats = list(pen.animals.order_by("pk"))[: scenes.MOST_FIGURES]
    diagnosis = Event.objects.get(animal__in=goats, kind=Kind.DIAGNOSIS)
    restfulness = [chance.uniform(0.8, 1.25) for _ in goats]
    ailing_since = (timezone.now() - AILING_FOR).timestamp()
    for ago in reversed(range(DAYS)):
        day = farm.today() - timedelta(ago)
        first, last = (
            datetime.combine(day, time(), farm.zone) + timedelta(hours=hours)
            for hours in POWER_CUT.get(ago, (0, 24))
        )
        times = range(int(first.timestamp()), int(min(last, timezone.now()).timestamp()) - STEP + 1, STEP)
        hours = [datetime.fromtimestamp(t, farm.zone).hour for t in times]
        ill = ILLNESS.get((day - diagnosis.date).days, 0)
        ills = {diagnosis.animal.name: [ill] * len(times), AILING: [1.15 * (t > ailing_since) for t in times]}
        doings = [
            list(_doing(hours, chance, rest, ills.get(goat.name, [0] * len(times))))[: len(hours)]
            for goat, rest in zip(goats, restfulness, strict=True)
        ]
        if hours:
            _store(pen, first, goats, doings, chance, with_video=ago < DAYS_WITH_VIDEO)


def _doing(hours: list[int], chance: Random, rest: float, ills: list[float]) -> Iterator[int]:
    """A state for each step."""
    step = 0
    while step < len(hours):
        usual = FEEDING if hours[step] in FEEDS else DAYTIME if 6 <= hours[step] < 20 else NIGHT
        ill = ills[step]
        leaning = (1, 1 - 0.82 * ill, 1 - 0.6 * ill, rest * (1 + 0.5 * ill), 1)
        state = chance.choices(range(len(STATES)), [a * b for a, b in zip(usual, leaning, strict=True)])[0]
        steps = max(round(USUAL_STEPS[state] * chance.uniform(0.5, 1.5)), 1)
        yield from [state] * steps
        step += steps


def _store(
    pen: Pen, start: datetime, goats: list[Animal], doings: list[list[int]], chance: Random, with_video: bool
) -> None:
    seconds = len(doings[0]) * STEP
    poses = [
        [AnimalSeen(place + 1, _box(place, state), 0.9, "goat", state, None) for place in range(len(goats))]
        for state in STATES
    ]
    frames = [
        FrameResult(step * STEP, [poses[doing[step]][place] for place, doing in enumerate(doings)], [])
        for step in range(len(doings[0]) if with_video else 1)
    ]
    # Two tags never face the camera, so those kids count for the pen alone.
    numbers = [None if place in (7, 11) else goat.number for place, goat in enumerate(goats)]
    tracks = [
        TrackResult(place + 1, "goat", number, 0, seconds, list(_bouts(doing, chance)))
        for place, (number, doing) in enumerate(zip(numbers, doings, strict=True))
    ]
    clip = Clip(
        name=f"{pen}, a day in time-lapse (simulated)",
        sha256=secrets.token_hex(32),
        mime_type="video/mp4",
        width=scenes.WIDTH,
        height=scenes.HEIGHT,
        browser_playable=True,
        pen=pen,
        recorded_at=start,
        uploaded_at=start + timedelta(seconds=seconds),
    )
    clip.folder.mkdir(parents=True)
    drawing.draw(frames[0]).save(clip.thumbnail)
    if with_video:
        _write_video(clip, poses, doings)
    clip.save()
    result = SpanResult(0, seconds, frames, tracks, models={"simulated": "no model"}, state=None)
    record_span(Job.objects.create(clip=clip, kind=Job.Kind.SPAN), result)


def _bouts(doing: list[int], chance: Random) -> Iterator[Bout]:
    start = 0
    for state, steps in groupby(doing):
        seconds = len(list(steps)) * STEP
        distance = PACES[state] * chance.uniform(0.7, 1.3) * seconds / 3600
        yield Bout(STATES[state], start, start + seconds, distance if STATES[state] else None)
        start += seconds


def _corner(place: int) -> tuple[int, int]:
    row, column = divmod(place, scenes.COLUMNS)
    return 36 + column * CELL[0], 98 + row * CELL[1]


def _box(place: int, state: str | None) -> Box:
    left, top = _corner(place)
    return left + 30, top + (34 if state == "lying" else 13), left + 110, top + 74


def _write_video(clip: Clip, poses: list[list[AnimalSeen]], doings: list[list[int]]) -> None:
    """Each goat keeps its place, so a frame is patched together from one drawing of each pose."""
    drawings = [np.asarray(drawing.draw(FrameResult(0.3, animals, []))) for animals in poses]
    picture = drawings[0].copy()
    with av.open(clip.original, "w", format="mp4", options={"movflags": "faststart"}) as container:
        stream = container.add_stream(
            "libx264", Fraction(1, STEP), {"preset": "ultrafast", "g": "48", "qp": "28"}
        )
        stream.codec_context.width, stream.codec_context.height = scenes.WIDTH, scenes.HEIGHT
        for states in zip(*doings, strict=True):
            for place, state in enumerate(states):
                left, top = _corner(place)
                cell = np.s_[top : top + CELL[1], left : left + CELL[0]]
                picture[cell] = drawings[state][cell]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())
    clip.size = clip.original.stat().st_size
