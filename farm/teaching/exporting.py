"""The farm's checked frames as a data set, for training elsewhere."""

import shutil
import tempfile
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponseBase

from farm.accounts.models import User
from farm.accounts.roles import Ability, require
from farm.footage.streaming import file_response
from farm.teaching import labels
from farm.teaching.splitting import Split


def download(request: HttpRequest, user: User, layout: str) -> HttpResponseBase:
    """The held-out frames are its val split, and stay held out: what comes back can be compared fairly."""
    from vision.training.datasets import converting

    require(user, Ability.MANAGE)
    split = Split()
    split.fix()
    kept = [frame for frame in split.frames if frame.picture.exists()]
    if not kept:
        raise ValidationError("No frame has been checked yet.")
    sides = {
        name: [labels.truth(frame) for frame in kept if frame.held_out is side]
        for name, side in (("train", False), ("val", True))
    }
    archive = Path(settings.MEDIA_ROOT, "teaching", "cache", f"frames-{layout}.zip")
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        converting.write(sides, layout, folder := Path(scratch, "frames"))
        Path(shutil.make_archive(str(folder), "zip", scratch, folder.name)).replace(archive)
    response = file_response(request, archive, "application/zip")
    response["Content-Disposition"] = f'attachment; filename="{archive.name}"'
    return response
