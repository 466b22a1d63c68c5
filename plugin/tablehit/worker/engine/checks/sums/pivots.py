"""Restates a PIVOT as a plain grouped query, which the checks on sums know how to question."""

from contextlib import suppress

from tablehit.worker.engine.binding.binder import bind
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.tree import Expression, QueryNode, TableRef, build, fold
from tablehit.worker.engine.tree.queries import PivotColumn


def pivots_as_groups(blocks: list[Block]) -> list[Block]:
    """Return a block for each PIVOT, with a group for each of its cells. They are copies, and no part of the query."""
    found = []
    for block in blocks:
        if block.pivot and block.pivot.aggregates and (query := _grouped(block.pivot, block)):
            tables = {each.node.name: each.relation for other in blocks for each in other.from_items if each.relation}
            with suppress(KeyError):  # it reads the recursive CTE that it is part of, and cannot run alone
                whole = Block(query, None, block.ctes).variant().deep_copy()
                found.append(_inside(bind(whole, tables)[-1], len(block.ctes)))
    return found


def _inside(block: Block, depth: int) -> Block:
    """Return the query within the WITH clauses that were put around it."""
    inner = block.from_items[0].block if depth else None
    return _inside(inner, depth - 1) if inner else block


def _grouped(pivot: TableRef, block: Block) -> QueryNode | None:
    if (rows := _row_keys(pivot, block)) is None:
        return None
    keys = rows + [key for spread in pivot.pivot_columns for key in spread.keys]
    listed = build.all_of(*map(_is_listed, pivot.pivot_columns))
    return build.select(pivot.aggregates, from_table=pivot.inputs[0], where=listed, group_keys=keys)


def _row_keys(pivot: TableRef, block: Block) -> list[Expression] | None:
    """Return what a PIVOT groups its rows by: without GROUP BY, every column that it does not use otherwise."""
    if named := pivot.pivot_groups:
        return [build.column(name) for name in named]
    columns = [(each.alias, field.name or "") for each in block.from_items if each.visible for field in each.fields]
    if not all(each.complete for each in block.from_items) or not all(name for _, name in columns):
        return None
    used = {fold(part.path[-1]) for root in block.roots for part in root.walk() if part.path}
    return [build.column(alias, name) for alias, name in columns if fold(name) not in used]


def _is_listed(spread: PivotColumn) -> Expression | None:
    """Return a condition for the rows that have one of the values after IN. Bare words there stand for text."""
    entries = ([entry.copy()] if isinstance(entry, Expression) else map(build.text, entry) for entry in spread.entries)
    return build.any_of(*(build.compare(_together(*spread.keys), "not distinct", _together(*each)) for each in entries))


def _together(*values: Expression) -> Expression:
    return build.call("row", *values) if values[1:] else values[0]
