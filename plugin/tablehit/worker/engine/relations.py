"""Everything that a query can name in FROM: tables, combined tables, and the companions of both."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Literal, TypeVar
from weakref import WeakKeyDictionary

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.common.protocol.query import SourceData
from tablehit.worker.catalog import CELLS, LONG, ROWS, Catalog, NamedTable
from tablehit.worker.catalog.stacking import concatenate, repeated
from tablehit.worker.row_tree import has_tree, levels_and_parents
from tablehit.worker.tables import KIND, ROW, Column, Table

if TYPE_CHECKING:
    from tablehit.worker.catalog.combined import Combined

T = TypeVar("T")

LEVEL = "_level"
PARENT = "_parent"


@dataclass(eq=False)
class Relation:
    """Something that a query can name in FROM."""

    name: str
    kind: Literal["table", "combined", "rows", "cells", "long"]
    members: list[NamedTable]
    """The files' tables that its rows come from."""
    columns: list[Column]
    notes: list[Note]
    load: Callable[[], pa.Table]
    """Returns `columns` and then each row's place in its file."""
    combined: "Combined | None" = None
    """The combined table that it is, or is a companion of."""
    _facts: dict[object, Any] = field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        """A combined table's source value for each of `members`."""
        return self.combined.labels if self.kind == "combined" and self.combined else []

    @cached_property
    def sources(self) -> list[SourceData]:
        """What a result says of each of `members`."""
        if self.combined:
            periods = [member.period.label if member.period else None for member in self.combined.series.members]
        else:
            periods = [member.period for member in self.members]
        return [
            {
                "file": member.file,
                "sheet": member.table.sheet,
                "sha256": member.sha256,
                "table": member.name,
                "title": member.table.title,
                "period": period,
                "combined": self.name if self.combined else None,
            }
            for member, period in zip(self.members, periods, strict=True)
        ]

    @cached_property
    def period_range(self) -> tuple[str, str] | None:
        """The first and last period of a series; or the first and last day in a table's only column of dates."""
        if self.combined and self.combined.series.period_column and (span := self.combined.series.span):
            return span[0].label, span[1].label
        dated = [at for at, column in enumerate(self.columns) if column.type in ("date", "timestamp")]
        if len(dated) != 1 or any(source["period"] for source in self.sources):
            return None
        ends = pc.min_max(self.data[dated[0]])
        return (str(ends["min"])[:10], str(ends["max"])[:10]) if ends["min"].is_valid else None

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


def _combined(combined: "Combined") -> Relation:
    table = combined.table

    def load() -> pa.Table:
        return table.data.drop_columns(ROW).append_column("", combined.places(lambda table: table.data))

    return Relation(combined.name, "combined", combined.members, table.columns, table.notes, load, combined)


def _rows(named: NamedTable) -> Relation:
    table = named.table
    columns = _row_columns(table, [named])
    load = partial(_all_rows, table, [named], columns, table.data[ROW], table.aside[ROW])
    return Relation(named.name + ROWS, "rows", [named], columns, _column_notes(table), load)


def _combined_rows(combined: "Combined") -> Relation:
    table = combined.table
    columns = _row_columns(table, combined.members)

    def load() -> pa.Table:
        places = combined.places(lambda table: table.data), combined.places(lambda table: table.aside)
        return _all_rows(table, combined.members, columns, *places)

    notes = list(dict.fromkeys([*combined.notes, *_column_notes(table)]))
    return Relation(combined.name + ROWS, "rows", combined.members, columns, notes, load, combined)


def _long(whole: Relation) -> Relation | None:
    """Return the long form of a table or a combined table, if it has one."""
    from tablehit.worker.catalog.long_form import long_form  # most queries start sooner without it

    form = long_form(whole.combined.table if whole.combined else whole.members[0].table)
    if form is None:
        return None
    names = {part.name: name for name, parts in form.measures.items() for part in parts if part}
    notes = [replace(note, columns=tuple(names.get(name, name) for name in note.columns)) for note in whole.notes]
    return Relation(
        whole.name + LONG, "long", whole.members, form.columns, notes, lambda: form.rows(whole.data[-1]), whole.combined
    )


