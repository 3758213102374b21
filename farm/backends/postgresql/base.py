"""PostgreSQL with one writer at a time, as SQLite has.

Every transaction starts by taking the same lock. So whatever is checked inside one still holds when it is
written, on either database and with any number of workers, and no two can deadlock. Reading takes no lock.
"""

from typing import Any

from django.db import Error
from django.db.backends.postgresql import base

WRITE_LOCK = 0x62656C6C  # "bell"


class DatabaseWrapper(base.DatabaseWrapper):
    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        super().set_autocommit(autocommit, *args, **kwargs)
        if autocommit:
            return
        try:
            with self.wrap_database_errors:
                self.connection.execute(f"SELECT pg_advisory_xact_lock({WRITE_LOCK})")
        except Error:
            # `atomic` was not entered, so nothing else would end this transaction.
            self.close()
            raise
