"""Writes millions of simulated rows in seconds, by having SQLite work each one out from its number."""

from datetime import datetime
from typing import Any

from django.db import connection


def fill(model: Any, count: int, first: int = 1, /, **columns: object) -> None:
    """Each column is bytes, or SQL in terms of the row's number, n. The rest take their defaults."""
    columns = {model._meta.pk.column: f"n + {first - 1}"} | columns
    for field in model._meta.concrete_fields:
        if field.column not in columns:
            default = field.get_db_prep_save(field.get_default(), connection)
            columns[field.column] = connection.connection.execute("SELECT quote(?)", [default]).fetchone()[0]
    names = ", ".join(f'"{name}"' for name in columns)
    values = ", ".join(f"x'{sql.hex()}'" if isinstance(sql, bytes) else str(sql) for sql in columns.values())
    numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {count})"
    with connection.cursor() as cursor:
        cursor.execute(f"{numbers} INSERT INTO {model._meta.db_table} ({names}) SELECT {values} FROM numbers")


def one_of(turn: str, *texts: str) -> str:
    cases = " ".join(f"WHEN {index} THEN '{text}'" for index, text in enumerate(texts))
    return f"CASE ({turn}) % {len(texts)} {cases} END"


def days_before(now: datetime, days: object) -> str:
    return f"date({now.timestamp()} - 86400 * ({days}), 'unixepoch')"


def seconds_before(now: datetime, seconds: object) -> str:
    return f"datetime({now.timestamp()} - ({seconds}), 'unixepoch')"
