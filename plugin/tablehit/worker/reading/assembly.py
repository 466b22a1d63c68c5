"""Applies a layout to a sheet's cells, which gives a typed `Table`. It decides nothing about rows."""

from dataclasses import replace

import pyarrow as pa

from tablehit.common.notes import Note
from tablehit.options import TableLayout
from tablehit.worker.arrays import each
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.column_names import column_levels, unique_names
from tablehit.worker.reading.formats.sheet import Sheet
from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.reading.group_columns import filled_down, section_columns
from tablehit.worker.reading.layout.header.doubts import without_values
from tablehit.worker.reading.layout.row_sample import RowSample
from tablehit.worker.reading.note_text import letter, one_line
from tablehit.worker.reading.notes import table_notes
from tablehit.worker.reading.placement import Placement
from tablehit.worker.reading.values.column import read_column
from tablehit.worker.reading.values.conventions import Conventions
from tablehit.worker.reading.values.numbers.scales import with_scales
from tablehit.worker.reading.values.typed import ColumnInput, TypedColumn
from tablehit.worker.reading.values.words import read_text
from tablehit.worker.tables import KIND, ROW, Column, Table

_SAMPLE = 24
_LONGEST_TITLE = 300


def apply_layout(grid: Grid, layout: TableLayout, notes: list[Note], sheet: Sheet, conventions: Conventions) -> Table:
    """Return the table that a complete layout describes, with every column named and typed.

    `notes` are those of the layout's detection, whose columns are letters.
    """
    rows = Placement(grid, layout)
    numbers, aside_numbers = rows.split(grid.numbers)
    data = {at: rows.data(cells) for at, cells in grid.columns.items()}
    levels = _levels(rows, sheet, data, bool(conventions.options.anonymous_headers))
    sections = section_columns(rows, numbers, aside_numbers)
    headers = [" ".join(texts) or None for texts in levels.values()]
    names = unique_names([*headers, *sections])
    named = dict(zip(levels, names, strict=False))
    filled = {} if sheet.declared else filled_down({at: data[at] for at in levels}, rows)
    if filled:
        text = "A label written once for its group was repeated on the group's other rows."
        notes = [*notes, Note(text, tuple(map(letter, filled)), code="filled_labels")]

    def read(at: int) -> TypedColumn:
        wanted = conventions.options.types.get(named[at]) or sheet.declared.get(at, ("", None))[1]
        own, aside = filled.get(at) or (data[at], grid.columns[at].at(rows.aside))
        source = ColumnInput(named[at], own, aside, conventions, wanted, row_numbers=numbers)
        typed = read_column(source)
        if typed.type == "text" and at not in filled and (across := grid.across.get(at)):
            source = replace(source, data=rows.data(across), aside=across.at(rows.aside))
            return replace(read_text(source), notes=typed.notes)
        return replace(typed, divisor=sheet.facts.divisor(at, layout.first_row or 0, layout.last_row or 0))

    slow_first = sorted(levels, key=lambda at: data[at].index is not None)
    done = dict(zip(slow_first, each(read, slow_first, len(numbers)), strict=True))
    titles, footnotes = (
        [text for row in lines for text in row.texts.values()] for lines in (rows.titles, rows.footnotes)
    )
    typed = [
        *with_scales(
            {named[at]: done[at] for at in levels}, numbers, [*filter(None, [sheet.name]), *titles], footnotes
        ).values()
    ]
    typed += [TypedColumn("text", *values) for values in sections.values()]
    places = [(letter(at), header, tuple(levels[at])) for at, header in zip(levels, headers, strict=True)]
    columns = [
        Column(name, header, column.type, column.data.null_count, place, column.unit, column.scale, texts)
        for name, (place, header, texts), column in zip(
            names, places + [("", None, ())] * len(sections), typed, strict=True
        )
    ]
    kinds = pa.array(list(rows.kinds.values()), pa.string())
    table = Table(
        sheet.name,
        columns,
        data=pa.table([*(column.data for column in typed), numbers], [*names, ROW]),
        aside=pa.table([*(column.aside for column in typed), aside_numbers, kinds], [*names, ROW, KIND]),
        cells=grid.raw,
        set_aside=rows.runs(),
        decisions={key: value for column in typed for key, value in column.decisions.items()}
        | _header_place(layout, sheet),
        title=" / ".join(" ".join(map(one_line, row.texts.values())) for row in rows.titles)[:_LONGEST_TITLE] or None,
        layout=layout,
    )
    return replace(
        table, notes=table_notes(table, rows, sheet, named, notes) + [n for column in typed for n in column.notes]
    )


def _levels(rows: Placement, sheet: Sheet, data: dict[int, Cells], anonymous: bool) -> dict[int, list[str]]:
    """Return the header's cells over each column that has data, or a name of its own rather than one merged over it."""
    if sheet.declared:
        return {at: list(filter(None, [one_line(name)])) for at, (name, _) in sheet.declared.items()}
    header = rows.header
    headed = {at for row in header for at in row.texts if row is header[-1] or at not in row.spans}
    positions = [at for at, cells in data.items() if at in headed or cells.blanks < len(cells)]
    levels = column_levels(_without_values(rows) if anonymous else header)
    return {at: levels.get(at, []) for at in positions or data}


def _without_values(rows: Placement) -> list[Row]:
    if any(row.role == "header" and row.evidence in ("given", "declared") for row in rows.layout.rows):
        return rows.header
    below = RowSample(rows.grid.rows(range(rows.start, rows.stop)[:_SAMPLE]), body=True)
    return [without_values(row, below) for row in rows.header]


def _header_place(layout: TableLayout, sheet: Sheet) -> dict[str, str | int | bool]:
    if not layout.header_rows:
        return {} if sheet.declared else {"header_row": 0}
    return {"header_row": layout.header_rows[0], "header_rows": layout.header_rows[-1] - layout.header_rows[0] + 1}
