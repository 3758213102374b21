"""What the pipeline reports. Light to import, so the web app can use it.

Boxes are x1, y1, x2, y2 in pixels of the picture as displayed. Times are seconds from the first frame.
Whatever is unknown is None.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

SPECIES = ("goat", "sheep", "cattle")
BEHAVIOURS = ("standing", "eating", "walking", "lying")
KEYPOINTS = (
    "head",
    "neck",
    "hindquarters",
    "left_front_joint",
    "left_front_hoof",
    "right_front_joint",
    "right_front_hoof",
    "left_hind_joint",
    "left_hind_hoof",
    "right_hind_joint",
    "right_hind_hoof",
)

Box = tuple[float, float, float, float]
Keypoint = tuple[float, float, float]  # x, y, confidence


@dataclass
class AnimalSeen:
    track: int
    box: Box
    score: float
    species: str | None
    behaviour: str | None
    keypoints: list[Keypoint] | None


@dataclass
class TagSeen:
    track: int | None  # None for a tag on no animal, as in a close-up
    box: Box
    score: float
    number: str | None
    lines: tuple[str, ...] = ()  # every line that could be read, top first, without spaces
    # For a person to review, and not in the output of `analyze`.
    picture: bytes | None = field(default=None, repr=False)  # a JPEG of the tag and what is around it
    guess: str | None = None  # the likeliest text, however doubtful


@dataclass
class FrameResult:
    t: float
    animals: list[AnimalSeen]
    tags: list[TagSeen]


@dataclass
class Bout:
    behaviour: str | None
    start: float
    end: float
    distance: float | None = None  # body lengths covered over the ground; None when it could not be measured


@dataclass
class TrackResult:
    """One followed animal. `bouts` cover this span; the rest is the verdict over the whole track so far."""

    id: int
    species: str | None
    number: str | None
    start: float  # negative if it was followed from the camera's clip before
    end: float
    bouts: list[Bout]


@dataclass
class SpanResult:
    """A minute or less of one clip. A bout that goes on in the next span starts there exactly at `end`."""

    start: float
    end: float
    frames: list[FrameResult]
    tracks: list[TrackResult]
    models: dict[str, str]  # model name to version
    state: dict[str, Any] | None  # JSON that the next span starts from; None after the last span
    cut_off: bool = False  # the file is damaged or incomplete, and nothing after `end` could be read
    times_estimated: bool = False  # the file has no usable timestamps, or its clock jumped
    # Start, end and why, for what a camera could not see. A freeze is noticed late, so it starts earlier.
    blind: list[tuple[float, float, str]] = field(default_factory=list)


def head_count(animals_in_frames: Iterable[int]) -> int:
    """The upper quartile: animals are hidden far more often than they are imagined."""
    counts = sorted(animals_in_frames) or [0]
    return counts[(len(counts) - 1) * 3 // 4]
