"""The stages in order: decode, detect, track, describe, read tags, and settle each track's labels."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from vision.behaviour.describer import Describer
from vision.behaviour.fusion import DEFAULT_MIX, Fusion
from vision.behaviour.hiding import discount_hidden
from vision.depth.sources import Shot
from vision.detection.boxes import Detections
from vision.detection.detector import AnimalDetector
from vision.results import SpanResult
from vision.tags.reader import TagReader
from vision.tags.voting import AGREEING_IN_VIDEO
from vision.tracking.journal import Journal
from vision.tracking.scene import Scene
from vision.tracking.search import Search, Searched
from vision.tracking.subject import Subject
from vision.tracking.tracker import WEAK_SHARE
from vision.tracking.watch import Watch
from vision.video.prefetch import prefetched
from vision.video.sampling import Sample, open_span
from vision.video.stretch import Stretch

Progress = Callable[[float], object]  # gets the seconds of the clip reached
_SEARCHED_AHEAD = 4


class Pipeline:
    """Holds only models, so one serves any number of clips in any order."""

    def __init__(
        self,
        detector: Path | None = None,
        min_score: float | None = None,
        *,
        classifier: Path | None = None,
        depth: Path | None = None,
        pose: Path | None = None,
        visual: Path | None = None,
        kinematic: Path | None = None,
        tags: Path | None = None,
        streams: str = DEFAULT_MIX,
    ) -> None:
        """With `min_score`, exactly the detections at or above it are reported, flickers included."""
        self._detector = AnimalDetector(detector, depth=depth)
        self._describer = Describer(classifier=classifier, pose=pose, visual=visual)
        self._fusion = Fusion(streams, kinematic)
        self._tags = TagReader(tags)
        self._min_score = min_score
        self.models = [
            *self._detector.models,
            *self._describer.models,
            *self._fusion.models,
            *self._tags.models,
        ]

    @property
    def shares_batches(self) -> bool:
        """Whether videos gain by being analysed at once, each on its thread."""
        return self._detector.model.takes_batches

    def analyze(self, path: Path, on_progress: Progress | None = None) -> Iterator[SpanResult]:
        span = self.analyze_span(path, None, on_progress)
        yield span
        while span.state is not None:
            yield (span := self.analyze_span(path, span.state, on_progress))

    def analyze_span(
        self,
        path: Path,
        state: dict[str, Any] | None,
        on_progress: Progress | None = None,
        span_ms: int | None = None,
    ) -> SpanResult:
        span = open_span(path, state["cursor"] if state else None, span_ms)
        scene = Scene.from_json(state["scene"]) if state else Scene()
        journal = self._journal()
        with self._search(path, span, scene, span.stills) as searched:
            for frame in searched:
                self._analyze_frame(frame, scene, journal, span.stills)
                if on_progress:
                    on_progress(frame.t)
        frames, tracks = journal.close(span.end, 1 if span.stills else AGREEING_IN_VIDEO)
        state = span.cursor and {"cursor": span.cursor, "scene": scene.to_json()}
        return SpanResult(
            span.start, span.end, frames, tracks, self._versions(), state, span.cut_off, span.times_estimated
        )

    def follow_camera(self, stretch: Stretch, watch: Watch) -> SpanResult:
        """The same stages for a fixed camera, whose `watch` goes on from clip to clip."""
        journal = self._journal()
        with self._search(stretch.path, watch.samples(stretch), watch.scene, False, watch) as frames:
            for frame in frames:
                if frame.blind:
                    watch.scene.lose_sight()
                    journal.record(frame.t, [], [])
                else:
                    self._analyze_frame(frame, watch.scene, journal, alone=False)
        end = watch.time(stretch.end)
        return watch.report(stretch, *journal.close(end, AGREEING_IN_VIDEO), self._versions())

    def _journal(self) -> Journal:
        return Journal(self._describer.model.card["thresholds"], self._fusion)

    def _versions(self) -> dict[str, str]:
        return {model.name: model.version for model in self.models}

    def _weakest(self, alone: bool) -> float:
        """A frame is `alone` when no neighbours can confirm it or make up for it, as in a photo."""
        return self._detector.min_score * (1 if alone else WEAK_SHARE)

    def _search(
        self, path: Path, samples: Iterable[Sample], scene: Scene, alone: bool, watch: Watch | None = None
    ) -> closing[Generator[Searched]]:
        """On a thread of its own, a few frames ahead."""
        least = self._weakest(alone) if self._min_score is None else self._min_score

        def detect(batch: Sequence[Sample]) -> list[Detections]:
            images, shots = [each.image for each in batch], [Shot(path, each.t) for each in batch]
            found = self._detector.detect_all(images, least, shots)
            return list(map(watch.heeded, found)) if watch else found

        exact, sight = alone or self._min_score is not None, watch.sight if watch else None
        search = Search(detect, self._detector.batch, self._detector.min_score, exact, sight)
        return closing(
            prefetched(search.frames(samples, scene.tracker.t, scene.last_sketch), _SEARCHED_AHEAD)
        )

    def _analyze_frame(self, frame: Searched, scene: Scene, journal: Journal, alone: bool) -> None:
        t, image = frame.t, frame.image
        sightings = scene.follow(
            frame, self._detector.min_score, keep_all=alone or self._min_score is not None
        )

        least = self._describer.model.card["thresholds"]["min_box"]
        due = [seen.subject for seen in sightings if seen.subject.description_due(t, least)]
        self._describe(frame, due, alone)
        animals = [seen.subject for seen in sightings if seen.score >= self._weakest(alone)]
        journal.record(t, sightings, scene.lookout.look(self._tags, t, image, animals, thorough=alone))
        for animal in animals:
            if animal.votes.overturned:
                _split_at_new_tag(animal, scene, journal)

    def _describe(self, frame: Searched, due: list[Subject], alone: bool) -> None:
        if not due:
            return
        boxes = np.array([subject.box for subject in due], np.float32)
        said = self._describer.describe(frame.image, boxes)
        looks = said.behaviours
        if not alone:  # a photo is often framed tightly round a whole animal
            crowd = frame.found.boxes[frame.found.scores >= self._weakest(alone)]
            looks = discount_hidden(looks, said.keypoints[:, 0, 2], boxes, crowd, frame.image.shape)
        for subject, *description in zip(due, said.species, looks, said.keypoints, strict=True):
            subject.describe(frame.t, *description)


def _split_at_new_tag(animal: Subject, scene: Scene, journal: Journal) -> None:
    """The time between the last reading of one tag and the first of the other is nobody's."""
    last_of_old, votes = animal.votes.streak_after, animal.votes.part()
    first_of_new = votes.streak[0][0]
    if between := [t for t in journal.times_of(animal) if last_of_old < t < first_of_new]:
        nobody = scene.succeed(animal, between[0])
        journal.hand_over(animal, nobody)
        animal = nobody
    newcomer = scene.succeed(animal, first_of_new)
    newcomer.votes = votes
    journal.hand_over(animal, newcomer)
