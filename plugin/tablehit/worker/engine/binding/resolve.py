"""DuckDB's rules for what a column name or a star stands for."""

from typing import Literal

from tablehit.worker.engine.binding.scopes import Block, Field, Source
from tablehit.worker.engine.tree.functions import UNNESTING
from tablehit.worker.engine.tree.nodes import Node, fold, function_name, walk

Names = Literal["columns", "aliases", "either"]
"""Which wins when a name is both a column and a select alias. Under `either` it depends on more than is known here."""


def resolve(path: list[str], block: Block | None, names: Names) -> Field | None:
    if block is None or len(path) > 2:
        return None
    name = fold(path[-1])
    sources = covered(block, path[0]) if path[1:] else covered(block, "")
    columns = [column for source in sources for column in _named(source.fields, name)]
    aliases = [output for output in _named(block.fields, name) if output.expression and not path[1:]]
    alias = aliases[-1] if aliases else None
    if alias and (names == "aliases" or not (columns or _may_hide(sources))):
        return alias
    if columns:
        return None if names == "either" and alias and alias.passed is not columns[0] else _merged(columns)
    if not path[1:] and covered(block, name):
        block.sealed = True  # a whole row, as a struct
        return None
    if _may_hide(sources) or (path[1:] and sources):
        return None
    return resolve(path, block.outer, "columns")


def covered(block: Block, alias: str) -> list[Source]:
    """The sources behind `alias.*`, or behind `*` if there is no alias."""
    return [source for source in block.sources if (fold(source.alias) == fold(alias) if alias else source.visible)]


def outputs(item: Node, block: Block) -> list[Field]:
    """The columns that a select item gives. Marks the block incomplete when they cannot be listed."""
    if item["class"] == "STAR" and not item.get("columns"):
        return _expand(item, block)
    spreads = function_name(item) in UNNESTING and not item.get("alias")  # a struct unnests into several columns
    if spreads or any(node["class"] == "STAR" for node in walk(item)):
        block.complete = False
        return []
    return [Field(item.get("alias") or item.get("column_names", [None])[-1], expression=item)]


def _expand(star: Node, block: Block) -> list[Field]:
    alias = star.get("relation_name", "")
    sources = covered(block, alias)
    if star.get("rename_list") or star.get("qualified_exclude_list") or not sources:
        block.complete = False
        return []
    block.complete &= all(source.complete for source in sources)
    excluded = {fold(name) for name in star.get("exclude_list", ())}
    replaced = {fold(entry["key"]): entry["value"] for entry in star.get("replace_list", ())}
    merged = {} if alias else dict(block.joined)
    found = []
    for column in (column for source in sources for column in source.fields if column not in merged.values()):
        name = fold(column.name or "")
        if name in replaced:
            found.append(Field(column.name, expression=replaced[name]))
        elif name not in excluded:
            found.append(Field(column.name, inputs=[column, merged[column]] if column in merged else [column]))
    return found


def _named(fields: list[Field], name: str) -> list[Field]:
    return [field for field in fields if field.name and fold(field.name) == name]


def _may_hide(sources: list[Source]) -> bool:
    return not all(source.complete for source in sources)


def _merged(columns: list[Field]) -> Field:
    """A name that several sources have is a USING column, whose value may come from any of them."""
    same_source = all(column.source is columns[0].source for column in columns)
    return columns[0] if same_source else Field(columns[0].name, inputs=columns)
