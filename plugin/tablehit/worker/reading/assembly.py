"""Turns a table's region of a sheet into a typed `Table`."""

from dataclasses import replace
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import each, whole
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.formats.sheet import Sheet
from tablehit.worker.reading.layout.header.column_names import unique_names
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.note_text import letter, one_line
from tablehit.worker.reading.notes import table_notes
from tablehit.worker.reading.values.column import read_column
from tablehit.worker.reading.values.conventions import Conventions
from tablehit.worker.reading.values.typed import ColumnInput, TypedColumn
from tablehit.worker.reading.values.words import read_text
from tablehit.worker.tables import KIND, ROW, Column, RowRun, Table

_WITH_FIGURES = ("total", "subtotal", "of_which", "ratio")
_LONGEST_TEXT = 300


class _Rows:
    """Which of a grid's rows are a table's data, and which are set aside with their figures."""

    def __init__(self, region: TableRegion) -> None:
        self.start, self.stop = region.header.end, region.stop
        while self.stop - 1 in region.aside:
            self.stop -= 1
        scattered = any(index < self.stop for index in region.aside)
        self.mask = region.data_mask()[: self.stop - self.start] if scattered else None
        self.kinds = {index: kind for index, kind in sorted(region.aside.items()) if kind in _WITH_FIGURES}
        self.aside = pa.array(list(self.kinds), pa.int32())

    def data(self, cells: Cells) -> Cells:
        body = cells.between(self.start, self.stop)
        return body if self.mask is None else body.only(self.mask)

    def split(self, array: pa.Array) -> tuple[pa.Array, pa.Array]:
        body = array[self.start : self.stop]
        return body if self.mask is None else body.filter(self.mask), array.take(self.aside)


def assemble(region: TableRegion, sheet: Sheet, conventions: Conventions) -> Table:
    """Return the region's data rows and the rows set aside, with every column named and typed."""
    rows = _Rows(region)
    data = {at: rows.data(cells) for at, cells in region.grid.columns.items()}
    headers = _headers(region, sheet, data)
    section = _section_column(region)
    places = [(letter(at), header) for at, header in headers.items()] + ([("", None)] if section is not None else [])
    names = unique_names([*headers.values(), *(["section"] if section is not None else [])])
    named = dict(zip(headers, names, strict=False))

    def read(at: int) -> TypedColumn:
        wanted = conventions.options.types.get(named[at]) or sheet.declared.get(at, ("", None))[1]
        source = ColumnInput(
            named[at], data[at], region.grid.columns[at].at(rows.aside), conventions, wanted, row_numbers=numbers
        )
        typed = read_column(source)
        if typed.type == "text" and (filled := region.grid.across.get(at)):
            source = replace(source, data=rows.data(filled), aside=filled.at(rows.aside))
            return replace(read_text(source), notes=typed.notes)
        return typed

    numbers, aside_numbers = rows.split(region.grid.numbers)
    slow_first = sorted(headers, key=lambda at: data[at].index is not None)
    done = dict(zip(slow_first, each(read, slow_first, len(numbers)), strict=True))
    typed = [done[at] for at in headers] + ([TypedColumn("text", *rows.split(section))] if section is not None else [])
    columns = [
        Column(name, header, column.type, column.data.null_count, place, column.unit)
        for name, (place, header), column in zip(names, places, typed, strict=True)
    ]
    kinds = pa.array(list(rows.kinds.values()), pa.string())
    decisions = {key: value for column in typed for key, value in column.decisions.items()}
    table = Table(
        sheet.name,
        columns,
        data=pa.table([*(column.data for column in typed), numbers], [*names, ROW]),
        aside=pa.table([*(column.aside for column in typed), aside_numbers, kinds], [*names, ROW, KIND]),
        cells=region.grid.raw,
        set_aside=_set_aside(region),
        notes=[note for column in typed for note in column.notes],
        decisions=decisions | _header_place(region, sheet),
    )
    return replace(table, notes=table_notes(table, region, sheet, named) + table.notes)


def _headers(region: TableRegion, sheet: Sheet, data: dict[int, Cells]) -> dict[int, str | None]:
    """The table's columns: those with data, or with a name of their own rather than one merged over them."""
    if sheet.declared:
        return {at: one_line(name) or None for at, (name, _) in sheet.declared.items()}
    levels = region.header.rows
    headed = {at for row in levels for at in row.texts if row is levels[-1] or at not in row.spans}
    positions = [at for at, cells in data.items() if at in headed or cells.blanks < len(cells)]
    return {at: region.names.get(at) for at in positions or data}


def _section_column(region: TableRegion) -> pa.Array | None:
    """Headings within a table become a column, so that rows can be grouped by them. It has no letter."""
    headings = region.grid.rows(sorted(index for index, kind in region.aside.items() if kind == "section"))
    if headings and region.aside.get(headings[0].index + 1) == "header" and region.titles:
        headings.insert(0, region.titles[-1])
    if len(headings) < 2:
        return None
    places = pa.array([row.index for row in headings], pa.int32())
    latest = pc.fill_null_forward(pc.inverse_permutation(places, max_index=len(region.grid) - 1))
    return whole(pa.array([row.text for row in headings]).take(latest))


def _set_aside(region: TableRegion) -> list[RowRun]:
    kinds = dict.fromkeys(range(region.start, region.header.top), "title")
    kinds |= dict.fromkeys(range(region.header.top, region.header.end), "header") | region.aside
    rows = region.grid.rows(sorted(kinds))
    runs = []
    for (kind, _), run in groupby(enumerate(rows), lambda pair: (kinds[pair[1].index], pair[1].index - pair[0])):
        members = [row for _, row in run]
        text = " / ".join(row.text for row in members[:20])
        runs.append(RowRun(kind, members[0].number, members[-1].number, text[:_LONGEST_TEXT]))
    return runs


def _header_place(region: TableRegion, sheet: Sheet) -> dict[str, str | int | bool]:
    levels = region.header.rows
    if not levels:
        return {} if sheet.declared else {"header_row": 0}
    return {"header_row": levels[0].number, "header_rows": levels[-1].number - levels[0].number + 1}
