"""Follows rows and values back through subqueries to the tables that they come from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tablehit.worker.engine.binding.scopes import Block, Field, FromItem, Origin, block_of, field_of
from tablehit.worker.engine.tree import Expression
from tablehit.worker.engine.tree.functions import TEXT_TESTS, is_aggregate


class ColumnPath(NamedTuple):
    """A column, and the subqueries through which its rows reach a block one for one."""

    path: tuple[FromItem, ...]
    """Those subqueries, outermost first."""
    from_item: FromItem
    field: Field


def column_paths(value: Expression | Field) -> Iterator[ColumnPath]:
    """Yield the columns whose values go into an expression, each once. Those that are only tested are left out."""
    waiting: list[tuple[Expression | Field, tuple[FromItem, ...]]] = [(value, ())]
    seen = set()  # steps that each use a column twice would otherwise double the work
    while waiting:
        if (step := waiting.pop()) in seen:
            continue
        seen.add(step)
        part, path = step
        inner: Sequence[Expression | Field] = []
        if isinstance(part, Expression):
            inner = [field] if (field := field_of(part)) else _ingredients(part)
        elif part.from_item and not (part.from_item.block and part.from_item.block.keeps_rows):
            yield ColumnPath(path, part.from_item, part)
        else:
            path = (*path, part.from_item) if part.from_item else path
            inner = [part.expression] if part.expression else part.inputs
        waiting += [(each, path) for each in reversed(inner)]


def _ingredients(value: Expression) -> list[Expression]:
    return [] if value.is_test or value.function in TEXT_TESTS else value.alternatives or value.operands


def single_table(from_item: FromItem) -> list[FromItem] | None:
    """Return the path from a FROM item down to the one table whose rows it gives, if there is one."""
    if from_item.relation:
        return [from_item]
    inner = from_item.block
    deeper = single_table(inner.from_items[0]) if inner and inner.keeps_rows and len(inner.from_items) == 1 else None
    return deeper and [from_item, *deeper]


def is_unfiltered(block: Block) -> bool:
    """Return whether every row of one table reaches the block's select list."""
    path = single_table(block.from_items[0]) if len(block.from_items) == 1 else None
    if not path or any(step.node.is_sampled or step.owner.has("where", "sample") for step in path):
        return False
    return not any(step.owner.has("limit", "qualify") for step in path[1:])


def origins(field: Field) -> Iterator[Origin]:
    """Yield the table columns that a field passes on unchanged, through unions too."""
    if field.base:
        yield field.base
    for inner in [field.passed] if field.passed else field.inputs:
        yield from origins(inner)


def used_columns(blocks: list[Block]) -> list[Origin]:
    """Return the table columns that bear on the result. A star in a subquery uses only those taken from it."""
    fields = list(blocks[-1].fields)
    for block in blocks:
        fields += filter(None, map(field_of, block.nodes))
        fields += [side for pair in block.joined for side in pair]
        unbound = {node.path[-1].casefold() for node in block.nodes if node.path and not field_of(node)}
        wholesale = block.sealed or not block.complete
        columns = [column for from_item in block.from_items for column in from_item.fields]
        fields += [column for column in columns if wholesale or (column.name or "").casefold() in unbound]
        if block.has("distinct") or (block.branches and not block.node.is_union_all):
            fields += block.fields
    return list(dict.fromkeys(origin for field in dict.fromkeys(fields) for origin in origins(field)))


def is_literal(field: Field, *, chosen: bool) -> bool:
    """Return whether a column's value is written in the SQL, whatever the tables hold.

    Where rows are `chosen` by a filter or a sort, one of several written labels is not: the data picks it.
    """
    if field.expression is None:
        several = chosen and len(field.inputs) > 1
        return bool(field.inputs) and not several and all(is_literal(inner, chosen=chosen) for inner in field.inputs)
    for node in field.expression.walk():
        if node.kind in ("column", "subquery"):
            block = block_of(node)
            inputs = block.fields if block and node.subquery_kind == "scalar" else [field_of(node)]
            if not all(inner and is_literal(inner, chosen=chosen) for inner in inputs):
                return False
        if is_aggregate(node) or node.kind in ("window", "position") or (chosen and node.function == "unnest"):
            return False
    return True
