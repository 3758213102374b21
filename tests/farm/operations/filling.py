"""A farm with something of every kind in it, and a way to compare two."""

import hashlib
import json
import zipfile

from farm.footage.models import Clip
from tests.farm.footage.building import add_animal, add_clip, add_pen, analyse, crowd, tag, track

# Restoring adds to these: it tells syncing clients to start again, and Django notes its own models.
BOOKKEEPING = ("integrations_entry", "django_content_type", "auth_permission")


def add_stored_clip(content=b"video", **fields):
    clip = add_clip(size=len(content), sha256=hashlib.sha256(content).hexdigest(), **fields)
    clip.original.write_bytes(content)
    return clip


def fill():
    """Returns an analysed clip. The latest clip has been deleted."""
    pen = add_pen('Höhe 羊\n"1"')
    add_animal("00016", add_pen("Lambing"), "Dolly")
    seen = crowd(track(1, "00016"), track(2, "00099"), end=10, tags={0: [tag(1, "00016", b"\xff\x00jpeg")]})
    clip = analyse(add_stored_clip(pen=pen), seen)
    Clip.objects.filter(pk=add_clip().pk).delete()
    return clip


def records(backup):
    with zipfile.ZipFile(backup) as archive:
        tables = json.loads(archive.read("manifest.json"))["tables"]
        return {
            table: (facts, [json.loads(line) for line in archive.open(f"records/{table}.jsonl")])
            for table, facts in tables.items()
            if table not in BOOKKEEPING
        }
