"""Keeps the database's triggers in step with what the journal watches. A row has one entry, its latest."""

import hashlib
from typing import Any

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from farm.integrations.journal import reading, topics
from farm.integrations.journal.topics import DELETE, INSERT, UPDATE, Watch

_VERSIONS = {INSERT: ["NEW"], UPDATE: ["OLD", "NEW"], DELETE: ["OLD"]}
_ADD = 'INSERT INTO integrations_entry (at, topic, "row")'
# A new id too, which orders entries within a millisecond.
_OR_MOVE = 'ON CONFLICT (topic, "row") DO UPDATE SET at = excluded.at, id = excluded.id'
# Never before the latest entry, so that a clock set back cannot hide a change behind a cursor.
_LATEST = "(SELECT coalesce(max(at), 0) FROM integrations_entry)"
_SQLITE_NOW = f"max(CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER), {_LATEST})"
_POSTGRESQL_NOW = "floor(extract(epoch FROM clock_timestamp()) * 1000)"


def _statements(watch: Watch, write: str) -> list[str]:
    """NAME stands for the trigger's name."""
    is_sqlite, meta = connection.vendor == "sqlite", watch.model._meta
    # Only a row that can be given to another owner points at two.
    versions = _VERSIONS[write][-1:] if "ROW.id" in watch.rows else _VERSIONS[write]
    rows = " UNION ".join(watch.rows.replace("ROW.", f"{version}.") for version in versions)
    condition = watch.condition
    if write == UPDATE and not condition:
        columns = watch.columns or [field.column for field in meta.concrete_fields]
        differs = "IS NOT" if is_sqlite else "IS DISTINCT FROM"
        condition = " OR ".join(f'OLD."{column}" {differs} NEW."{column}"' for column in columns)
    head = f'CREATE TRIGGER NAME AFTER {write} ON "{meta.db_table}" FOR EACH ROW'
    head += f" WHEN ({condition})" if condition else ""
    now = _SQLITE_NOW if is_sqlite else _POSTGRESQL_NOW
    add = f"{_ADD} SELECT {now}, '{watch.topic}', id FROM ({rows}) AS written WHERE true {_OR_MOVE}"
    if is_sqlite:
        return [f"{head} BEGIN {add}; END"]
    body = f"BEGIN {add}; RETURN NULL; END"
    function = f"CREATE OR REPLACE FUNCTION NAME() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$"
    return [function, f"{head} EXECUTE FUNCTION NAME()"]


def _wanted() -> dict[str, list[str]]:
    """Named by a hash of their text, so that names alone tell which are out of date."""
    wanted = {}
    for watch in topics.watches():
        for write in watch.writes:
            statements = _statements(watch, write)
            name = f"journal_{hashlib.sha256(''.join(statements).encode()).hexdigest()[:16]}"
            wanted[name] = [statement.replace("NAME", name) for statement in statements]
    return wanted


def _present() -> set[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'trigger'"
    if connection.vendor == "postgresql":
        query = "SELECT tgname FROM pg_trigger WHERE pg_table_is_visible(tgrelid)"
    with connection.cursor() as cursor:
        cursor.execute(query)
        return {name for (name,) in cursor.fetchall() if name.startswith("journal_")}


def _become(wanted: dict[str, list[str]]) -> None:
    drop = "DROP TRIGGER {}" if connection.vendor == "sqlite" else "DROP FUNCTION {} CASCADE"
    with transaction.atomic(), connection.cursor() as cursor:
        present = _present()
        for name in present - wanted.keys():
            cursor.execute(drop.format(name))
        for name in wanted.keys() - present:
            for statement in wanted[name]:
                cursor.execute(statement)


def repair() -> None:
    """Puts back any that are missing. What was written unwatched is unknown, and clients are told so."""
    wanted = _wanted()
    if wanted.keys() - _present():
        _become(wanted)
        reading.forget()


def remove() -> None:
    """For loading a backup, whose rows are no news. `migrate` or `repair` puts them back."""
    _become({})


def before_migrating(plan: list[Any] | None = None, **_: Any) -> None:
    """A trigger would stand in the way of a table that is rebuilt or a column that is dropped."""
    if plan:
        remove()


def after_migrating(plan: list[Any] | None = None, **_: Any) -> None:
    if plan is None:  # the tables were only emptied
        return
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        _become(_wanted())
