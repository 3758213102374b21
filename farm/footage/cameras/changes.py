"""What managers do to cameras, zones and retention. Pages and the API both come through here."""

import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from farm.accounts.models import User
from farm.accounts.roles import Ability, require
from farm.footage.cameras import addresses, preview, turns
from farm.footage.cameras.models import Camera, Retention, Zone
from farm.observations.models import Reader
from farm.sealing import WrongKey, seal, unseal

MOST_ZONES = 50
MOST_CORNERS = 100
_SOURCE = ("url", "substream_url", "username", "sealed_password", "folder")


def set_source(camera: Camera, given: dict[str, Any]) -> None:
    """Give the camera, unsaved, whichever addresses, login and folder are given. Passwords are taken out."""
    username, password = given.get("username", camera.username), given.get("password")
    stored = _stored_password(camera)
    for field in ("url", "substream_url"):
        if given.get(field):
            try:
                address = addresses.split(given[field], password or "", stored or "")
            except ValidationError as error:
                raise ValidationError({field: error.messages}) from None
            setattr(camera, field, address.url)
            if address.username and username in ("", camera.username):
                username = address.username
            password = password or address.password or password
        elif field in given:
            setattr(camera, field, "")
    camera.username, camera.folder = username, given.get("folder", camera.folder)
    addresses.check_login(username, (stored or "") if password is None else password)
    if password is not None and password != stored:
        camera.sealed_password = seal(password)
    if bool(camera.url) == bool(camera.folder):
        raise ValidationError({"url": "Give either the camera's address or a folder to watch."})
    if camera.substream_url and not camera.url:
        raise ValidationError({"substream_url": "A substream goes with a camera's address."})
    if given.get("folder"):
        camera.folder = _checked_folder(camera.folder)


def _stored_password(camera: Camera) -> str | None:
    try:
        return unseal(camera.sealed_password)
    except WrongKey:
        return None


def _checked_folder(text: str) -> str:
    folder = Path(os.path.realpath(text))
    if not (Path(text).is_absolute() and os.path.isdir(folder) and os.access(folder, os.R_OK | os.X_OK)):  # noqa: PTH112
        raise ValidationError({"folder": "Give the whole path of a folder that the server can read."})
    own = [Path(settings.MEDIA_ROOT).resolve(), Path(settings.FILE_UPLOAD_TEMP_DIR).resolve()]
    if any(folder.is_relative_to(each) or each.is_relative_to(folder) for each in own):
        raise ValidationError({"folder": "Choose a folder apart from Bellwether's own video."})
    return str(folder)


@transaction.atomic
def save_camera(user: User, camera: Camera, readers: Iterable[Reader] | None = None, **given: Any) -> Camera:
    """Whatever is not given stays as it is, the password included. The recorder follows within a second."""
    require(user, Ability.MANAGE)
    if camera.pk:
        camera.refresh_from_db(from_queryset=Camera.objects.select_for_update())
    before = [getattr(camera, field) for field in (*_SOURCE, "enabled")]
    for field in given.keys() & {"name", "pen", "enabled"}:
        setattr(camera, field, given[field])
    set_source(camera, given)
    if before != [getattr(camera, field) for field in (*_SOURCE, "enabled")]:
        camera.enabled_at, camera.fault, camera.blind_since, camera.blindness = timezone.now(), "", None, ""
    edited = {"name", *_SOURCE}
    camera.full_clean(exclude=[field.name for field in Camera._meta.fields if field.name not in edited])
    camera.save()
    if readers is not None:
        camera.readers.set(readers)
    return camera


def try_camera(user: User, camera: Camera, **given: Any) -> dict[str, dict[str, Any] | None]:
    """What the stream and the substream show with these settings. Nothing is saved."""
    require(user, Ability.MANAGE)
    set_source(camera, given)
    if not camera.url:
        raise ValidationError({"url": "Only a camera's address can be tested."})
    if _stored_password(camera) is None:
        raise ValidationError({"password": addresses.LOST_PASSWORD})
    stream, substream = addresses.opened(camera)
    return {"stream": preview.look(stream), "substream": preview.look(substream) if substream else None}


@transaction.atomic
def delete_camera(user: User, camera: Camera) -> None:
    """Its zones and their counts go too. Its clips stay until they expire, and what was seen for good."""
    require(user, Ability.MANAGE)
    turns.skip(list(camera.clips.filter(awaits_turn=True)))
    picture = camera.picture
    camera.delete()
    transaction.on_commit(lambda: picture.unlink(missing_ok=True))


@transaction.atomic
def save_zone(user: User, zone: Zone) -> Zone:
    require(user, Ability.MANAGE)
    zone.points = _checked_points(zone.points, zone.kind)
    if (zone.kind == Zone.Kind.PEN) != (zone.pen_id is not None):
        raise ValidationError({"pen": "A pen zone needs a pen, and no other kind takes one."})
    was = Zone.objects.filter(pk=zone.pk).first()
    if was and (was.kind, was.camera_id) != (zone.kind, zone.camera_id):
        raise ValidationError({"kind": "A zone keeps its kind and camera, so that its counts stay true."})
    if not was and zone.camera.zones.count() >= MOST_ZONES:
        raise ValidationError(f"A camera can have {MOST_ZONES} zones at most.")
    zone.full_clean()
    zone.save()
    return zone


def _checked_points(points: Any, kind: str) -> list[list[float]]:
    def is_point(point: Any) -> bool:
        pair = isinstance(point, list) and len(point) == 2
        return pair and all(type(share) in (int, float) and 0 <= share <= 1 for share in point)

    if not (isinstance(points, list) and len(points) <= MOST_CORNERS and all(map(is_point, points))):
        raise ValidationError({"points": f"Give up to {MOST_CORNERS} points, all inside the picture."})
    if kind == Zone.Kind.GATE:
        if len(points) != 2 or math.dist(*points) < 0.01:
            raise ValidationError({"points": "A gate is a line between two points."})
    else:
        edges = zip(points, points[1:] + points[:1], strict=True)
        if abs(sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in edges)) < 2e-4:
            raise ValidationError({"points": "Go round the place with three points or more."})
    return [[round(share, 4) for share in point] for point in points]


def delete_zone(user: User, zone: Zone) -> None:
    require(user, Ability.MANAGE)
    zone.delete()


def save_retention(user: User, policy: Retention) -> Retention:
    require(user, Ability.MANAGE)
    policy.clean_fields()
    if policy.evidence_days < policy.days:
        raise ValidationError({"evidence_days": "An alert's video is kept at least as long as the rest."})
    if not all(math.isfinite(size) and size < 1e7 for size in (policy.floor_gb, policy.most_gb or 0)):
        raise ValidationError("That is more than any disk holds.")
    policy.save()
    return policy
