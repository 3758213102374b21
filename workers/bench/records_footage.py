"""Simulated results of four cameras, which store one clip a minute between them. There is no video.

A larger farm has a longer past, and recognises more of its animals.
"""

import json
from datetime import datetime

import numpy as np

from farm.footage.cameras import heat
from farm.footage.cameras.models import Camera, Coverage, HeadCount, Visit, Zone
from farm.footage.models import Clip, Span
from farm.integrations.models import Entry
from farm.observations.history import figures
from farm.observations.history.models import CountedClip, Tally
from farm.observations.history.tallying import tally_of
from farm.observations.models import Bout, Sighting, TagReading, Track
from vision.results import BEHAVIOURS
from workers.bench.records_herd import PENNED_TOGETHER
from workers.bench.records_sql import fill, one_of, seconds_before

CAMERAS, TRACKS_A_CLIP, BOUTS_A_TRACK, BOUTS_AN_ANIMAL = 4, 20, 5, 50
ONE_RECOGNISED_IN, DAYS_TALLIED = 200, 380
_UPLOADED, _KEPT_MINUTES = "n % 101 = 0", 3 * 24 * 60


class Footage:
    def __init__(self, animals: int, now: datetime) -> None:
        self.animals, self.now = animals, now
        self.bouts = animals * BOUTS_AN_ANIMAL
        self.tracks = self.bouts // BOUTS_A_TRACK
        self.clips = self.tracks // TRACKS_A_CLIP

    def simulate(self) -> None:
        self._clips()
        self._tracks()
        self._bouts()
        self._tallies()

    def moment(self, clip: str, second: object = 0) -> str:
        return seconds_before(self.now, f"60 * ({self.clips} + 1 - ({clip})) - ({second})")

    def _clips(self) -> None:
        """Camera 1 watches pen 1 and has zone 1, and so on."""
        key, camera, at = "printf('%032x', n)", _camera("n"), self.moment("n")
        fill(Camera, CAMERAS, name="'Camera ' || n", key=key, folder="'/simulated'", pen_id="n")
        corners = "'[[0,0],[1,0],[1,1]]'"
        fill(Zone, CAMERAS, camera_id="n", name="'Feeder'", kind="'feeder'", points=corners)
        fill(
            Clip,
            self.clips,
            **dict.fromkeys(("duration", "analysed_to", "reached"), 60),
            **dict.fromkeys(("recorded_at", "uploaded_at"), at),
            **dict.fromkeys(("key", "sha256"), key),
            name="'Simulated'",
            width=640,
            height=360,
            status="'done'",
            pen_id=camera,
            camera_id=f"iif({_UPLOADED}, NULL, {camera})",
            from_camera=f"NOT {_UPLOADED}",
            expired_at=f"iif({_UPLOADED} OR n > {self.clips - _KEPT_MINUTES}, NULL, {at})",
        )
        fill(Span, self.clips, clip_id="n", index=0, start=0, end=60, head_count=TRACKS_A_CLIP)
        watched = {"span_id": "n", "camera_id": camera, "at": at, "observed": 60}
        fill(Coverage, self.clips, **watched, heat=heat.pack(np.array([[0.2, 0.2, 0.4, 0.4]]), np.ones(1)))
        fill(HeadCount, self.clips, **watched, pen_id=camera, heads=TRACKS_A_CLIP)
        start = f"{self.now.timestamp() * 1000:.0f} - 60000 * ({self.clips} + 1 - n)"
        seen = ", ".join(_animal(f"(n - 1) * {TRACKS_A_CLIP} + {i + 1}") for i in range(TRACKS_A_CLIP))
        period = {"start": start, "end": f"{start} + 60000"}
        fill(CountedClip, self.clips, **period, pen_id=camera, animal_ids=f"json_array({seen})")

    def _tracks(self) -> None:
        clip = clip_of("n")
        named = {"clip_id": clip, "span_id": clip, "animal_id": _animal("n"), "named_by": "'tag'"}
        times = {"start": 0, "end": 60, "started_at": self.moment(clip), "ended_at": self.moment(clip, 60)}
        index = f"(n - 1) % {TRACKS_A_CLIP} + 1"
        fill(Track, self.tracks, **named, **times, index=index, species="'sheep'", trail="n")
        fill(Sighting, self.tracks, **named, track_id="n", t=0, seen_at=self.moment(clip))

        track, doubtful = "n * 5 - 4", "n % 50 = 1"
        clip = clip_of(track)
        of_track = {"track_id": track, "span_id": clip}
        fill(
            Visit,
            self.tracks // 5,
            **of_track,
            zone_id=_camera(clip),
            started_at=self.moment(clip),
            seconds=9,
        )
        fill(
            TagReading,
            self.tracks // 5,
            **of_track,
            clip_id=clip,
            t=0,
            seen_at=self.moment(clip),
            number=f"printf(iif({doubtful}, '9%05d', '%06d'), {_animal(track)})",
            match=f"iif({doubtful}, 'unknown', 'linked')",
            animal_id=f"iif({doubtful}, NULL, {_animal(track)})",
            waiting=doubtful,
            stands=1,
            box=f"'{json.dumps([10, 10, 40, 40])}'",
        )

    def _bouts(self) -> None:
        track, seconds = f"(n - 1) / {BOUTS_A_TRACK} + 1", 60 // BOUTS_A_TRACK
        clip, start = clip_of(track), f"(n - 1) % {BOUTS_A_TRACK} * {seconds}"
        fill(
            Bout,
            self.bouts,
            track_id=track,
            span_id=clip,
            behaviour=one_of("n", *BEHAVIOURS),
            start=start,
            end=f"{start} + {seconds}",
            started_at=self.moment(clip, start),
            ended_at=self.moment(clip, f"{start} + {seconds}"),
        )
        news = self.bouts // 10
        written = f"{self.now.timestamp() * 1000:.0f} - 600 * ({news} - n)"
        fill(Entry, news, topic="'behaviour-events'", row=f"{self.bouts - news} + n", at=written)

    def _tallies(self) -> None:
        """All alike, and not worked out from the bouts, which would take hours."""
        chance = np.random.default_rng(1)
        day = np.zeros((figures.QUARTERS, figures.WIDTH))
        day[:, figures.KNOWN] = figures.QUARTER * chance.dirichlet([2, 2, 0.4, 4], figures.QUARTERS)
        day[:, figures.BOUTS] = chance.integers(0, 3, (figures.QUARTERS, len(BEHAVIOURS)))
        day[:, figures.DISTANCE] = chance.gamma(4, 5, figures.QUARTERS)
        day[:, figures.MEASURED] = figures.QUARTER
        like = {name: getattr(tally_of(None, None, 0, day), name) for name in (*figures.STATES, "quarters")}
        first_day = int(self.now.timestamp()) // figures.DAY - DAYS_TALLIED + 1
        animals = self.animals // ONE_RECOGNISED_IN
        pens = -(-animals // PENNED_TOGETHER)
        for subject, count, first in (
            ("animal_id", animals, 1),
            ("pen_id", pens, animals * DAYS_TALLIED + 1),
        ):
            whose = {subject: f"(n - 1) % {count} + 1", "day": f"{first_day} + (n - 1) / {count}"}
            fill(Tally, count * DAYS_TALLIED, first, **like, **whose)


def clip_of(track: str) -> str:
    return f"(({track}) - 1) / {TRACKS_A_CLIP} + 1"


def _camera(clip: str) -> str:
    return f"(({clip}) - 1) % {CAMERAS} + 1"


def _animal(track: str) -> str:
    return f"({_camera(clip_of(track))} - 1) * {PENNED_TOGETHER} + (({track}) - 1) % {PENNED_TOGETHER} + 1"
