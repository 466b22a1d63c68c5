"""DuckDB's rules for what a column name or a star stands for."""

from typing import Literal

from tablehit.worker.engine.binding.scopes import Block, Field, FromItem
from tablehit.worker.engine.tree import Expression, fold
from tablehit.worker.engine.tree.functions import UNNESTING

Preference = Literal["columns", "aliases", "either"]
"""Which wins when a name is both a column and a select alias. Under `either` it depends on more than is known here."""


def resolve(path: list[str], block: Block | None, prefer: Preference) -> Field | None:
    """Return the field that a column name stands for in a block or one around it, or `None` if that is not certain."""
    if block is None or len(path) > 2:
        return None
    name, is_qualified = fold(path[-1]), len(path) == 2
    from_items = covered(block, path[0] if is_qualified else "")
    may_hide = not all(from_item.complete for from_item in from_items)
    columns = [column for from_item in from_items for column in _named(from_item.fields, name)]
    aliases = [output for output in _named(block.fields, name) if output.expression and not is_qualified]
    alias = aliases[-1] if aliases else None
    if alias and (prefer == "aliases" or not (columns or may_hide)):
        return alias
    if columns:
        return None if prefer == "either" and alias and alias.passed is not columns[0] else _merged(columns)
    if not is_qualified and covered(block, name):
        block.sealed = True  # a whole row, as a struct
        return None
    if may_hide or (is_qualified and from_items):
        return None
    return resolve(path, block.outer, "columns")


def covered(block: Block, alias: str) -> list[FromItem]:
    """Return the FROM items behind `alias.*`, or behind `*` if there is no alias."""
    return [each for each in block.from_items if (fold(each.alias) == fold(alias) if alias else each.visible)]


def item_outputs(item: Expression, block: Block) -> list[Field]:
    """Return the columns that a select item gives. Marks the block incomplete when they cannot be listed."""
    if item.is_plain_star:
        return _expand_star(item, block)
    spreads = item.function in UNNESTING and not item.alias  # a struct unnests into several columns
    if spreads or item.contains("star"):
        block.complete = False
        return []
    return [Field(item.alias or (item.path[-1] if item.path else None), expression=item)]


def _expand_star(star: Expression, block: Block) -> list[Field]:
    from_items = covered(block, star.star_table)
    if star.has_qualified_edits or not from_items:
        block.complete = False
        return []
    block.complete &= all(from_item.complete for from_item in from_items)
    excluded = {fold(name) for name in star.excluded}
    replaced = {fold(name): value for name, value in star.replaced.items()}
    merged = {} if star.star_table else dict(block.joined)
    found = []
    for column in (column for each in from_items for column in each.fields if column not in merged.values()):
        name = fold(column.name or "")
        if name in replaced:
            found.append(Field(column.name, expression=replaced[name]))
        elif name not in excluded:
            found.append(Field(column.name, inputs=[column, merged[column]] if column in merged else [column]))
    return found


def _named(fields: list[Field], name: str) -> list[Field]:
    return [field for field in fields if field.name and fold(field.name) == name]


def _merged(columns: list[Field]) -> Field:
    """Return one field for the columns of one name. Across FROM items it is a USING column, which any may fill."""
    in_one_item = all(column.from_item is columns[0].from_item for column in columns)
    return columns[0] if in_one_item else Field(columns[0].name, inputs=columns)
