"""Settles whatever order a query leaves open, so that it gives the same rows each time and pages never overlap."""

from tablehit.worker.engine.binding.lineage import single_table
from tablehit.worker.engine.binding.scopes import Block, block_of
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.tree import SortKey, build


def settle_order(block: Block, hidden: HiddenColumns) -> None:
    """Add the sort keys that make a block's order the same in every run.

    >>> print_rows("SELECT x, count(*) FROM t GROUP BY x", x=[3, 1, 2, 1])
    1, 2
    2, 1
    3, 1
    """
    node = block.node
    if block.is_single_row or node.kind == "recursive_cte":
        return
    if order := node.order:
        if order[0].expression.kind != "star":
            node.update(order=order + _tie_breakers(block, hidden))
    elif node.is_union_all:
        for branch in block.branches:
            settle_order(branch, hidden)
    elif _is_shuffled(block):
        node.update(order=_window_order(block) + _tie_breakers(block, hidden) or [SortKey(build.all_columns())])
    elif len(block.from_items) == 1 and (inner := block.from_items[0].block):
        settle_order(inner, hidden)


def settle_limits(blocks: list[Block], hidden: HiddenColumns) -> None:
    """Make each LIMIT, also in a subquery, keep the same rows in every run."""
    for block in blocks:
        if block.has("limit"):
            settle_order(block, hidden)


def _is_shuffled(block: Block) -> bool:
    """Return whether a block's rows come out of a hash table, in an order that differs from run to run."""
    if block.node.distinct_on:
        return False  # an order would also change which row of each is kept
    if block.unnests:
        return False  # the order of a list's items is the only one that means anything
    if (
        block.has("distinct")
        or block.branches
        or block.is_grouped
        or any(each.node.aggregates for each in block.from_items)
    ):
        return True
    if block.has("limit") or any(each.block and each.block.has("order") for each in block.from_items):
        return False
    return len(block.from_items) > 1 or bool(block.windows) or any(map(block_of, block.nodes))


def _window_order(block: Block) -> list[SortKey]:
    """Return the keys of a block's first window, in whose order people expect a ranking or a running total."""
    for window in block.windows[:1] if not block.has("distinct") else ():
        keys = [SortKey(key) for key in window.partitions] + window.window_order
        return [key for key in keys if key.expression.kind not in ("constant", "star")]
    return []


def _tie_breakers(block: Block, hidden: HiddenColumns) -> list[SortKey]:
    """Return keys for file order where the rows are a table's, and otherwise for each column in turn."""
    paths = [single_table(each) for each in block.from_items if each.visible] if block.keeps_rows else []
    row_ids = [path and hidden.expose(path[:-1], hidden.row_id(path[-1])) for path in paths]
    keys = [row_id for row_id in row_ids if row_id]
    if not (row_ids and all(row_ids)) and block.complete:
        keys += [build.number(position + 1) for position in range(len(block.fields))]
    return [SortKey(key) for key in keys]
