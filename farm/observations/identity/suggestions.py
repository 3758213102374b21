"""The animals that a doubtful tag is likely to belong to. Only a person ever acts on these."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from django.db.models import Q

from farm.accounts.models import Farm
from farm.herd import numbers, tails
from farm.herd.lookup import identifiers_valid
from farm.herd.models import Animal, Identifier, Move
from farm.observations.identity import matching
from farm.observations.identity.decisions import Question

MOST = 6
_LONG_KINDS = (Identifier.Kind.OFFICIAL, Identifier.Kind.EID)
_SOUGHT = 6  # characters of a tail: enough to leave few candidates, in a query that is not too long


class Suggestion(NamedTuple):
    animal: Animal
    number: str  # what the tag would show, if that can be told
    why: str


def for_question(question: Question) -> list[Suggestion]:
    """The same number first, then near misses; within each, the animals that should be in that pen."""
    text = matching.spelling(question.read or (question.reading.guess if question.reading else ""))
    found = _resembling(text, question) if text else {}
    housed = _housed(question)
    if len(housed) <= MOST:
        found = dict.fromkeys(housed, (2, "", "")) | found
    elsewhere = _on_other_tracks(question)
    best = sorted(found, key=lambda pk: (found[pk][0], pk in elsewhere, pk not in housed, found[pk][1]))[
        :MOST
    ]
    animals = Animal.objects.in_bulk(best)
    suggestions = []
    for pk in best:
        _, number, likeness = found[pk]
        reasons = [
            likeness,
            "kept in this pen" * (pk in housed),
            "named on another track now" * (pk in elsewhere),
        ]
        suggestions.append(Suggestion(animals[pk], number, ", ".join(filter(None, reasons))))
    return suggestions


def _resembling(text: str, question: Question) -> dict[int, tuple[int, str, str]]:
    """For each animal: a rank, the number that its tag would show, and how that resembles the text."""
    day = question.moment.astimezone(Farm.current().zone).date()
    slips = [f"0*{text.lstrip('0')}"]
    for at in range(len(text) + 1):
        before, rest = text[:at], text[at:]
        slips += [
            f"{before}.{rest}",
            f"{before}.{rest[1:]}",
            before + rest[1:],
            before + rest[1::-1] + rest[2:],
        ]
    swaps = [
        f"{text[:at]}.{text[at + 1 :]}" for at in range(len(text)) if len(text) >= matching.SHORTEST_TAIL
    ]
    padded = [text.lstrip("0").rjust(length, "0") for length in range(numbers.MAX_LENGTH + 1)]
    candidates = tails.may_be([*padded, *_written_out(slips[1:])])
    candidates |= tails.may_end_in(_written_out(swap[-_SOUGHT:] for swap in swaps))
    is_slip, ends_alike = re.compile("|".join(slips)).fullmatch, re.compile(f"({'|'.join(swaps)})$").search
    found: dict[int, tuple[int, str, str]] = {}
    for pk, kind, whole in identifiers_valid(day).filter(candidates).values_list("animal", "kind", "compact"):
        if not (is_slip(whole) or (swaps and kind in _LONG_KINDS and ends_alike(whole))):
            continue
        shown = whole[-len(text) :] if kind in _LONG_KINDS else whole
        if shown == text:
            likeness = (0, shown, "the same number" if whole == text else f"{whole} ends with it")
        else:
            likeness = (1, shown, "a near miss" if whole == shown else f"{whole} is a near miss")
        found[pk] = min(found.get(pk, likeness), likeness)
    return found


def _written_out(patterns: Iterable[str]) -> set[str]:
    """A dot stands for any character."""
    return {pattern.replace(".", character) for pattern in patterns for character in tails.ALPHABET}


def _housed(question: Question) -> set[int]:
    if question.clip.pen_id is None:
        return set()
    when = question.moment
    stays = Move.objects.filter(Q(until=None) | Q(until__gt=when), pen=question.clip.pen_id, at__lte=when)
    return set(stays.values_list("animal", flat=True))


def _on_other_tracks(question: Question) -> set[int]:
    now = question.clip.tracks.filter(start__lte=question.t, end__gte=question.t, animal__isnull=False)
    others = now.exclude(pk=question.track.pk) if question.track else now
    return set(others.values_list("animal", flat=True))
