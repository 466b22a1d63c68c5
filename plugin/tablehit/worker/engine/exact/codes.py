"""Compares a column of codes with numbers as text, where reading the codes as numbers would merge some of them.

DuckDB casts the text to the number's type. That rightly finds `007` by the 7 that a spreadsheet made of it, unless
`7` is a code of its own.
"""

from functools import partial

from tablehit.worker.engine.binding.lineage import origins
from tablehit.worker.engine.binding.scopes import Block, Field, Origin
from tablehit.worker.engine.exact.number_types import OTHER
from tablehit.worker.engine.exact.recasting import recast
from tablehit.worker.engine.exact.rewriter import Rewriter
from tablehit.worker.engine.exact.scales import membership
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression, build, quote

_EQUALITIES = ("=", "<>", "in", "distinct", "not distinct")


def compare_codes(node: Expression, types: Rewriter) -> None:
    """Compare such codes as text in `=`, `<>` and IN.

    >>> before_and_after("count(*) FILTER (code = 7)", code=["007", "7"])
    2 -> 1
    """
    if node.comparison in _EQUALITIES:
        _compare_as_text([Field(None, expression=side) for side in node.operands], types)
    elif node.subquery_comparison in _EQUALITIES:
        _compare_as_text(membership(node), types)


def join_codes(block: Block, types: Rewriter) -> None:
    """Compare such codes as text in USING and NATURAL JOIN."""
    for pair in block.joined:
        _compare_as_text(list(pair), types)


def _compare_as_text(sides: list[Field], types: Rewriter) -> None:
    numbers = [side for side in sides if (kind := types.of_field(side)) and kind.is_exact]
    texts = [origin for side in sides if numbers for origin in origins(side) if origin.column.type == "text"]
    if any(text.relation.fact(("merges", text.column), partial(_merges, text, types.session)) for text in texts):
        for number in numbers:
            recast(number, lambda value: build.cast(value, "VARCHAR"), types, OTHER)


def _merges(origin: Origin, session: Session) -> bool:
    """Return whether a text column has two values that are read as the same number."""
    column = quote(origin.column.name)
    sql = f"""
        SELECT count(DISTINCT {column}) > count(DISTINCT TRY_CAST({column} AS DECIMAL(38, 10)))
        FROM {quote(origin.relation.name)} WHERE TRY_CAST({column} AS DECIMAL(38, 10)) IS NOT NULL
    """
    return session.side_query(sql) == [(True,)]
