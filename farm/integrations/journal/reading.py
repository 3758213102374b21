"""Reads the journal in an order in which nothing can later turn up behind the reader."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from django.db import connection, transaction
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import In
from django.utils import timezone

from farm.integrations.models import Entry

# The topic of the one entry that says: before this, changes are not known.
_HORIZON = "horizon"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PRUNED_AT_ONCE = 5000
# Only writers of the journal count. Autovacuum, for one, holds a transaction open for seconds.
_OLDEST_WRITER = """
    SELECT floor(extract(epoch FROM least(min(xact_start), statement_timestamp())) * 1000)
    FROM pg_stat_activity JOIN pg_locks USING (pid)
    WHERE datname = current_database() AND pid <> pg_backend_pid()
        AND relation = 'integrations_entry'::regclass AND mode = 'RowExclusiveLock'
"""


class Place(NamedTuple):
    """Just after the entry with this time and id."""

    at: int
    id: int = 0


def milliseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(milliseconds=1)


def moment(at: int) -> datetime:
    return _EPOCH + timedelta(milliseconds=at)


def end() -> Place:
    """Every entry that is not yet committed will come after this place."""
    if connection.vendor == "sqlite":  # one writer at a time
        return Place(*Entry.objects.order_by("at", "id").values_list("at", "id").last() or (0, 0))
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_stat_clear_snapshot()")
        cursor.execute(_OLDEST_WRITER)
        return Place(int(cursor.fetchone()[0]))


def after(place: Place, topics: Collection[str], most: int) -> tuple[list[Entry], Place]:
    """Up to `most` entries, and the place to go on from."""
    last = end()
    # The cast keeps SQLite off the index by topic, which would have it sort all that remains.
    wanted = In(Cast("topic", TextField()), list(topics))
    entries = Entry.objects.filter(wanted, at__lte=last.at).exclude(at=last.at, id__gt=last.id)
    found = list(entries.filter(at=place.at, id__gt=place.id).order_by("id")[:most])
    found += entries.filter(at__gt=place.at).order_by("at", "id")[: most - len(found)]
    return found, Place(found[-1].at, found[-1].pk) if len(found) == most else max(place, last)


def rows_changed(topic: str, since: int) -> QuerySet[Entry, dict[str, int]]:
    return Entry.objects.filter(topic=topic, at__gte=since).values("row")  # type: ignore[return-value]


def horizon() -> Place | None:
    """The journal is complete after this place; None if it always has been."""
    found = Entry.objects.filter(topic=_HORIZON).values_list("at", "row").first()
    return Place(*found) if found else None


def reaches(place: Place) -> bool:
    return place >= (horizon() or place)


@transaction.atomic
def forget(up_to: Place | None = None) -> None:
    """Tell clients whose place is before that one, by default all of them, to read the lists afresh."""
    up_to = up_to or Place(max(milliseconds(timezone.now()), end().at + 1))
    up_to = max(up_to, horizon() or up_to)
    Entry.objects.update_or_create(topic=_HORIZON, defaults={"at": up_to.at, "row": up_to.id})


def prune() -> None:
    old = Entry.objects.filter(at__lt=milliseconds(timezone.now() - Entry.LIFETIME)).exclude(topic=_HORIZON)
    while places := list(old.order_by("at", "id").values_list("at", "id")[:_PRUNED_AT_ONCE]):
        with transaction.atomic():
            forget(Place(*places[-1]))
            old.filter(pk__in=[pk for _, pk in places]).delete()
