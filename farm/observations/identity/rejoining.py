"""Puts a camera's clip back into its trails once it has been analysed again, and its tracks are new."""

import json
from collections import Counter, defaultdict

from farm.footage import boxes, durable
from farm.footage.models import Clip
from farm.observations.identity import anchors
from farm.observations.identity.anchors import Anchor

_PLACES = 5  # along each track


def remember(clip: Clip) -> None:
    """Before the results go, note where each trail's animal was. With no trails, the last note stays."""
    trails = dict(clip.tracks.exclude(trail=None).values_list("index", "trail"))
    views = defaultdict(list)
    for span in clip.spans.order_by("index") if trails else ():
        for t, animals, _ in boxes.read(span.boxes_file):
            for index, *box, _ in animals:
                if index in trails:
                    views[trails[index]].append([t, box])
    if views:
        places = {
            trail: [seen[(2 * n + 1) * len(seen) // (2 * _PLACES)] for n in range(_PLACES)]
            for trail, seen in views.items()
        }
        clip.trails_file.write_text(json.dumps(places))
        durable.flush(clip.trails_file)


def rejoin(clip: Clip) -> bool:
    """A trail goes to the track that is in most of its places. One that two trails would get has neither."""
    if not clip.trails_file.exists():
        return False
    spans, heirs = list(clip.spans.order_by("index")), {}
    for trail, places in json.loads(clip.trails_file.read_text()).items():
        found = Counter(
            anchors.track_at(span, Anchor(t, box))
            for t, box in places
            for span in spans
            if span.start <= t < span.end
        )
        del found[None]
        for track, count in found.most_common(1):
            if 2 * count > found.total():
                heirs[int(trail)] = track
    claims = Counter(heirs.values())
    for trail, track in heirs.items():
        if track and claims[track] == 1:
            clip.tracks.filter(pk=track.pk).update(trail=trail)
    return bool(heirs)
