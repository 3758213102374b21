"""Finds ear tags and reads them: the tag, then its lines, then their text."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from vision.detection.boxes import Detections
from vision.results import Box
from vision.runtime import Model, ModelError
from vision.tags import ctc
from vision.tags.finding import find_tags
from vision.tags.geometry import STRIP_SPAN, VIEW, VIEW_SPAN, cut, cut_view
from vision.tags.line_map import trace_lines
from vision.tags.lines import Line, gather_lines

MODELS = ("tag_finder", "tag_lines", "tag_text")
TEXT_VIEW, TEXT_SPAN = 208, 1.7  # text is cut from a sharper and wider view than the line finder's
# The main line is cut twice, and must read the same both times.
SECOND_CUT = np.array([[1], [1.1], [0.92]])


@dataclass(frozen=True)
class TagText:
    number: str | None  # None when any character is hidden or in doubt
    confidence: float  # of the best reading, whether or not that was enough
    lines: tuple[str, ...]  # the lines read with confidence, top first, without spaces
    guess: str | None = None  # the best reading however doubtful: a hint for a person, never an answer


UNREAD = TagText(None, 0.0, ())


class TagReader:
    def __init__(self, folder: Path | None = None) -> None:
        """Each of the three models that `folder` holds takes the bundled one's place."""
        own = {path.stem: path for path in folder.glob("tag_*.onnx")} if folder else {}
        if folder and not own.keys() & MODELS:
            raise ModelError(f"{folder} holds none of {', '.join(f'{name}.onnx' for name in MODELS)}.")
        self.models = [Model(name, own.get(name)) for name in MODELS]
        self._finder, self._lines, self._text = self.models
        self.min_score: float = self._finder.card["thresholds"]["score"]
        self.min_confidence: float = self._text.card["thresholds"]["confidence"]

    def find(self, image: np.ndarray, region: Box | None = None, thorough: bool = True) -> Detections:
        """The tags on the animal in `region`, or anywhere in the picture, be it a close-up of one."""
        return find_tags(self._finder, image, region, thorough)

    def read(self, image: np.ndarray, box: Box) -> TagText:
        if not (ways := self.find_lines(image, box)):
            return UNREAD
        view = cut_view(image, box, TEXT_SPAN, TEXT_VIEW)
        best, *others = sorted(
            (self._read_way(view, lines) for lines in ways), key=lambda text: -text.confidence
        )
        # Such as 0916 and 9160.
        return UNREAD if any(other.number not in (None, best.number) for other in others) else best

    def find_lines(self, image: np.ndarray, box: Box) -> list[list[Line]]:
        """The tag's lines, main one first, for each way up that the tag may be."""
        least = self._lines.card["thresholds"]
        size = np.array([box[2] - box[0], box[3] - box[1]])
        if size.max() < least["tag_pixels"]:
            return []
        view = cut_view(image, box, VIEW_SPAN, VIEW)
        mapped = self._lines.card["form"] == "map"
        ways = trace_lines(*self._look(view)) if mapped else [self._upright_lines(view)]

        def legible(line: Line) -> bool:
            return bool(np.hypot(*line.frame[2] * size * VIEW_SPAN) >= least["line_pixels"])

        return [[lines[0], *filter(legible, lines[1:])] for lines in ways if lines]

    def _look(self, view: np.ndarray) -> list[np.ndarray]:
        return [output[0] for output in self._lines.run(np.ascontiguousarray(view)[None])]

    def _upright_lines(self, view: np.ndarray) -> list[Line]:
        """Lines are placed best on an upright tag, so one on its side or head is turned and seen again."""
        lines = gather_lines(*self._look(view))
        turns = round(np.arctan2(*lines[0].frame[1, ::-1]) / (np.pi / 2)) % 4 if lines else 0
        if not turns:
            return lines
        back = np.linalg.matrix_power([[0, 1], [-1, 0]], turns)
        turned = gather_lines(*self._look(np.rot90(view, turns)))
        return [replace(line, frame=line.frame @ back) for line in turned]

    def _read_way(self, view: np.ndarray, lines: list[Line]) -> TagText:
        readings = self._read_lines(view, lines)
        guess, confidence = readings[0]
        if not any(character.isdigit() for character in guess):
            guess, confidence = "", 0.0
        downward = np.argsort([line.frame[0] @ lines[0].frame[2] for line in lines])
        texts = tuple(readings[i][0] for i in downward if readings[i][1] >= self.min_confidence)
        return TagText(guess if confidence >= self.min_confidence else None, confidence, texts, guess or None)

    def _read_lines(self, view: np.ndarray, lines: list[Line]) -> list[tuple[str, float]]:
        """Each line's text, and the probability that it is whole and right."""
        frames = np.array([line.frame for line in lines] + [lines[0].frame * SECOND_CUT])
        frames *= np.array([1, *STRIP_SPAN])[:, None] * VIEW_SPAN / TEXT_SPAN * TEXT_VIEW / 2
        frames[:, 0] += TEXT_VIEW / 2
        strip = self._text.card["input"]["size"]
        steps, *flaws = self._text.run(np.stack([cut(view, frame, strip) for frame in frames]))
        flawed = flaws[0] if flaws else np.zeros(len(frames))  # the paper's CRNN has no such output
        readings = []
        for index, line in enumerate(lines):
            cuts = [index] if index else [0, -1]
            text = ctc.best_text(steps[index])
            right = min(ctc.probability(steps[each], text) for each in cuts)
            whole = 1 - max(line.hidden, float(flawed[cuts].mean()))
            readings.append((text, right * whole * (1 if index else line.main) * bool(text)))
        return readings
