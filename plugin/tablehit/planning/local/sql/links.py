"""Which columns refer to which keys. A large model weighs the profile's likely joins itself; here code must."""

from collections.abc import Iterator

from tablehit.common.name_words import words
from tablehit.planning.local.sql.words import stems
from tablehit.planning.prompt.context import ColumnView, TableView

Link = tuple[str, str, str, str]
"""A table and its column, then the table and key that the column refers to."""

_UNLIKE_A_COUNT = 100


def links(tables: list[TableView], likely: list[Link]) -> list[Link]:
    """`likely`, without two tables' own ids that overlap by chance, and with links for tables that it left apart."""
    own_ids = {(table.name, table.columns[0].name) for table in tables if _has_own_id(table)}
    kept = [link for link in likely if link[:2] not in own_ids or stems(link[1]) == stems(link[3]) != {"id"}]
    referring = {link[:2] for link in kept}
    linked = {frozenset(link[::2]) for link in kept}
    more = [link for link in _by_range(tables) if link[:2] not in referring | own_ids]
    return list(dict.fromkeys(kept + [link for link in more if frozenset(link[::2]) not in linked]))


def is_id(name: str) -> bool:
    return words(name)[-1:] in (["id"], ["uid"], ["no"])


def _has_own_id(table: TableView) -> bool:
    first = table.columns[0]
    return is_id(first.name) and first.distinct == table.row_count and stems(first.name) - {"id", "uid"} in (
        set(), stems(table.name))  # fmt: skip


def _by_range(tables: list[TableView]) -> Iterator[Link]:
    for keyed in filter(_has_own_id, tables):
        key = keyed.columns[0]
        for table in tables:
            for column in table.columns:
                if table is not keyed and _within(column, key):
                    telling = is_id(column.name) and column.range and int(column.range[0]) >= _UNLIKE_A_COUNT
                    if telling or stems(column.name) == stems(keyed.name):
                        yield table.name, column.name, keyed.name, key.name


def _within(column: ColumnView, key: ColumnView) -> bool:
    if not (column.type == key.type == "integer" and column.range and key.range):
        return False
    if key.distinct == len(key.values):
        return set(column.values) <= set(key.values)
    return int(key.range[0]) <= int(column.range[0]) and int(column.range[1]) <= int(key.range[1])
