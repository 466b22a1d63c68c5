"""Tells whether a table is still what an entry was written for."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from tablehit.knowledge.entries import Confirmed

_KINDS = {"integer": "number", "decimal": "number", "float": "number"}


class OpenColumn(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def type(self) -> str: ...
    @property
    def unit(self) -> str | None: ...
    @property
    def scale(self) -> int: ...


class OpenTable(Protocol):
    """A table as the asker sees it."""

    @property
    def name(self) -> str: ...
    @property
    def columns(self) -> Sequence[OpenColumn]: ...


def kind_of(column: OpenColumn) -> str:
    """Return what a query relies on in a column: its kind, and any unit and scale. Whole numbers may gain decimals."""
    scale = f"in {column.scale}s" if column.scale not in (None, 1) else None
    return ", ".join(filter(None, [_KINDS.get(column.type, column.type), column.unit, scale]))


def changed_columns(entry: Confirmed, tables: Iterable[OpenTable]) -> str | None:
    """Return how one of the columns that a confirmed query names has changed since, if one has."""
    now = {table.name.casefold(): {column.name.casefold(): column for column in table.columns} for table in tables}
    for name, table in entry.tables.items():
        for column, kind in table.columns.items():
            if (found := now.get(name.casefold(), {}).get(column.casefold())) is None:
                return f'"{name}" has no column "{column}"'
            if kind_of(found) != kind:
                return f'"{column}" of "{name}" was {kind}, and is now {kind_of(found)}'
    return None


def misfit_text(subject: str, cause: str) -> str:
    return f"{subject} in the knowledge file no longer fits, and was not applied: {cause.removesuffix('.')}."
