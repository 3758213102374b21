"""Compares the files that the records point at with those that are there. It changes nothing."""

import gzip
import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from django.conf import settings

from farm.accounts.models import Farm
from farm.footage.models import Clip
from farm.herd.models import Animal
from farm.operations import bucket
from farm.teaching.models import Frame, Version

MISSING, DAMAGED, UNKNOWN = "missing", "damaged", "unknown"
IN_A_CLIPS_FOLDER = ("original", "substream", "playable.", "thumbnail.", "boxes-", "depth-")
QUICK_BYTES = 2 * 10**9


class Inventory:
    """Sizes are always checked. Contents are read newest first, all if `thorough`, else up to a limit."""

    def __init__(self, thorough: bool = False) -> None:
        self.faults: defaultdict[str, list[Path]] = defaultdict(list)
        self.clips = self.clips_read = self._bytes_read = 0
        self._thorough = thorough
        self._root = Path(settings.MEDIA_ROOT)
        # A simulated clip's checksum is made up.
        self._has_checksums = not Farm.current().simulated
        stored = Clip.objects.filter(size__gt=0, expired_at=None, recording=False)
        for clip in stored.order_by("-pk").iterator():
            self._check_clip(clip)
        self.faults[MISSING] += [path for path in self._other_files() if not path.exists()]
        self.faults[UNKNOWN] += self._unknown()

    def _check_clip(self, clip: Clip) -> None:
        self.clips += 1
        size = bucket.size(clip.original)
        if size != clip.size:
            self.faults[MISSING if size is None else DAMAGED].append(clip.original)
        elif self._thorough or self._bytes_read + size <= QUICK_BYTES and clip.original.exists():
            self._read(clip)

    def _read(self, clip: Clip) -> None:
        self.clips_read += 1
        self._bytes_read += clip.size
        digest = hashlib.sha256()
        try:
            with closing(bucket.open_at(clip.original)) as file:
                while piece := file.read(bucket.PIECE):
                    digest.update(piece)
        except FileNotFoundError:
            self.faults[MISSING].append(clip.original)
        else:
            # A camera's clip that repeats another has its key in place of a checksum.
            if self._has_checksums and clip.sha256 != clip.key.hex and digest.hexdigest() != clip.sha256:
                self.faults[DAMAGED].append(clip.original)
        strays = (path for path in clip.folder.glob("*") if not path.name.startswith(IN_A_CLIPS_FOLDER))
        self.faults[UNKNOWN] += strays
        for span in clip.spans.all():
            try:
                gzip.decompress(span.boxes_file.read_bytes())
            except FileNotFoundError:
                self.faults[MISSING].append(span.boxes_file)
            except OSError, EOFError, zlib.error:
                self.faults[DAMAGED].append(span.boxes_file)

    def _other_files(self) -> Iterator[Path]:
        photos = Animal._base_manager.exclude(photo="").values_list("photo", flat=True)
        yield from (self._root / name for name in photos)
        yield from (frame.picture for frame in Frame.objects.only("key").iterator())
        yield from (version.path for version in Version.objects.all())

    def _unknown(self) -> Iterator[Path]:
        # Listed before the rows are read, since a folder is made before its row.
        found = sorted(self._root.glob("clips/*/*"))
        folders = {key.hex for key in Clip.objects.values_list("key", flat=True).iterator()}
        yield from (path for path in found if path.name not in folders)
        yield from (path for path in self._root.glob("clips/*") if not path.is_dir())
        yield from (path for path in self._root.iterdir() if not path.is_dir())
