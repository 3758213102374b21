"""Down too long, for animals that nobody has recognised.

No track lasts for hours in a crowded pen, but an animal that is down stays at one place in the picture.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction

from farm.accounts.models import Farm
from farm.alerts import lifecycle, tuning, wording
from farm.alerts.models import Kind, Pulse, Spell
from farm.footage import boxes
from farm.footage.cameras.models import Camera
from farm.footage.models import Clip, Span
from farm.observations.models import Bout, Track

SAME_PLACE = 0.6  # intersection over union
# The recogniser errs, and other animals stand in the way, so one odd minute ends nothing.
UPRIGHT_SECONDS, ABSENT_SECONDS = 180, 600
UPRIGHT_SHARE = 0.05  # of the time lying, that much on its feet is forgiven
LONGEST_GAP = timedelta(minutes=20)
LOOK_BACK, KEPT = timedelta(hours=24), timedelta(days=32)
HOUR, CHARTED = 3600, 14
_UNFINISHED = (Clip.Status.QUEUED, Clip.Status.RUNNING)


@dataclass
class Body:
    track: Track
    t: float
    box: list[float]
    lying: bool | None  # None: seen, but its behaviour is unknown


def follow(now: datetime) -> None:
    for camera in Camera.objects.filter(enabled=True):
        _follow_camera(camera, now)
    orphans = Spell.objects.filter(until__lt=now - KEPT)
    if orphans.exists():
        orphans.delete()


def _follow_camera(camera: Camera, now: datetime) -> None:
    cursor = Pulse.objects.filter(name=f"spells:{camera.pk}").values_list("at", flat=True)
    read_to = cursor.first()
    clips = camera.clips.filter(recorded_at__gt=max(read_to or now - LOOK_BACK, now - LOOK_BACK))
    # A clip that is still waiting holds back those after it, unless it seems to be stuck.
    waiting = clips.filter(status__in=_UNFINISHED, uploaded_at__gt=now - timedelta(hours=1))
    if first := waiting.order_by("recorded_at").first():
        clips = clips.filter(recorded_at__lt=first.recorded_at)
    spans = list(
        Span.objects.filter(clip__in=clips).select_related("clip").order_by("clip__recorded_at", "index")
    )
    if not spans:
        return
    spells = list(Spell.objects.filter(camera=camera, ended=False))
    latest: dict[int, tuple[Span, Body]] = {}
    over: list[Spell] = []
    for span in spans:
        _advance(spells, span, latest)
        over += [spell for spell in spells if spell.ended]
        spells = [spell for spell in spells if not spell.ended]
    rule = tuning.current()[Kind.DOWN_TOO_LONG]
    with transaction.atomic():
        if cursor.first() == read_to:  # or another worker has just done the same
            Pulse(f"spells:{camera.pk}", spans[-1].clip.recorded_at).save()
            for spell in over + spells:
                if not spell.ended and not spell.cause and has_lasted(spell, rule["hours"]):
                    _raise(spell, latest.get(id(spell)))
                _store(spell)


def _bodies(span: Span) -> list[Body]:
    doing: dict[Track, float] = defaultdict(float)  # seconds lying, less those upright
    bouts = Bout.objects.filter(track__clip=span.clip, start__lt=span.end, end__gt=span.start)
    for bout in bouts.select_related("track"):
        seconds = min(bout.end, span.end) - max(bout.start, span.start)
        doing[bout.track] += seconds * {"lying": 1, None: 0}.get(bout.behaviour, -1)
    path = defaultdict(list)
    for t, animals, *_ in boxes.read(span.boxes_file) if doing else ():
        for index, *box, _score in animals:
            path[index].append((t, box[:4]))
    return [
        Body(track, *seen[len(seen) // 2], balance > 0 if balance else None)
        for track, balance in doing.items()
        if (seen := path[track.index])
    ]


def _advance(spells: list[Spell], span: Span, latest: dict[int, tuple[Span, Body]]) -> None:
    clip, bodies = span.clip, _bodies(span)
    seconds = span.end - span.start - sum(end - start for start, end, _ in span.blind)
    for spell in spells:
        # It may have been up while nobody looked. Once raised, though, only seeing it gone ends its alert.
        spell.ended |= not spell.cause and clip.time_at(span.start) - spell.until > LONGEST_GAP
        if spell.ended:
            continue
        body = max(bodies, key=lambda body: boxes.overlap(body.box, spell.box), default=None)
        if body is None or boxes.overlap(body.box, spell.box) < SAME_PLACE:
            spell.absent += seconds
            # Getting up changes the box, so whoever stands over the place may be the animal itself.
            over = body and body.lying is False and boxes.overlap(body.box, spell.box) >= SAME_PLACE / 2
            spell.upright += seconds * bool(over)
        else:
            bodies.remove(body)
            spell.absent = 0
            if body.lying is False:
                spell.upright += seconds
            elif body.lying:
                spell.seconds, spell.until = spell.seconds + seconds, clip.time_at(span.end)
                spell.upright = max(spell.upright - UPRIGHT_SHARE * seconds, 0)
                spell.animal_id = body.track.animal_id or spell.animal_id
                latest[id(spell)] = span, body
        spell.ended = spell.upright >= UPRIGHT_SECONDS or spell.absent >= ABSENT_SECONDS
    for body in bodies:
        if body.lying:
            spell = Spell(camera_id=clip.camera_id, pen_id=body.track.pen_id or clip.pen_id, box=body.box)
            spell.animal_id, spell.seconds = body.track.animal_id, seconds
            spell.since, spell.until = clip.time_at(span.start), clip.time_at(span.end)
            spells.append(spell)


def has_lasted(spell: Spell, hours: float) -> bool:
    """It must have been seen lying for half of the time, since unknown is not lying."""
    return spell.until - spell.since >= timedelta(hours=hours) and 2 * spell.seconds >= hours * HOUR


def _store(spell: Spell) -> None:
    """Those that lasted an hour are kept, for replays."""
    if spell.ended and spell.cause:
        lifecycle.resolve(spell.cause, "It is no longer lying there.")
    if not spell.ended or has_lasted(spell, 1):
        spell.save()
    elif spell.pk:
        spell.delete()


def sentence(spell: Spell) -> str:
    since = wording.farm_moment(spell.since)
    if spell.animal:
        return f"Check {spell.animal}: it has been lying in one place since {since}."
    return f"Check {spell.pen or spell.camera}: an animal has been lying in one place since {since}."


def _chart(spell: Spell) -> dict[str, Any]:
    others = Spell.objects.filter(camera=spell.camera, ended=True).order_by("-since")[:CHARTED]
    shown, zone = [*list(others)[::-1], spell], Farm.current().zone
    labels = [wording.moment(each.since.astimezone(zone)) for each in shown]
    title = "Hours lying in one place, beside this camera's other long rests"
    return wording.chart(title, labels, [(each.until - each.since) / timedelta(hours=1) for each in shown], 1)


def _raise(spell: Spell, seen: tuple[Span, Body] | None) -> None:
    if seen is None:
        return
    span, body = seen
    spell.save()
    about = ("animal", spell.animal_id) if spell.animal_id else ("spell", spell.pk)
    spell.cause = lifecycle.cause_of(Kind.DOWN_TOO_LONG, *about)
    lifecycle.begin(
        spell.cause,
        Kind.DOWN_TOO_LONG,
        message=sentence(spell),
        chart=_chart(spell),
        animal=spell.animal,
        pen=spell.pen,
        camera=spell.camera,
        clip=span.clip,
        t=body.t,
        track_index=body.track.index,
        model_versions=span.model_versions,
    )
