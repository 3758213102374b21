"""Copies every table out of one database and into another, of either kind.

Tables are described by the migrations that were applied, not by today's models. So a database can be copied
before it is upgraded, and any later version can load the copy.
"""

import base64
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import batched
from typing import Any

from django.apps import apps
from django.db import connection, connections
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import BinaryField, Field, JSONField, Model

ROWS_AT_ONCE = 200
Migration = tuple[str, str]


def applied_migrations() -> list[Migration]:
    """Those that this version knows."""
    loader = MigrationLoader(connection)
    return sorted(loader.applied_migrations.keys() & loader.graph.nodes.keys())


def is_from_later_version() -> bool:
    return bool(unknown(MigrationRecorder(connection).applied_migrations()))


def unknown(migrations: Iterable[Migration]) -> list[str]:
    """Those of a later version of Bellwether."""
    ours = {app.label for app in apps.get_app_configs() if app.name.startswith("farm.")}
    known = MigrationLoader(None).disk_migrations
    return [f"{app}.{name}" for app, name in migrations if app in ours and (app, name) not in known]


def models_after(migrations: list[Migration]) -> dict[str, type[Model]]:
    models = MigrationLoader(None).project_state(migrations).apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if model._meta.managed and not model._meta.proxy}


def _fields(model: type[Model]) -> list[Field[Any, Any]]:
    return [field for field in model._meta.local_concrete_fields if not field.generated]


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees the same moment. Unlike `atomic`, it holds up no writer."""
    mode = "DEFERRED" if connection.vendor == "sqlite" else "ISOLATION LEVEL REPEATABLE READ, READ ONLY"
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN {mode}")
    try:
        yield
    finally:
        connection.close()


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def dump(model: type[Model]) -> Iterator[bytes]:
    """Lines of JSON: the columns' names, then each row's values."""
    names = [field.attname for field in _fields(model)]
    encode = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode
    yield f"{encode(names)}\n".encode()
    rows = model._base_manager.order_by("pk").values_list(*names).iterator(ROWS_AT_ONCE)
    for batch in batched(rows, ROWS_AT_ONCE, strict=False):
        yield "".join(f"{encode(row)}\n" for row in batch).encode()


def _sequence(model: type[Model]) -> str | None:
    with connection.cursor() as cursor:
        sequences = connection.introspection.get_sequences(cursor, model._meta.db_table)
    return sequences[0]["name"] if sequences else None


def last_id(model: type[Model]) -> int:
    """The highest ever given out. A deleted row's id must not come back as another's."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(%s)", [_sequence(model)])
        return int(cursor.fetchone()[0] or 0)


def rebuild(migrations: list[Migration]) -> None:
    """Replace Bellwether's tables with new ones, as they are after these migrations."""
    prefixes = ("django_", *(f"{app.label}_" for app in apps.get_app_configs()))
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.startswith(prefixes):
                cursor.execute(f"DROP TABLE {connection.ops.quote_name(table)}{cascade}")
    executor = MigrationExecutor(connection)
    nodes = executor.loader.graph.node_map
    executor.migrate([key for key in migrations if not any(c.key in migrations for c in nodes[key].children)])
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # migrations make some immediate


def _reader(field: Field[Any, Any]) -> Callable[[Any], Any]:
    database = connections["default"]
    parse = base64.b64decode if isinstance(field, BinaryField) else field.to_python
    if isinstance(field, JSONField) and not field.null:
        return lambda value: field.get_db_prep_value(value, database)  # None is JSON's null here
    return lambda value: None if value is None else field.get_db_prep_save(parse(value), database)


def load(model: type[Model], lines: Iterator[bytes], highest_id: int) -> int:
    """Plain inserts, so that no default, timestamp or signal touches a row. Returns the number of rows."""
    quote, count = connection.ops.quote_name, 0
    known = {field.attname: field for field in _fields(model)}
    fields = [known[name] for name in json.loads(next(lines))]
    readers, table = [_reader(field) for field in fields], model._meta.db_table
    columns, blanks = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {quote(table)}")  # a migration may have added rows
        for batch in batched(lines, ROWS_AT_ONCE, strict=False):
            rows = [[read(v) for read, v in zip(readers, json.loads(line), strict=True)] for line in batch]
            cursor.executemany(f"INSERT INTO {quote(table)} ({columns}) VALUES ({blanks})", rows)
            count += len(rows)
        if highest_id and connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, highest_id])
        elif highest_id:
            cursor.execute("SELECT setval(%s, %s)", [_sequence(model), highest_id])
    return count
