"""Keeps digits where numbers of different scales meet.

When no 38-digit type holds both, DuckDB drops decimal places without a word: the union of a sum with two places and
an average with twelve has two. So the shorter is given the longer scale first.
"""

from collections.abc import Callable

from tablehit.worker.engine.binding.scopes import Block, Field
from tablehit.worker.engine.exact.decimals import as_float
from tablehit.worker.engine.exact.infer_types import alternatives
from tablehit.worker.engine.exact.number_types import BIGINT_DIGITS, MAX_DIGITS, OTHER, Type
from tablehit.worker.engine.exact.rewriter import Rewriter, Room
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.nodes import Node, arguments, function_name

Cast = Callable[[Node], Node]


def align_alternatives(node: Node, types: Rewriter) -> None:
    """CASE, COALESCE, GREATEST, lists and the like."""
    choices = alternatives(node) or (arguments(node) if function_name(node) == "list_value" else [])
    if _worth_asking([types.known(choice) for choice in choices]):
        for choice, cast in zip(choices, _casts([types.ask(choice) for choice in choices], types), strict=True):
            if cast:
                types.wrap(choice, cast)


def align_membership(node: Node, types: Rewriter) -> None:
    """`x IN (SELECT y ...)`."""
    if not (node.block and node.get("child") and len(node.block.fields) == 1):
        return
    [member] = node.block.fields
    if _worth_asking([types.known(node["child"]), types.of_field(member)]):
        outer, inner = _casts([types.ask(node["child"]), types.of_field(member, ask=True)], types)
        if outer:
            types.wrap(node["child"], outer)
        if inner:
            _recast(member, inner, types)


def align_columns(block: Block, types: Rewriter) -> None:
    """The sides of a set operation, and the columns that UNPIVOT stacks."""
    groups = [output.inputs for output in block.fields] if block.branches else []
    if block.node.get("unpivot_names"):
        named = [node.field for node in block.nodes if node.field]
        wholesale = any(node["class"] == "STAR" for node in block.nodes)
        columns = [column for source in block.sources for column in source.fields] if wholesale else named
        groups = [[column for column in columns if (kind := types.of_field(column, ask=True)) and kind.is_exact]]
    for group in groups:
        if _worth_asking([types.of_field(column) for column in group]):
            casts = _casts([types.of_field(column, ask=True) for column in group], types)
            for column, cast in zip(group, casts, strict=True):
                if cast:
                    _recast(column, cast, types)


def _worth_asking(kinds: list[Type | None]) -> bool:
    """Only a decimal loses places, and only to another number with some."""
    unsettled = [kind for kind in kinds if kind is None or kind.kind == "decimal" or kind.digits > BIGINT_DIGITS]
    return len(unsettled) > 1 and OTHER not in kinds


def _casts(kinds: list[Type | None], types: Rewriter) -> list[Cast | None]:
    scale = max((kind.scale for kind in kinds if kind), default=0)
    at_risk = [
        bool(kind and kind.is_exact and kind.scale < scale and max(kind.digits, scale) > BIGINT_DIGITS)
        for kind in kinds
    ]
    if types.room == Room.FLOAT and any(at_risk):
        types.floated = True
        return [as_float if risk else None for risk in at_risk]
    return [(lambda value: build.cast(value, "DECIMAL", MAX_DIGITS, scale)) if risk else None for risk in at_risk]


def _recast(column: Field, cast: Cast, types: Rewriter) -> None:
    """Casts a column where it is defined, or for a table's own column in the star that passes it on."""
    if column.expression is not None:
        if column.name:
            column.expression["alias"] = column.expression.get("alias") or column.name
        types.wrap(column.expression, cast)
        return
    for passed in column.inputs:
        if not (passed.base and passed.source and column.name):
            _recast(passed, cast, types)
            continue
        stars = [item for item in passed.source.owner.node["select_list"] if item["class"] == "STAR"]
        column.expression = build.column(passed.source.alias, column.name)
        column.expression.field = passed
        stars[0].setdefault("replace_list", []).append(Node(key=column.name, value=column.expression))
        types.wrap(column.expression, cast)
