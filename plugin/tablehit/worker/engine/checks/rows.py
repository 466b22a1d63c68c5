"""Side queries about the rows that a block reads. A check asks these, so that it fires only on evidence in the data."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from tablehit.common.name_words import words
from tablehit.worker.engine.binding.scopes import Block, Field, field_of
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, QueryNode, build
from tablehit.worker.engine.tree.functions import is_aggregate
from tablehit.worker.engine.tree.queries import WITHOUT_MODIFIERS

MOST_EXAMPLES = 3

_NAMES_A_PERIOD = re.compile(r"\b(year|yr|fy|quarter|qtr|month|week|period|jahr|monat|ym|yyyymm)\b|[年月季周]")


class Condition(NamedTuple):
    """A whole condition on a block's rows: its WHERE, or one in its select list, as in a FILTER or a CASE."""

    block: Block
    test: Expression

    @property
    def is_where(self) -> bool:
        return self.test is self.block.node.where

    def changed_rows(self, changes: Mapping[Expression, Expression], items: list[Expression]) -> QueryNode:
        """Return a query of items over the rows for which the condition would turn out otherwise with some changes."""
        differs = build.compare(is_true(self.test), "<>", is_true(self.test.substitute(changes.get)))
        return rows_where(self.block, build.all_of(None if self.is_where else self.block.node.where, differs), items)


def condition_around(node: Expression, block: Block) -> Condition | None:
    """Find the condition that a test is part of. There is none in a join's ON, or where it tests groups."""
    where = block.node.where
    if where and node in where.walk():
        return Condition(block, where)
    for part in (part for item in block.node.items for part in item.walk()):
        if (part is node or part.is_test) and node in part.walk() and is_of_rows(part):
            return Condition(block, part)
    return None


def is_true(test: Expression) -> Expression:
    """Return `test IS TRUE`."""
    return build.case([(test, build.number(1))], build.number(0))


def is_of_rows(value: Expression) -> bool:
    """Return whether a value can be worked out from one row: it has no aggregate and no window."""
    return not any(is_aggregate(part) or part.kind == "window" for part in value.walk())


def rows_where(block: Block, where: Expression | None, items: list[Expression]) -> QueryNode:
    """Return a query of items over the rows of a block's FROM that pass another WHERE."""
    return replace(block, node=block.node.with_clauses(where=where)).over_matches(items)


def results_with(block: Block, items: list[Expression]) -> QueryNode:
    """Return a query of more items, which may be aggregates or windows, for each row that a block gives."""
    named = [build.coalesce(item).copy(alias=f"tablehit:item:{at}") for at, item in enumerate(items)]
    extended = block.variant(**(WITHOUT_MODIFIERS | {"items": block.node.items + named}))
    return build.select([build.column(item.alias) for item in named], extended)


def count_rows(query: QueryNode, session: Session) -> int | None:
    """Return how many rows a query gives, or `None` if it cannot be run."""
    counted = session.side_query(build.select([build.call("count_star")], query))
    return counted[0][0] if counted else None


def first_values(query: QueryNode, session: Session) -> tuple[str, ...]:
    """Return a few of the distinct values in a query's first column, as text, for the examples of a note."""
    value = build.cast(build.position(1), "VARCHAR")
    distinct = build.select([value], query, distinct=True, where=build.not_null(value))
    smallest = build.select([build.call("min", build.position(1), build.number(MOST_EXAMPLES))], distinct)
    return tuple(map(shortened, (session.side_query(smallest) or [(None,)])[0][0] or ()))


def shortened(cell: str, longest: int = 80) -> str:
    """Return a cell cut to a length that a note can bear."""
    return cell if len(cell) <= longest else cell[:longest] + "…"


def names_a_period(name: str) -> bool:
    """Return whether a column's name says that it holds years, months or other periods."""
    return bool(_NAMES_A_PERIOD.search(" ".join(words(name))))


def reference_to(field: Field) -> Expression:
    """Return an expression by which the block that has a field can read it from a row of its FROM."""
    if field.from_item:
        return build.column(field.from_item.alias, field.name or "")
    return field.expression or reference_to(field.inputs[0])


def definition(value: Expression) -> Expression:
    """Return the expression that a column was computed by, through aliases and subqueries, or else the value itself."""
    field = field_of(value)
    while field and field.passed:
        field = field.passed
    return field.expression if field and field.expression else value


def nodes_behind(value: Expression | Field) -> Iterator[Expression | Field]:
    """Yield every expression and field that a value depends on, through aggregates, unions and subqueries."""
    waiting, seen = [value], {value}
    for each in waiting:
        yield each
        if isinstance(each, Field):
            inner: list[Expression | Field] = [each.expression] if each.expression else [*each.inputs]
        elif isinstance(each.binding, Block):
            inner = [*each.operands, *each.binding.roots, *each.binding.fields]
        else:
            inner = [field] if (field := field_of(each)) else [*each.operands]
        waiting += [part for part in inner if part not in seen]
        seen.update(inner)
