from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    """Seconds."""

    clip: float = 58  # a clip ends at the first keyframe after this
    patience: float = 10  # without video, before a stream is opened again
    first_retry: float = 1
    last_retry: float = 10
    scan: float = 5  # between looks at a watched folder
    settle: float = 15  # for which a file must stay unchanged to count as complete
