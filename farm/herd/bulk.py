"""Reading and writing many rows at a cost that grows only with their number."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC
from functools import cache, partial
from itertools import batched, chain
from typing import Any

from django.db import connections, models
from django.utils import timezone

from farm.herd.models import Record

CHUNK = 2000
_WORTH_BYPASSING, _ROWS_A_STATEMENT = 20, 250


def chunks[T](items: Iterable[T]) -> Iterator[list[T]]:
    listed = list(items)
    for start in range(0, len(listed), CHUNK):
        yield listed[start : start + CHUNK]


def rows_in[T](rows: models.QuerySet[Any, T], field: str, values: Iterable[Any]) -> Iterator[T]:
    """`rows.filter(field__in=values)`, for more values than a database takes in one query."""
    for some in chunks(values):
        yield from rows.filter(**{f"{field}__in": some})


def by_animal[R: Record](records: Iterable[R]) -> dict[int, list[R]]:
    grouped = defaultdict(list)
    for record in records:
        grouped[record.serializable_value("animal")].append(record)
    return grouped


def insert(model: type[Record], records: list[Record]) -> None:
    """`bulk_create`, which on SQLite spends most of its time compiling SQL for each cell.

    The caller's transaction makes it SQLite's only writer, so it can choose the keys itself.
    """
    database = connections["default"]
    if database.vendor != "sqlite" or len(records) < _WORTH_BYPASSING:
        for some in chunks(records):
            model.objects.bulk_create(some)
        return
    fields, table, quote = model._meta.concrete_fields, model._meta.db_table, database.ops.quote_name
    with database.cursor() as cursor:
        cursor.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
        for pk, record in enumerate(records, cursor.fetchone()[0] + 1):
            record.pk, record._state.adding, record._state.db = pk, False, database.alias
        names = ", ".join(quote(str(f.column)) for f in fields)
        for some in chunks(records):
            rows = list(zip(*(_column(field, some, True) for field in fields), strict=True))
            _with_values(cursor, f"INSERT INTO {quote(table)} ({names}) VALUES {{}}", rows)


def _with_values(cursor: Any, statement: str, rows: list[tuple[Any, ...]]) -> None:
    """Many rows to a statement, since for each one SQLite copies aside every page that it touches."""
    marks = f"({', '.join(['%s'] * len(rows[0]))})"
    for some in batched(rows, _ROWS_A_STATEMENT, strict=False):
        cursor.execute(statement.format(", ".join([marks] * len(some))), list(chain.from_iterable(some)))


def _column(field: models.Field[Any, Any], records: list[Record], adding: bool) -> list[Any]:
    if field.is_relation:
        for record in records if adding else ():
            # Picks up the key of a record that was new when it was assigned.
            if other := record._state.fields_cache.get(field.name):
                if other.pk is None:
                    raise ValueError(f"The {field.name} of {record} has not been saved.")
                record.__dict__[field.attname] = other.pk
        return [record.__dict__[field.attname] for record in records]
    values = [field.pre_save(record, adding) for record in records]
    if isinstance(field, models.CharField | models.TextField | models.IntegerField):
        return values
    prepare: Callable[[Any], Any] = partial(field.get_db_prep_save, connection=connections["default"])
    if isinstance(field, models.DateField):
        prepare = cache(prepare)  # the rows of one change share a few dates and times
    if isinstance(field, models.DateTimeField):
        # In local time, the two turns of an hour that the clocks repeat are one key to the cache.
        values = [value and value.astimezone(UTC) for value in values]
    return [None if value is None else prepare(value) for value in values]


class Updates:
    """Collects changed fields, then writes them with one statement for each set of columns.

    Django's bulk_update builds a CASE per row and field, which takes minutes for a large import.
    """

    def __init__(self) -> None:
        self._changed: dict[int, tuple[Record, set[str]]] = {}

    def assign(self, record: Record, **values: Any) -> None:
        changed = [name for name, value in values.items() if getattr(record, name) != value]
        for name in changed:
            setattr(record, name, values[name])
        self.mark(record, changed)

    def mark(self, record: Record, names: Sequence[str]) -> None:
        if names:
            self._changed.setdefault(id(record), (record, {"updated_at"}))[1].update(names)

    def write(self) -> None:
        now = timezone.now()
        batches = defaultdict(list)
        for record, names in self._changed.values():
            record.updated_at = now
            batches[type(record), frozenset(names)].append(record)
        self._changed.clear()
        database = connections["default"]
        quote = database.ops.quote_name
        for (model, columns), records in batches.items():
            fields = [field for field in model._meta.concrete_fields if field.attname in columns]
            table, quoted = quote(model._meta.db_table), [quote(str(field.column)) for field in fields]
            values = (_column(field, records, False) for field in fields)
            rows = list(zip(*values, (record.pk for record in records), strict=True))
            with database.cursor() as cursor:
                if database.vendor == "sqlite" and len(rows) >= _WORTH_BYPASSING:
                    settings = ", ".join(f"{name} = column{at}" for at, name in enumerate(quoted, 1))
                    joined = f"FROM (VALUES {{}}) WHERE id = column{len(quoted) + 1}"
                    _with_values(cursor, f"UPDATE {table} SET {settings} {joined}", rows)
                else:
                    settings = ", ".join(f"{name} = %s" for name in quoted)
                    cursor.executemany(f"UPDATE {table} SET {settings} WHERE id = %s", rows)
