"""Keeps the engine's decimals from changing what the rest of a query means.

An exact average stands in for the float that DuckDB would have. It stays a decimal only where the engine can follow
it and knows that its digits are kept. Anywhere else it becomes that float again, so the result is never worse than
DuckDB's own.
"""

from tablehit.worker.engine.binding.scopes import Block, field_of
from tablehit.worker.engine.exact.averages import MEAN
from tablehit.worker.engine.exact.infer_types import ROUNDINGS, infer
from tablehit.worker.engine.exact.number_types import Type
from tablehit.worker.engine.exact.rewriter import Rewriter
from tablehit.worker.engine.tree import Expression, fold
from tablehit.worker.engine.tree.functions import names

_KEEP_DIGITS = names(f"avg mean median quantile_cont {MEAN}")
_WRITE_TEXT = names("|| concat concat_ws")


def restore_floats(node: Expression, types: Rewriter) -> None:
    """Turn a stand-in back into a float where an expression might drop its places, or magnify its rounding.

    >>> print_rows("SELECT ceil(share * 30) FROM (SELECT avg(x) AS share FROM t)", x=[1, 1, 0])
    20
    """
    values = node.arguments if node.function else node.alternatives or node.operands
    stand_ins = {value: kind for value in values if (kind := types.known(value)) and kind.stands_in}
    if not stand_ins or node.function in _KEEP_DIGITS or node.kind == "subquery":
        return
    for value in values:
        types.ask(value)
    for value, kind in stand_ins.items():
        if not _keeps_digits(node, kind, types):
            types.to_float(value)


def _keeps_digits(node: Expression, operand: Type, types: Rewriter) -> bool:
    if node.is_test:
        return True
    if node.function in _WRITE_TEXT or node.cast_type[0] in ("varchar", "text"):
        return not operand.padded
    result = infer(node, types.known)
    return bool(result and result.is_exact) and not (operand.rounding and node.function == "*")


def drop_unsure_places(node: Expression, types: Rewriter) -> None:
    """Round a sum of averages to its sure places before a step in which the last digit can tip the result.

    >>> print_rows("SELECT floor(avg(x) + avg(x) + avg(x)) FROM t", x=[1, 0, 0])
    1
    """
    if node.kind in ("comparison", "cast") or node.function in ROUNDINGS or node.function == "nullif":
        types.round_to_sure(*(node.arguments or node.operands))
    for key in node.window_keys:
        types.round_to_sure(key)


def unfollowed(blocks: list[Block]) -> set[Expression]:
    """Find the expressions whose values go where the binder cannot follow them, such as into a PIVOT or VALUES."""
    lost: set[Block] = set()
    for block in reversed(blocks):  # each before those that it reads
        lost.update(block.opaque, [] if block.complete else [block])
        if block in lost or block.sealed:
            lost.update(block.branches, filter(None, (from_item.block for from_item in block.from_items)))
    open_names = {fold(node.path[-1]) for block in blocks for node in block.nodes if node.path and not field_of(node)}
    open_names.update(fold(left.name or "") for block in blocks for left, _ in block.joined)
    found: set[Expression] = set()
    for block in blocks:
        found.update(value for from_item in block.from_items for value in from_item.node.expressions)
        if block in lost:
            found.update(value for item in block.node.items for value in (item, *item.replaced.values()))
        found.update(
            each.expression for each in block.fields if each.expression and fold(each.name or "") in open_names
        )
    return found
