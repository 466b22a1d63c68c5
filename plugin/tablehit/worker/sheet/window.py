"""A window on one sheet. Its cost does not grow with the sheet, once the first has been shown."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.name_words import names_a_code
from tablehit.common.protocol.sheet import SheetColumnData, SheetData, SheetRequest, SheetRowData, SheetTableData
from tablehit.common.text import listing
from tablehit.errors import TablehitError
from tablehit.worker.arrays import whole
from tablehit.worker.catalog import Catalog, NamedTable
from tablehit.worker.engine import Engine, Query
from tablehit.worker.tables import KIND, ROW, Column, Table

if TYPE_CHECKING:
    from tablehit.worker.engine.evidence.rows_behind import RowsBehind

_LONGEST_CELL = 1000
_MOST_CELLS = 50_000

_last_query: "WeakKeyDictionary[Catalog, tuple[Query, RowsBehind]]" = WeakKeyDictionary()


def sheet_window(catalog: Catalog, engine: Engine, request: SheetRequest) -> SheetData:
    """Return the rows that were asked for, with their roles and whether they are behind the query."""
    behind = _rows_behind(catalog, engine, Query(**request["query"])) if request["query"] else None
    found = behind.rows if behind else {}
    file, tables = _choose(catalog, request, found)
    grids = list({id(named.table.cells): named.table.cells for named in tables}.values())
    letters = sorted({name for grid in grids for name in grid.column_names} - {ROW}, key=lambda name: (len(name), name))
    own = [found[named] for named in tables if named in found]
    matched = _union(own) if own else None
    numbers = matched if request["only_matched"] and matched is not None else _union(grid[ROW] for grid in grids)

    offset = min(request["offset"], len(numbers)) if request["row"] is None else _place_of(request["row"], numbers)
    shown = letters[request["first_column"] :][: request["columns"]]
    window = numbers.slice(offset, min(request["limit"], _MOST_CELLS // max(len(shown), 1)))
    used = behind.columns if behind else set()
    return {
        "file": file,
        "sheet": tables[0].table.sheet,
        "sheets": list(dict.fromkeys(named.table.sheet for named in catalog.tables if named.file == file)),
        "letters": letters,
        "row_count": len(numbers),
        "offset": offset,
        "first_column": request["first_column"],
        "rows": _rows(window, shown, grids, [named.table for named in tables], matched),
        "tables": [_outline(named, used) for named in tables] if request["outline"] else [],
        "matched_rows": None if matched is None else len(matched),
        "first_matched": _place_of(matched[0].as_py(), numbers) if matched is not None and len(matched) else None,
        "matched_tables": {named.name: len(rows) for named, rows in found.items() if len(rows)},
    }


def _rows_behind(catalog: Catalog, engine: Engine, query: Query) -> "RowsBehind":
    """Return the rows behind a query, which are kept so that scrolling does not run it again."""
    if catalog not in _last_query or _last_query[catalog][0] != query:
        catalog.stack_for(query.sql)
        _last_query[catalog] = query, engine.rows_behind(catalog, query)
    return _last_query[catalog][1]


def _choose(catalog: Catalog, request: SheetRequest, found: dict[NamedTable, pa.Array]) -> tuple[str, list[NamedTable]]:
    """Return the file and the tables of the sheet that was asked for; or else the first that has matching rows."""
    wanted = (request["table"] or "").casefold()
    among = [named for named in catalog.tables if not wanted or named.name.casefold() == wanted]
    among = among or [named for whole in catalog.combined if whole.name.casefold() == wanted for named in whole.members]
    if not among:
        raise TablehitError("invalid_argument", f'There is no table "{request["table"] or ""}".')
    candidates = set(among)
    chosen = next((named for named, rows in found.items() if len(rows) and named in candidates), among[0])
    in_file = [named for named in catalog.tables if named.file == chosen.file]
    sheet = chosen.table.sheet if request["sheet"] is None else request["sheet"]
    if tables := [named for named in in_file if named.table.sheet == sheet]:
        return chosen.file, tables
    sheets = listing(list(dict.fromkeys(named.table.sheet or "" for named in in_file)), 20)
    raise TablehitError("invalid_argument", f'{chosen.file} has no sheet "{sheet}". It has: {sheets}.')


def _union(parts: Iterable[pa.Array | pa.ChunkedArray]) -> pa.Array:
    """Return the distinct numbers of some rising arrays, in order."""
    arrays = [whole(part).cast(pa.int32()) for part in parts]
    return arrays[0] if len(arrays) == 1 else pa.concat_arrays(arrays).unique().sort()


def _place_of(number: int, numbers: pa.Array | pa.ChunkedArray) -> int:
    """Return how many of some rising numbers are below `number`."""
    return bisect_left(range(len(numbers)), number, key=lambda at: numbers[at].as_py())


def _within(rows: pa.Table, window: pa.Array) -> pa.Table:
    """Return those of the rows, which are in the file's order, whose numbers are in the window."""
    start, stop = (_place_of(number, rows[ROW]) for number in (window[0].as_py(), window[-1].as_py() + 1))
    near = rows.slice(start, stop - start)
    return near.filter(pc.is_in(near[ROW], window))


