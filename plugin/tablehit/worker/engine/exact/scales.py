"""Keeps digits where numbers of different scales meet.

When no 38-digit type holds both, DuckDB drops decimal places without a word: the union of a sum with two places and
one with four has two. So the shorter is given the longer scale first.
"""

from collections.abc import Hashable, Sequence

from tablehit.worker.engine.binding.scopes import Block, Field, block_of, field_of
from tablehit.worker.engine.exact.number_types import BIGINT_DIGITS, FLOAT, MAX_DIGITS, NULL, Type
from tablehit.worker.engine.exact.recasting import Cast, describe, recast, with_casts
from tablehit.worker.engine.exact.rewriter import Precision, Rewriter, as_float
from tablehit.worker.engine.tree import Expression, build, fold


def align_alternatives(node: Expression, types: Rewriter) -> None:
    """Give one scale to the alternatives of a CASE, COALESCE or GREATEST, and to the items of a list.

    >>> before_and_after("coalesce(1.125::DECIMAL(38, 3), 0::DECIMAL(38, 1))")
    1.1 -> 1.125
    """
    _align_values(node.alternatives or _list_items(node), types)


def align_default(node: Expression, types: Rewriter) -> None:
    """Give the value of `lag` or `lead` room for its default, which DuckDB rounds to the value's type.

    >>> before_and_after("lag(x, 1, 0.5) OVER ()", x=[7])
    1 -> 0.5
    """
    if node.function not in ("lag", "lead") or len(node.arguments) != 3:
        return
    value, _, default = node.arguments
    if (wanted := types.known(default)) and wanted.rounding:
        types.to_float(default)
    wanted = types.ask(default)
    if not (wanted and (wanted == FLOAT or wanted.scale) and (kind := types.ask(value)) and kind.is_exact):
        return
    if wanted == FLOAT:
        types.to_float(value)
    elif wanted.scale > kind.scale:
        types.wrap(value, _to_scale(wanted.scale), _rescaled(kind, wanted.scale))


def align_membership(node: Expression, types: Rewriter) -> None:
    """Give one scale to both sides of `x IN (SELECT y ...)`.

    >>> before_and_after("1.25::DECIMAL(38, 2) IN (SELECT 1.254::DECIMAL(38, 3))")
    true -> false
    """
    if sides := membership(node):
        _align(sides, types)


def membership(node: Expression) -> list[Field]:
    """Return the two sides of `x IN (SELECT y ...)`, or of ANY or ALL; nothing for another expression."""
    block = block_of(node)
    if not (block and node.subquery_kind == "any" and len(block.fields) == 1):
        return []
    return [Field(None, expression=node.operands[0]), *block.fields]


def align_columns(block: Block, types: Rewriter) -> None:
    """Give one scale to the sides of a set operation, the rows of VALUES, and what UNPIVOT stacks or USING merges.

    >>> before_and_after("SELECT 1.125::DECIMAL(38, 3) UNION ALL SELECT 2::DECIMAL(38, 1)")
    1.1; 2.0 -> 1.125; 2.000
    """
    if block.node.kind == "set_operation" and not block.complete:
        _align_unlisted(block, types)
    groups = [output.inputs for output in block.fields] if block.branches else [list(pair) for pair in block.joined]
    if block.pivot and block.pivot.is_unpivot:
        wholesale = any(node.kind == "star" for node in block.nodes)
        every = [column for from_item in block.from_items for column in from_item.fields]
        columns = every if wholesale else filter(None, map(field_of, block.nodes))
        groups = [[column for column in columns if (kind := types.of_field(column, ask=True)) and kind.is_exact]]
    for group in groups:
        _align(group, types)
    for from_item in block.from_items:
        for cells in zip(*from_item.node.rows, strict=False):
            _align_values(cells, types)


def _list_items(node: Expression) -> list[Expression]:
    return node.operands if node.function == "list_value" or node.kind == "array" else []


def _align_values(values: Sequence[Expression], types: Rewriter) -> None:
    """Align some expressions or, if they write out structs or lists, the members of those."""
    if len(values) < 2:
        return
    if all(value.function in ("struct_pack", "row") for value in values):
        for members in zip(*(value.arguments for value in values), strict=False):
            _align_values(members, types)
    elif all(map(_list_items, values)):
        _align_values([item for value in values for item in _list_items(value)], types)
    else:
        _align([Field(None, expression=value) for value in values], types)


def _align(group: list[Field], types: Rewriter) -> None:
    known = [types.of_field(column) for column in group]
    if not (_may_lose_places(known) or any(kind and kind.stands_in for kind in known)):
        return
    kinds = [types.of_field(column, ask=True) for column in group]
    scale = max((kind.scale for kind in kinds if kind), default=0)
    is_exact = all(kind and (kind.is_exact or kind == NULL) for kind in kinds)
    for column, kind, cast in zip(group, kinds, _casts(kinds, types), strict=True):
        if kind and kind.stands_in and not is_exact:
            recast(column, as_float, types, FLOAT)
        elif kind and cast and (is_exact or None in kinds):
            recast(column, cast, types, FLOAT if cast is as_float else _rescaled(kind, scale))


def _align_unlisted(union: Block, types: Rewriter) -> None:
    """Align a set operation whose columns the binder could not list, by having DuckDB describe each side."""
    sides = [describe(branch, types) or [] for branch in union.branches]
    by_name = union.node.set_operator == "union by name"
    keys: list[list[Hashable]] = [
        [fold(name) if by_name else at for at, (name, _) in enumerate(side)] for side in sides
    ]
    groups: dict[Hashable, list[Type | None]] = {}
    for side, side_keys in zip(sides, keys, strict=True):
        for (_, kind), key in zip(side, side_keys, strict=True):
            groups.setdefault(key, []).append(kind)
    casts = {key: iter(_casts(kinds, types)) for key, kinds in groups.items()}
    branches = [
        with_casts(branch, [name for name, _ in side], [next(casts[key]) for key in side_keys])
        for branch, side, side_keys in zip(union.node.branches, sides, keys, strict=True)
    ]
    union.node.update(branches=branches)


def _may_lose_places(kinds: list[Type | None]) -> bool:
    """Return whether places may be lost. Only a decimal loses them, and only to another long number."""
    unsettled = [kind for kind in kinds if kind is None or kind.kind == "decimal" or kind.digits > BIGINT_DIGITS]
    return len(unsettled) > 1 and all(kind is None or kind.is_number or kind == NULL for kind in kinds)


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
    return [_to_scale(scale) if risk else None for risk in at_risk]


def _to_scale(scale: int) -> Cast:
    return lambda value: build.cast(value, "DECIMAL", MAX_DIGITS, scale)


def _rescaled(kind: Type, scale: int) -> Type:
    return kind._replace(kind="decimal", digits=MAX_DIGITS, scale=scale)
