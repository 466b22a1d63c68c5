"""Keeps digits where numbers of different scales meet.

When no 38-digit type holds both, DuckDB drops decimal places without a word: the union of a sum with two places and
an average with twelve has two. So the shorter is given the longer scale first.
"""

from collections.abc import Callable

from tablehit.worker.engine.binding.scopes import Block, Field, block_of, field_of
from tablehit.worker.engine.exact.decimals import as_float
from tablehit.worker.engine.exact.number_types import BIGINT_DIGITS, MAX_DIGITS, OTHER, Type
from tablehit.worker.engine.exact.rewriter import Precision, Rewriter
from tablehit.worker.engine.tree import Expression, build

Cast = Callable[[Expression], Expression]


def align_alternatives(node: Expression, types: Rewriter) -> None:
    """Give one scale to the alternatives of a CASE, COALESCE or GREATEST, and to the items of a list.

    >>> before_and_after("coalesce(1.125::DECIMAL(38, 3), 0::DECIMAL(38, 1))")
    1.1 -> 1.125
    """
    choices = node.alternatives or (node.arguments if node.function == "list_value" else [])
    if _worth_asking([types.known(choice) for choice in choices]):
        for choice, cast in zip(choices, _casts([types.ask(choice) for choice in choices], types), strict=True):
            if cast:
                types.wrap(choice, cast)


def align_membership(node: Expression, types: Rewriter) -> None:
    """Give one scale to both sides of `x IN (SELECT y ...)`.

    >>> before_and_after("1.25::DECIMAL(38, 2) IN (SELECT 1.254::DECIMAL(38, 3))")
    true -> false
    """
    block = block_of(node)
    if not (block and node.subquery_kind == "any" and len(block.fields) == 1):
        return
    [tested], [member] = node.operands, block.fields
    if _worth_asking([types.known(tested), types.of_field(member)]):
        outer, inner = _casts([types.ask(tested), types.of_field(member, ask=True)], types)
        if outer:
            types.wrap(tested, outer)
        if inner:
            _recast(member, inner, types)


def align_columns(block: Block, types: Rewriter) -> None:
    """Give one scale to the sides of a set operation, and to the columns that UNPIVOT stacks.

    >>> before_and_after("(SELECT min(y) FROM (SELECT 1.125::DECIMAL(38, 3) y UNION SELECT 2::DECIMAL(38, 1)))")
    1.1 -> 1.125
    """
    groups = [output.inputs for output in block.fields] if block.branches else []
    if block.pivot and block.pivot.is_unpivot:
        named = list(filter(None, map(field_of, block.nodes)))
        wholesale = any(node.kind == "star" for node in block.nodes)
        columns = [column for each in block.from_items for column in each.fields] if wholesale else named
        groups = [[column for column in columns if (kind := types.of_field(column, ask=True)) and kind.is_exact]]
    for group in groups:
        if _worth_asking([types.of_field(column) for column in group]):
            casts = _casts([types.of_field(column, ask=True) for column in group], types)
            for column, cast in zip(group, casts, strict=True):
                if cast:
                    _recast(column, cast, types)


def _worth_asking(kinds: list[Type | None]) -> bool:
    """Return whether places may be lost. Only a decimal loses them, and only to another number with some."""
    unsettled = [kind for kind in kinds if kind is None or kind.kind == "decimal" or kind.digits > BIGINT_DIGITS]
    return len(unsettled) > 1 and OTHER not in kinds


def _casts(kinds: list[Type | None], types: Rewriter) -> list[Cast | None]:
    """Return the cast that each of these types needs, if any, to keep the longest scale among them."""
    scale = max((kind.scale for kind in kinds if kind), default=0)
    at_risk = [
        bool(kind and kind.is_exact and kind.scale < scale and max(kind.digits, scale) > BIGINT_DIGITS)
        for kind in kinds
    ]
    if types.precision == Precision.FLOAT and any(at_risk):
        types.floated = True
        return [as_float if risk else None for risk in at_risk]
    return [(lambda value: build.cast(value, "DECIMAL", MAX_DIGITS, scale)) if risk else None for risk in at_risk]


def _recast(column: Field, cast: Cast, types: Rewriter) -> None:
    """Cast a column where it is defined, or for a table's own column in the star that passes it on."""
    if column.expression is not None:
        if column.name:
            column.expression.alias = column.expression.alias or column.name
        types.wrap(column.expression, cast)
        return
    for passed in column.inputs:
        if not (passed.base and passed.from_item and column.name):
            _recast(passed, cast, types)
            continue
        stars = [item for item in passed.from_item.owner.node.items if item.kind == "star"]
        column.expression = build.column(passed.from_item.alias, column.name)
        column.expression.binding = passed
        stars[0].replace_column(column.name, column.expression)
        types.wrap(column.expression, cast)
