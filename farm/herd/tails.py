"""Finds identifiers by their ends, with an index of each one written backwards.

The index does not tell letters outside A to Z apart, so it gives candidates, which the caller checks.
"""

import re
import string
from collections.abc import Iterable
from typing import Any

from django.db.models import F, Lookup, Q

OTHER = "-"
ALPHABET = string.digits + string.ascii_uppercase + OTHER
_BEYOND_ALPHABET = "~"
_NOT_PLAIN = re.compile("[^0-9A-Z]")


def backwards(compact: str) -> str:
    return _NOT_PLAIN.sub(OTHER, compact[::-1])


def may_be(numbers: Iterable[str]) -> Q:
    return Q(backwards__in=sorted(set(map(backwards, numbers))))


def may_end_in(endings: Iterable[str]) -> Q:
    starts = sorted(set(map(backwards, endings)))
    return Q(_StartsWithAny(F("backwards"), starts)) if starts else Q(pk__in=[])


class _StartsWithAny(Lookup):
    """One lookup, since Django takes longer to compile hundreds than the database does to run them."""

    prepare_rhs = False

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[str, ...]]:
        return self._any(compiler, "{0} LIKE %s", [f"{start}%" for start in self.rhs])

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, tuple[str, ...]]:
        # Its LIKE ignores case, and so uses no ordinary index.
        bounds = [bound for start in self.rhs for bound in (start, start + _BEYOND_ALPHABET)]
        return self._any(compiler, "{0} BETWEEN %s AND %s", bounds)

    def _any(self, compiler: Any, test: str, values: list[str]) -> tuple[str, tuple[str, ...]]:
        column, _ = compiler.compile(self.lhs)
        return f"({' OR '.join([test.format(column)] * len(self.rhs))})", tuple(values)