def _rows(
    window: pa.Array, letters: list[str], grids: list[pa.Table], tables: list[Table], matched: pa.Array | None
) -> list[SheetRowData]:
    if not len(window):
        return []
    cells: dict[int, dict[str, str]] = {}
    for grid in grids:
        for row in _within(
            grid.select([ROW, *(name for name in letters if name in grid.column_names)]), window
        ).to_pylist():
            cells.setdefault(row.pop(ROW), {}).update(
                {name: text[:_LONGEST_CELL] for name, text in row.items() if text}
            )
    roles = [_roles(table, window) for table in tables]
    marked = set() if matched is None else set(_within(pa.table({ROW: matched}), window)[ROW].to_pylist())
    return [
        {
            "number": number,
            "roles": [own.get(number) for own in roles],
            "is_matched": number in marked,
            "cells": list(map(cells.get(number, {}).get, letters)),
        }
        for number in window.to_pylist()
    ]


def _roles(table: Table, window: pa.Array) -> dict[int, str]:
    """Return the role that a table gives each of the window's rows, for those that are its own."""
    numbers = window.to_pylist()
    roles = dict.fromkeys(table.layout.header_rows or (), "header")
    for run in table.set_aside:
        roles |= dict.fromkeys(
            numbers[bisect_left(numbers, run.first_row) : bisect_right(numbers, run.last_row)], run.kind
        )
    aside = _within(table.aside.select([ROW, KIND]), window)
    roles |= zip(aside[ROW].to_pylist(), aside[KIND].to_pylist(), strict=True)
    return roles | dict.fromkeys(_within(table.data.select([ROW]), window)[ROW].to_pylist(), "data")


def _outline(named: NamedTable, used: set[str]) -> SheetTableData:
    table, layout = named.table, named.table.layout
    notes = dict.fromkeys([*table.doubts, *table.notes])
    return {
        "name": named.name,
        "title": table.title,
        "row_count": table.data.num_rows,
        "columns": [_column(column, table.data[column.name], used) for column in table.columns],
        "layout": vars(replace(layout, rows=())),
        "notes": [note.to_json() for note in notes],
    }


def _column(column: Column, values: pa.ChunkedArray, used: set[str]) -> SheetColumnData:
    return {
        "name": column.name,
        "letter": column.letter,
        "type": column.type,
        "unit": column.unit,
        "scale": column.scale,
        "blanks": column.null_count,
        "sum": _sum(values) if _holds_figures(column) else None,
        "is_used": column.name.casefold() in used,
    }


def _holds_figures(column: Column) -> bool:
    return column.type in ("decimal", "float") or (column.type == "integer" and not names_a_code(column.name))


def _sum(values: pa.ChunkedArray) -> str | None:
    """Return the sum of a column's data rows, exactly unless they are floats; None if it has no values."""
    if values.null_count == len(values):
        return None
    if pa.types.is_floating(values.type):
        return f"{pc.sum(values).as_py():.15g}"
    total: Decimal = pc.sum(values.cast(pa.decimal256(60, getattr(values.type, "scale", 0)))).as_py()
    return format(total, "f")
