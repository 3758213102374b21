"""Reads the rows that follow a given one, in any order, without reading those before it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Model, OrderBy, Q, QuerySet


@dataclass(frozen=True)
class Column:
    name: str
    descending: bool
    nullable: bool  # nulls come last, on every database

    def order(self, backwards: bool) -> OrderBy:
        nulls = {"nulls_first" if backwards else "nulls_last": True} if self.nullable else {}
        return OrderBy(F(self.name), descending=self.descending != backwards, **nulls)

    def same(self, value: Any) -> Q:
        return Q((f"{self.name}__isnull", True) if value is None else (self.name, value))

    def beyond(self, value: Any, backwards: bool) -> Iterator[Q]:
        if value is not None:
            yield Q((f"{self.name}__{'lt' if self.descending != backwards else 'gt'}", value))
        if self.nullable and (value is None) == backwards:
            yield Q((f"{self.name}__isnull", not backwards))


def _may_be_null(model: Any, path: str) -> bool:
    for name in path.split("__"):
        field = model._meta.pk if name == "pk" else model._meta.get_field(name)
        if field.null:
            return True
        model = field.related_model
    return False


class Keyset:
    """A queryset's order, made total by the primary key."""

    def __init__(self, rows: QuerySet[Any]) -> None:
        terms: list[Any] = list(rows.query.order_by or rows.model._meta.ordering or ())
        if not terms or terms[-1] not in ("pk", "-pk", "id", "-id"):
            terms.append("pk")
        self.columns: list[Column] = []
        for index, term in enumerate(terms):
            if isinstance(term, str):
                path = term.removeprefix("-")
                nullable = path in rows.query.annotations or _may_be_null(rows.model, path)
                term = OrderBy(F(path), descending=term != path, nulls_last=nullable or None)
            order = term if isinstance(term, OrderBy) else term.asc()
            self.columns.append(Column(f"sorted_by_{index}", order.descending, bool(order.nulls_last)))
            rows = rows.annotate(**{self.columns[-1].name: order.expression})
        self.rows, self.description = rows, f"{rows.model._meta.label} {terms}"

    def key(self, row: Model) -> list[Any]:
        return [getattr(row, column.name) for column in self.columns]

    def ordered(self, backwards: bool = False) -> QuerySet[Any]:
        return self.rows.order_by(*(column.order(backwards) for column in self.columns))

    def after(self, key: Sequence[Any], most: int, backwards: bool = False) -> list[Any]:
        found: list[Any] = []
        for stretch in self._stretches(key, backwards):
            rows = self.ordered(backwards).filter(stretch)
            # Of two bounds on a column SQLite seeks by the first, and the cursor's is nearer than a filter's.
            rows.query.where.children.reverse()
            found += rows[: most - len(found)]
            if len(found) == most:
                break
        return found

    def _stretches(self, key: Sequence[Any], backwards: bool) -> Iterator[Q]:
        """Nearest first. Each is one seek in an index; joined by OR they would be a scan."""
        for depth in reversed(range(len(self.columns))):
            same = Q(*(column.same(value) for column, value in zip(self.columns[:depth], key, strict=False)))
            for beyond in self.columns[depth].beyond(key[depth], backwards):
                yield same & beyond