def _row_columns(table: Table, members: list[NamedTable]) -> list[Column]:
    """Return the columns of `__rows`. Where rows form a tree, each has its level and its parent's row too."""
    columns = [*table.columns, Column(ROW, None, "integer", 0, ""), Column(KIND, None, "text", 0, "")]
    taken = {column.name.casefold() for column in columns}
    if any(has_tree(member.table.layout) for member in members) and taken.isdisjoint([LEVEL, PARENT]):
        columns += [Column(LEVEL, None, "integer", 0, ""), Column(PARENT, None, "integer", 1, "")]
    return columns


def _all_rows(
    table: Table, members: list[NamedTable], columns: list[Column], places: pa.ChunkedArray, aside: pa.ChunkedArray
) -> pa.Table:
    """Return the rows of `__rows`, given the places of the table's data rows and of those set aside."""
    rows = _with_aside(table, places, aside)
    if columns[-1].name != PARENT:
        return rows
    sizes = [member.table.data.num_rows + member.table.aside.num_rows for member in members]
    numbers = (rows[ROW].slice(end - size, size) for size, end in zip(sizes, accumulate(sizes), strict=True))
    trees = [levels_and_parents(member.table.layout, own) for member, own in zip(members, numbers, strict=True)]
    for name, parts in zip((LEVEL, PARENT), zip(*trees, strict=True), strict=True):
        rows = rows.add_column(rows.num_columns - 1, name, concatenate(parts))
    return rows


def _column_notes(table: Table) -> list[Note]:
    """Return the notes on columns and on access. The others are mostly about the rows that `__rows` brings back."""
    return [note for note in table.notes if note.columns or note.code == "asker_rows"]


def _with_aside(table: Table, places: pa.ChunkedArray, aside_places: pa.ChunkedArray) -> pa.Table:
    """Return the data rows and the rows set aside, in the order of their places."""
    data = table.data.append_column(KIND, repeated(["data"], [table.data.num_rows])).append_column("", places)
    if not table.aside.num_rows:
        return data
    pairs = zip(data.columns, [*table.aside.columns, aside_places], strict=True)
    rows = pa.table([concatenate(pair) for pair in pairs], names=data.column_names)
    return rows.take(pc.sort_indices(rows[-1]))


def _cells(named: NamedTable) -> Relation:
    cells = named.table.cells
    columns = [Column(name, None, "integer" if name == ROW else "text", 0, name) for name in cells.column_names]
    notes = [note for note in named.table.notes if note.code == "asker_rows"]
    return Relation(named.name + CELLS, "cells", [named], columns, notes, lambda: cells.append_column("", cells[ROW]))


class Relations:
    """A catalog's relations by name, each built when a query first names it."""

    def __init__(self, catalog: Catalog) -> None:
        names = [named.name for named in catalog.tables]
        combined = [each.name for each in catalog.combined]
        self.listed = combined + names
        """What an error suggests. A series comes before its members, which may be too many to list."""
        self._built: dict[str, Relation] = {}
        self._recipes: dict[str, Callable[[], Relation]] = {
            (named.name + suffix).casefold(): partial(build, named)
            for named in catalog.tables
            for suffix, build in (("", _table), (ROWS, _rows), (CELLS, _cells))
        }
        for each in catalog.combined:
            self._recipes[each.name.casefold()] = partial(_combined, each)
            self._recipes[(each.name + ROWS).casefold()] = partial(_combined_rows, each)

    def find(self, name: str) -> Relation | None:
        """Return the relation of that name, in any case."""
        key = name.casefold()
        if key not in self._built and key in self._recipes:
            self._built[key] = self._recipes[key]()
        elif key not in self._built and key.endswith(LONG):
            whole = self.find(key.removesuffix(LONG))
            if whole and whole.kind in ("table", "combined") and (long := _long(whole)):
                self._built[key] = long
        return self._built.get(key)


class RelationCache:
    """Keeps each catalog's relations for as long as the worker keeps the catalog."""

    def __init__(self) -> None:
        self._known: WeakKeyDictionary[Catalog, Relations] = WeakKeyDictionary()

    def of(self, catalog: Catalog) -> Relations:
        if catalog not in self._known:
            self._known[catalog] = Relations(catalog)
        return self._known[catalog]
