"""Follows rows and values back through subqueries to the tables that they come from."""

from collections.abc import Iterator
from typing import NamedTuple

from tablehit.worker.engine.binding.scopes import Block, Field, Origin, Source
from tablehit.worker.engine.exact.infer_types import alternatives
from tablehit.worker.engine.tree.functions import is_aggregate, names
from tablehit.worker.engine.tree.nodes import Node, function_name, operands, walk

_TEXT_TESTS = names("~~ !~~ ~~* !~~* contains starts_with ends_with regexp_matches")


class Trail(NamedTuple):
    """A column, and the subqueries through which its rows reach a block one for one."""

    path: tuple[Source, ...]
    source: Source
    field: Field


def trails(value: Node | Field, path: tuple[Source, ...] = ()) -> Iterator[Trail]:
    """The columns whose values go into an expression. Those that are only tested are left out."""
    if isinstance(value, Node):
        for part in [value.field] if value.field else _ingredients(value):
            yield from trails(part, path)
    elif value.source and not (value.source.block and value.source.block.keeps_rows):
        yield Trail(path, value.source, value)
    else:
        deeper = (*path, value.source) if value.source else path
        for inner in [value.expression] if value.expression is not None else value.inputs:
            yield from trails(inner, deeper)


def _ingredients(value: Node) -> list[Node]:
    is_test = value["type"].startswith(("COMPARE_", "CONJUNCTION_", "OPERATOR_IS_", "OPERATOR_NOT"))
    return [] if is_test or function_name(value) in _TEXT_TESTS else alternatives(value) or list(operands(value))


def single_table(source: Source) -> list[Source] | None:
    """The path from a source down to the one table whose rows it gives."""
    if source.relation:
        return [source]
    inner = source.block
    deeper = single_table(inner.sources[0]) if inner and inner.keeps_rows and len(inner.sources) == 1 else None
    return deeper and [source, *deeper]


def is_unfiltered(block: Block) -> bool:
    """Whether every row of one table reaches the block's select list."""
    path = single_table(block.sources[0]) if len(block.sources) == 1 else None
    if not path or any(source.node.get("sample") or source.owner.has("where_clause", "sample") for source in path):
        return False
    return not any(source.owner.has("LIMIT", "qualify") for source in path[1:])


def origins(field: Field) -> Iterator[Origin]:
    """The table columns that a field passes on unchanged, through unions too."""
    if field.base:
        yield field.base
    for inner in [field.passed] if field.passed else field.inputs:
        yield from origins(inner)


def used_columns(blocks: list[Block]) -> list[Origin]:
    """The table columns that bear on the result. A star in a subquery uses only those that are taken from it."""
    fields = list(blocks[-1].fields)
    for block in blocks:
        fields += [node.field for node in block.nodes if node.field]
        fields += [side for pair in block.joined for side in pair]
        unresolved = {node["column_names"][-1].casefold() for node in block.nodes if _is_unresolved(node)}
        wholesale = block.sealed or not block.complete
        columns = [column for source in block.sources for column in source.fields]
        fields += [column for column in columns if wholesale or (column.name or "").casefold() in unresolved]
        if block.has("DISTINCT") or (block.branches and not is_union_all(block)):
            fields += block.fields
    return list(dict.fromkeys(origin for field in dict.fromkeys(fields) for origin in origins(field)))


def is_union_all(block: Block) -> bool:
    return block.node.get("setop_type", "").startswith("UNION") and bool(block.node.get("setop_all", True))


def is_literal(field: Field, *, chosen: bool) -> bool:
    """Whether a column's value is written in the SQL, whatever the tables hold.

    Where rows are `chosen` by a filter or a sort, one of several written labels is not: the data picks it.
    """
    if field.expression is None:
        several = chosen and len(field.inputs) > 1
        return bool(field.inputs) and not several and all(is_literal(inner, chosen=chosen) for inner in field.inputs)
    for node in walk(field.expression):
        inputs = node.block.fields if node.block and node["subquery_type"] == "SCALAR" else [node.field]
        is_reference = node["class"] in ("COLUMN_REF", "SUBQUERY")
        if is_reference and not all(inner and is_literal(inner, chosen=chosen) for inner in inputs):
            return False
        if chosen and function_name(node) == "unnest":
            return False
        if is_aggregate(node) or node["class"] in ("WINDOW", "POSITIONAL_REFERENCE"):
            return False
    return True


def _is_unresolved(node: Node) -> bool:
    return node["class"] == "COLUMN_REF" and node.field is None
