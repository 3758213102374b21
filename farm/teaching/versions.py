"""Adopting a model, rolling it back, and taking in one that was trained elsewhere."""

import json
import shutil
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from farm.accounts.models import User
from farm.accounts.roles import Ability, require
from farm.footage import durable
from farm.queue import nudge
from farm.teaching import runs, serving
from farm.teaching.models import Stage, Version

UPLOADABLE = (Stage.DETECTOR, Stage.CLASSIFIER, Stage.POSE)
MOST_MODEL_BYTES, MOST_CARD_BYTES, MOST_SIDE = 500_000_000, 1_000_000, 2048
_ONNX_START = b"\x08"  # protobuf's field 1, the format's version. A pickle starts with 0x80, a zip with PK.


def is_offered(version: Version) -> bool:
    """It beat the model that is in use now, and not merely one that once was."""
    current = version.comparison.get("against") == serving.signature(version.stage)
    return (
        version.verdict == Version.Verdict.BETTER
        and current
        and serving.in_use().get(version.stage) != version
    )


@transaction.atomic
def adopt(user: User, version: Version) -> None:
    require(user, Ability.MANAGE)
    _lock(version)
    if not is_offered(version):
        raise ValidationError("Only a model that has proved better than the one in use can be adopted.")
    if not version.path.exists():
        raise ValidationError("This model's files are not in the data folder.")
    # Later than the one that it replaces, even if the clock has been set back.
    moments = [
        each.adopted_at + timedelta(seconds=1) for each in serving.in_use().values() if each.adopted_at
    ]
    version.adopted_at, version.adopted_by = max([timezone.now(), *moments]), user
    version.save(update_fields=["adopted_at", "adopted_by"])
    nudge("workers.teaching_tasks.tend")


@transaction.atomic
def roll_back(user: User, version: Version) -> None:
    """The model that it replaced takes over again."""
    require(user, Ability.MANAGE)
    _lock(version)
    if serving.in_use().get(version.stage) != version:
        raise ValidationError("This model is not in use, so there is nothing to roll back.")
    version.adopted_at = version.adopted_by = None
    version.save(update_fields=["adopted_at", "adopted_by"])
    nudge("workers.teaching_tasks.tend")


@transaction.atomic
def delete(user: User, version: Version) -> None:
    require(user, Ability.MANAGE)
    _lock(version)
    if version.adopted_at or runs.unfinished().filter(version=version).exists():
        raise ValidationError("This model is in use, being compared, or needed for a roll-back.")
    folder = version.folder
    version.delete()
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))


@transaction.atomic
def take_in(user: User, model: UploadedFile, card: UploadedFile) -> Version:
    """Nothing here opens the model. ONNX Runtime does, in the comparison's own process."""
    require(user, Ability.MANAGE)
    if (model.size or 0) > MOST_MODEL_BYTES:
        raise ValidationError({"model": f"The limit is {MOST_MODEL_BYTES // 1_000_000} MB."})
    if model.read(1) != _ONNX_START:
        raise ValidationError({"model": "This is not an ONNX file. `bellwether convert model` makes one."})
    text = card.read(MOST_CARD_BYTES)
    version = Version.objects.create(stage=_stage_of(text), origin=f"Uploaded as {model.name}")
    runs.compare(user, version)
    version.folder.mkdir(parents=True)
    with version.path.open("wb") as file:
        file.writelines(model.chunks())
    version.path.with_suffix(".json").write_bytes(text)
    flush(version)
    return version


def flush(version: Version) -> None:
    durable.flush(*version.folder.iterdir(), version.folder, version.folder.parent)


def _stage_of(text: bytes) -> str:
    try:
        card = json.loads(text.decode())
        stage = card["name"]
        if stage not in UPLOADABLE:
            raise ValidationError({"card": f"The card's name must be one of {', '.join(UPLOADABLE)}."})
        side = card["input"]["long_side" if stage == Stage.DETECTOR else "size"]
    except ValueError, TypeError, KeyError, RecursionError:
        raise ValidationError({"card": "This is not a model card: the JSON file beside the model."}) from None
    if not (isinstance(side, int) and 0 < side <= MOST_SIDE):
        raise ValidationError({"card": f"The card's input must be from 1 to {MOST_SIDE} pixels."})
    return str(stage)


def _lock(version: Version) -> None:
    list(Version.objects.select_for_update().filter(stage=version.stage).order_by("pk").values_list("pk"))
    version.refresh_from_db()
