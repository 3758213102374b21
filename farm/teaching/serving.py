"""Which models are in use."""

import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from django.conf import settings

from farm.teaching.models import Stage, Version

# What a model that a setting names would otherwise do to an adopted one: break it, or speak over it.
_DISPLACED: dict[str, str] = {Stage.DETECTOR: "depth", Stage.CLASSIFIER: "visual"}


def in_use() -> dict[str, Version]:
    adopted = Version.objects.exclude(adopted_at=None).defer("comparison").order_by("adopted_at")
    return {version.stage: version for version in adopted}


def model_files(trial: Version | None = None) -> dict[str, Any]:
    """The pipeline's arguments, as they are or as they would be with `trial` adopted."""
    chosen = dict(settings.MODEL_FILES)
    for stage, version in (in_use() | ({trial.stage: trial} if trial else {})).items():
        chosen.pop(_DISPLACED.get(stage, ""), None)
        chosen[stage] = version.path
    return chosen


def signature(stage: str | None = None) -> str:
    """Changes whenever a model in use does, or that of one stage."""
    named = sorted(
        f"{name} {path.parts[-2:]}" for name, path in model_files().items() if stage in (None, name)
    )
    return hashlib.sha256(repr(named).encode() + _bundled_cards()).hexdigest()[:16]


@cache
def _bundled_cards() -> bytes:
    return b"".join(
        card.read_bytes() for card in sorted(Path(str(files("vision")), "weights").glob("*.json"))
    )
