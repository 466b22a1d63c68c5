"""Notes on a table as a whole: what could mislead someone who adds it up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf

import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.common.text import counted
from tablehit.worker.reading.formats.sheet import Sheet
from tablehit.worker.reading.note_text import letter, rows_named
from tablehit.worker.reading.placement import Placement
from tablehit.worker.tables import ROW, Table

_MOST_ROWS = 20


@dataclass(frozen=True)
class _Read:
    table: Table
    rows: Placement
    sheet: Sheet
    names: dict[int, str]


def table_notes(table: Table, rows: Placement, sheet: Sheet, names: dict[int, str], detected: list[Note]) -> list[Note]:
    """Return the notes of a table's layout with their columns named, then those on the table as a whole.

    `names` has the name of each column, by its position on the sheet.
    """
    by_letter = {letter(at): name for at, name in names.items()}
    named = [replace(note, columns=tuple(by_letter[c] for c in note.columns if c in by_letter)) for note in detected]
    read = _Read(table, rows, sheet, names)
    return named + [note for step in (_names, _unsaved_formulas, _overlong_rows, _blank_labels) for note in step(read)]


def _names(read: _Read) -> Iterator[Note]:
    if not read.rows.header and not read.sheet.declared:
        yield Note(
            "There is no header row, so columns are named by position.", severity="detail", code="unnamed_columns"
        )
    if renamed := tuple(c.name for c in read.table.columns if c.header and c.name != c.header):
        yield Note("Columns with a repeated name were numbered.", renamed, severity="detail", code="renamed_columns")


def _unsaved_formulas(read: _Read) -> Iterator[Note]:
    """They look blank, so a row of nothing else is not even among the grid's rows."""
    rows = read.rows
    if not read.sheet.unsaved:
        return
    numbers = [0, *rows.grid.numbers.to_pylist(), inf]
    body, aside = (numbers[rows.start], numbers[rows.stop + 1]), {numbers[index + 1] for index in rows.roles}
    for at, unsaved in read.sheet.unsaved.items():
        found = sum(body[0] < number < body[1] and number not in aside for number in unsaved)
        if found and at in read.names:
            text = f'Column "{read.names[at]}" has {counted(found, "formula")} with no saved value, counted as missing.'
            yield Note(f"{text} Open the workbook and save it again.", (read.names[at],), code="unsaved_formulas")


def _overlong_rows(read: _Read) -> Iterator[Note]:
    """In a CSV file, cells past the header's end usually come from a delimiter inside an unquoted field."""
    table = read.table
    if read.sheet.name is None and len(read.rows.header) == 1:
        last = max(read.rows.header[0].spread)
        beyond = [name for at, name in read.names.items() if at > last]
        if beyond and table.data[beyond[0]].null_count:
            rows = table.data[ROW].filter(table.data[beyond[0]].is_valid()).to_pylist()
            text = f"There are more fields than headers in {rows_named(rows)}, so values there may have shifted."
            yield Note(text, code="extra_fields", rows=tuple(rows[:_MOST_ROWS]))
        elif beyond and len(table.data):
            text = "Every row has more fields than there are headers, so values may stand under the wrong name."
            yield Note(text, code="extra_fields")


def _blank_labels(read: _Read) -> Iterator[Note]:
    """Point out a first column that may have each label written once for its group, but shows no groups."""
    first, rows = read.table.columns[0], len(read.table.data)
    if first.type != "decimal" and max(2, rows / 3) <= first.null_count < rows - 1 and len(read.table.columns) > 2:
        values = read.table.data[first.name]
        if values[0].is_valid and len(pc.unique(values)) == rows - first.null_count + 1:
            text = f'Column "{first.name}" is often blank, which may mean "as above"; it was not filled in.'
            yield Note(text, (first.name,), code="blank_labels")
