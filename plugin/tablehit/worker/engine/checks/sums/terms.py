"""Takes a summed value apart into the amounts that it adds up, each of which has to count once."""

from typing import NamedTuple

from tablehit.options import NUMBER_TYPES
from tablehit.worker.engine.binding.lineage import ColumnPath, column_paths
from tablehit.worker.engine.binding.scopes import Field, field_of, origin_of
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.tree import Expression, build

_MOST_TERMS = 40
"""More are merged as they are found, since each CTE of a chain can double them."""


class Term(NamedTuple):
    """One of the amounts that a summed value adds up."""

    columns: list[ColumnPath]
    contributes: Expression | None
    """A condition that is true in the rows where it adds something."""

    @property
    def sides(self) -> list[ColumnPath]:
        """One column for each FROM item that it draws on."""
        return list({(column.path, column.from_item): column for column in self.columns}.values())

    @property
    def may_have_parts(self) -> bool:
        """Whether its columns may repeat apart: they are of several FROM items, or of a union whose sides may join."""
        return len(self.rows) > 1

    @property
    def rows(self) -> frozenset[object]:
        """Equal for terms that repeat together."""
        return frozenset(map(_rows_of, self.columns))

    def only_if(self, condition: Expression) -> "Term":
        """Return the term limited to the rows that meet a condition, as a CASE, since it may fail in the others."""
        return Term(
            self.columns, build.case([(condition, self.contributes)], build.null()) if self.contributes else condition
        )


def _rows_of(column: ColumnPath) -> object:
    block = column.from_item.block
    return column if block and block.node.is_union_all else (column.path, column.from_item)


def split_terms(value: Expression, hidden: HiddenColumns, *, differences: bool) -> list[Term]:
    """Split a value into its terms: `quantity * price + shipping` has two.

    `differences` says whether `a - b` is two amounts or one measure.
    """
    return _Splitter(hidden, differences, {}).split(value)


def by_sides(parts: list[Term]) -> list[Term]:
    """Merge the terms that draw on the same FROM items, since they repeat together."""
    groups: dict[object, list[Term]] = {}
    for part in parts:
        groups.setdefault(part.rows, []).append(part)
    return [
        Term(
            list(dict.fromkeys(column for part in group for column in part.columns)),
            build.any_of(*(part.contributes for part in group)),
        )
        for group in groups.values()
    ]


class _Splitter(NamedTuple):
    hidden: HiddenColumns
    differences: bool
    known: dict[Field, list[Term]]

    def split(self, value: Expression) -> list[Term]:
        whole = Term(list(column_paths(value)), None)
        if whole.may_have_parts and (parts := self._parts(value)):
            return by_sides(parts) if len(parts) > _MOST_TERMS else parts
        return [whole.only_if(_adds_something(value))] if whole.columns else []

    def _parts(self, value: Expression) -> list[Term]:
        name = value.function
        if field := field_of(value):
            if field not in self.known:
                self.known[field] = self._of_field(field)
            return self.known[field]
        if choices := _choices(value):
            return [term.only_if(chosen) for choice, chosen in choices for term in self.split(choice)]
        varying = [part for part in value.operands if any(column_paths(part))]
        if name in ("+", "-"):
            apart = _is_numeric(list(column_paths(value))) and (name == "+" or self.differences or len(varying) == 1)
        elif name in ("greatest", "least"):
            apart = _is_numeric(list(column_paths(value))) and (self.differences or len(varying) == 1)
        else:
            apart = len(varying) == 1 and (
                name in ("*", "/", "round", "abs", "floor", "ceil", "nullif") or value.kind == "cast"
            )
        return [term for part in varying for term in self.split(part)] if apart else []

    def _of_field(self, field: Field) -> list[Term]:
        if field.expression is not None:
            return self.split(field.expression.copy())
        inner, from_item = self._of_field(field.passed) if field.passed else [], field.from_item
        if from_item is None:
            return inner
        lifted = [
            Term(
                [t._replace(path=(from_item, *t.path)) for t in term.columns],
                self.hidden.expose([from_item], term.contributes),
            )
            for term in inner
        ]
        return lifted if all(term.contributes for term in lifted) else []


def _choices(value: Expression) -> list[tuple[Expression, Expression]]:
    """Return the alternatives of a CASE, IF or COALESCE, each with the condition under which it is taken."""
    if (tests := build.conditions(value)) is None:
        return []
    taken = build.case([(test, build.number(at)) for at, test in enumerate(tests)], build.number(len(tests)))
    return [(choice, build.compare(taken, "=", build.number(at))) for at, choice in enumerate(value.alternatives)]


def _is_numeric(columns: list[ColumnPath]) -> bool:
    """Return whether no column is a date or time. The days between two dates are one amount, and neither date is."""
    origins = [column.field.origin for column in columns]
    return all(origin.column.type not in ("date", "timestamp", "time") for origin in origins if origin)


def _adds_something(value: Expression) -> Expression:
    """Return `value <> 0` or, for what may not be a number, `value IS NOT NULL`."""
    origin = origin_of(value)
    if origin and origin.column.type in NUMBER_TYPES:
        return build.compare(value, "<>", build.number(0))
    return build.not_null(value)
