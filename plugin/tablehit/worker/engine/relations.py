"""Everything that a query can name in FROM: tables, their companions and combined tables."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar
from weakref import WeakKeyDictionary

import pyarrow as pa

from tablehit.common.notes import Note
from tablehit.worker.catalog import CELLS, ROWS, Catalog, Combined, NamedTable
from tablehit.worker.engine.stacking import stack, with_aside
from tablehit.worker.tables import KIND, ROW, Column

T = TypeVar("T")


@dataclass(eq=False)
class Relation:
    """Something that a query can name in FROM."""

    name: str
    kind: Literal["table", "combined", "rows", "cells"]
    members: list[NamedTable]
    """The files' tables that its rows come from."""
    columns: list[Column]
    notes: list[Note]
    load: Callable[[], pa.Table]
    """Returns `columns` and then each row's place in its file."""
    labels: list[str] = field(default_factory=list)
    """A combined table's source value for each of `members`."""
    _facts: dict[object, Any] = field(default_factory=dict)

    @property
    def entries(self) -> list[NamedTable]:
        return self.members

    @cached_property
    def data(self) -> pa.Table:
        """What `load` returns."""
        return self.load()

    def arrow(self, place: str | None) -> pa.Table:
        """Return the rows for DuckDB, with their places in a column called `place`, or left out."""
        if place is None:
            return self._scanned.remove_column(len(self.columns))
        return self._scanned.rename_columns([*(column.name for column in self.columns), place])

    @cached_property
    def _scanned(self) -> pa.Table:
        """`data` with each wholly blank column untyped, so that it takes whichever type a query needs."""
        data = self.data
        for at, column in enumerate(self.columns):
            if column.type == "text" and data[at].null_count == data.num_rows:
                data = data.set_column(at, column.name, pa.nulls(data.num_rows))
        return data

    def fact(self, key: object, find: Callable[[], T]) -> T:
        """Return what `find` says about the rows, calling it once for each `key` since they never change."""
        if key not in self._facts:
            self._facts[key] = find()
        found: T = self._facts[key]
        return found


def _table(named: NamedTable) -> Relation:
    table = named.table
    return Relation(named.name, "table", [named], table.columns, table.notes, lambda: table.data)


def _rows(named: NamedTable) -> Relation:
    table = named.table
    columns = [*table.columns, Column(ROW, None, "integer", 0, ""), Column(KIND, None, "text", 0, "")]
    notes = [note for note in table.notes if note.columns]  # the others are mostly about the rows that it brings back
    return Relation(named.name + ROWS, "rows", [named], columns, notes, lambda: _with_places(with_aside(table)))


def _cells(named: NamedTable) -> Relation:
    cells = named.table.cells
    columns = [Column(name, None, "integer" if name == ROW else "text", 0, name) for name in cells.column_names]
    return Relation(named.name + CELLS, "cells", [named], columns, [], lambda: _with_places(cells))


def _with_places(rows: pa.Table) -> pa.Table:
    return rows.append_column("", rows[ROW])


def _combined(combined: Combined) -> Relation:
    owners: dict[Note, list[str]] = {}
    for member in combined.members:
        for note in member.table.notes:
            owners.setdefault(note, []).append(member.name)
    notes = [replace(note, text=f"{', '.join(tables)}: {note.text}") for note, tables in owners.items()]
    return Relation(
        combined.name,
        "combined",
        combined.members,
        combined.columns,
        combined.notes + notes,
        lambda: stack(combined),
        combined.labels,
    )


class Relations:
    """A catalog's relations by name, each built when a query first names it."""

    def __init__(self, catalog: Catalog) -> None:
        self.listed = [named.name for named in catalog.tables] + [combined.name for combined in catalog.combined]
        self._built = {combined.name.casefold(): _combined(combined) for combined in catalog.combined}
        self._recipes = {
            (named.name + suffix).casefold(): (build, named)
            for named in catalog.tables
            for suffix, build in (("", _table), (ROWS, _rows), (CELLS, _cells))
        }

    def find(self, name: str) -> Relation | None:
        """Return the relation of that name, in any case."""
        key = name.casefold()
        if key not in self._built and key in self._recipes:
            build, named = self._recipes[key]
            self._built[key] = build(named)
        return self._built.get(key)


class RelationCache:
    """Keeps each catalog's relations for as long as the worker keeps the catalog."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[Catalog, Relations] = WeakKeyDictionary()

    def of(self, catalog: Catalog) -> Relations:
        if catalog not in self._known:
            self._known[catalog] = Relations(catalog)
        return self._known[catalog]
