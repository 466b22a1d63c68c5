"""Casts a column that no expression of the query names, such as one that a star or USING passes on."""

from collections.abc import Callable

import duckdb

from tablehit.errors import TablehitError
from tablehit.worker.engine.binding.scopes import Block, Field
from tablehit.worker.engine.exact.number_types import Type, from_name
from tablehit.worker.engine.exact.rewriter import Rewriter
from tablehit.worker.engine.tree import Expression, QueryNode, build

Cast = Callable[[Expression], Expression]


def recast(column: Field, cast: Cast, types: Rewriter, result: Type | None = None) -> None:
    """Cast a block's output where it is selected, or a FROM item's column as the item is read."""
    if column.expression is not None:
        types.wrap(column.expression, cast, result)
    elif column.from_item is None:
        for passed in column.inputs:
            recast(passed, cast, types, result)
    elif column.name:
        star = build.star()
        star.replace_column(column.name, cast(build.column(column.name)))
        column.from_item.node.read_through(lambda table: build.select([star], from_table=table))


def describe(block: Block, types: Rewriter) -> list[tuple[str, Type]] | None:
    """Return the names and types of a block's columns as DuckDB binds them, or `None` if it cannot stand alone."""
    try:
        names, kinds = types.session.bind(types.session.compile(block.variant()))
    except (duckdb.Error, TablehitError):
        return None
    return list(zip(names, map(from_name, kinds), strict=True))


def with_casts(query: QueryNode, names: list[str], casts: list[Cast | None]) -> QueryNode:
    """Return a query whose columns have these names with a cast, or none, applied to each."""
    if not any(casts):
        return query
    columns = (cast(build.position(at)) if cast else build.position(at) for at, cast in enumerate(casts, 1))
    return build.select([column.copy(name) for column, name in zip(columns, names, strict=True)], query)
