"""Settles whatever order a query leaves open, so that it gives the same rows each time and pages never overlap."""

from tablehit.worker.engine.binding.lineage import single_table
from tablehit.worker.engine.binding.scopes import Block, block_of, field_of
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.tree import Expression, SortKey, build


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


def keep_sorted_input(blocks: list[Block], hidden: HiddenColumns) -> None:
    """Sort the result, and each LIMIT, as the subquery that it reads was sorted, where a join could undo that order.

    >>> top = "WITH s AS (SELECT x FROM t ORDER BY x DESC)"
    >>> print_rows(f"{top} SELECT x FROM s WHERE x IN (SELECT x FROM t) LIMIT 1", x=[1, 3, 2])
    3
    """
    for block in blocks:
        decides = block is blocks[-1] or block.has("limit")
        if decides and not block.has("order") and _may_reorder(block) and (keys := _inherited_order(block, hidden)):
            block.node.update(order=keys)


def _may_reorder(block: Block) -> bool:
    """Return whether a block, or one whose rows it passes on, has a join, a subquery expression or a window."""
    inner = (each.block for each in block.from_items if each.block and not each.block.has("order"))
    return _mixes_rows(block) or any(map(_may_reorder, inner))


def _mixes_rows(block: Block) -> bool:
    return len(block.from_items) > 1 or bool(block.windows) or any(map(block_of, block.nodes))


def _inherited_order(block: Block, hidden: HiddenColumns) -> list[SortKey]:
    """Return the sort keys of the first sorted subquery whose rows a block passes on, as columns that it can read."""
    if not block.keeps_rows or any(window.window_order for window in block.windows):
        return []
    for from_item in (each for each in block.from_items if each.visible):
        if not (inner := from_item.block):
            continue
        keys = inner.node.order or _inherited_order(inner, hidden)
        columns = [hidden.expose([from_item], _sorted_value(key, inner)) for key in keys]
        if keys and all(columns):
            return [key._replace(expression=column) for key, column in zip(keys, columns, strict=True) if column]
    return []


def _sorted_value(key: SortKey, block: Block) -> Expression | None:
    """Return what a key sorts by, as an expression that its block could select."""
    value = key.expression
    if position := value.integer:
        return block.fields[position - 1].expression if block.complete and 0 < position <= len(block.fields) else None
    if (field := field_of(value)) and field.expression:
        return field.expression.copy()
    return None if value.contains("star") or any(part.function == "random" for part in value.walk()) else value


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
    if block.has("limit") or _reads_sorted_rows(block):
        return False
    return _mixes_rows(block)


def _reads_sorted_rows(block: Block) -> bool:
    """Return whether a block's rows were put in order in a subquery, however many others have passed them on since."""
    inner = filter(None, (from_item.block for from_item in block.from_items))
    return any(each.has("order") or (each.keeps_rows and _reads_sorted_rows(each)) for each in inner)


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
