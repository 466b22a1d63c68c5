"""Takes out of a file all that an asker may not see, before any job has it.

A restricted table is built anew from what is allowed, so a field that is added to `Table` is left out of it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.common.restriction import Access, column_key
from tablehit.common.series.restricting import bare_title
from tablehit.common.text import listing
from tablehit.options import TableLayout
from tablehit.worker.arrays import by_frequency, each, index_type, whole
from tablehit.worker.shapes import names_of
from tablehit.worker.tables import KIND, ROW, Column, ParsedFile, Table

_FEW_ROWS = 5
"""A note that lists fewer rows than this lists all that it is about."""


class Restricted(NamedTuple):
    """What an asker may see of a file."""

    parsed: ParsedFile
    wholes: list[Table]
    """The table that each of its tables was cut from."""


def restrict(parsed: ParsedFile, access: Access) -> Restricted:
    """Return the visible part of each table that has the columns which `access` names, and any other to show."""
    wholes = [
        table
        for table in parsed.tables
        if access.fits(map(names_of, table.columns)) and _visible_columns(table, access)
    ]
    return Restricted(ParsedFile(parsed.sha256, 0, [_visible(table, access) for table in wholes]), wholes)


def _visible_columns(table: Table, access: Access) -> list[Column]:
    return [c for c in table.columns if not access.hides(names_of(c), is_of_headings=not c.letter)]


def _visible(table: Table, access: Access) -> Table:
    columns = _visible_columns(table, access)
    names = [column.name for column in columns]
    data, aside = table.data.select([*names, ROW]), table.aside.select([*names, ROW, KIND])
    layout = TableLayout(sheet=table.layout.sheet, header_rows=table.layout.header_rows)
    if access.where:  # totals and parents are made of other rows too
        data, aside = _only(data, _allowed_rows(table, access)), _only(aside, pa.repeat(False, aside.num_rows))
    else:
        shown = set(aside[ROW].to_pylist())
        layout = replace(layout, rows=tuple(replace(row, label=None) for row in table.layout.rows if row.row in shown))
    numbers = [*data[ROW].chunks, *aside[ROW].chunks, pa.array(layout.header_rows or (), pa.int32())]
    letters = [letter for letter in table.cells.column_names if letter in {column.letter for column in columns}]
    hidden = {column.letter for column in table.columns if column not in columns}
    cells = table.cells.select([ROW, *(letter for letter in letters if letter not in hidden)])
    return Table(
        table.sheet,
        [_recounted(column, data, hidden) for column in columns],
        data,
        aside,
        _only(cells, pc.is_in(cells[ROW], pa.concat_arrays(numbers))),
        notes=list(dict.fromkeys(_notes(table, columns, access, data[ROW]))),
        decisions={name: value for name, value in table.decisions.items() if name != "sheet"},
        title=bare_title(table.title),
        layout=layout,
    )


def _recounted(column: Column, data: pa.Table, hidden_letters: set[str]) -> Column:
    letter = "" if column.letter in hidden_letters else column.letter
    return replace(column, null_count=data[column.name].null_count, letter=letter)


def _allowed_rows(table: Table, access: Access) -> pa.Array:
    """Return a mask of the rows that pass every condition, on every column that has its name."""
    mask = pa.repeat(True, table.data.num_rows)
    for name, values in access.where:
        for column in (column for column in table.columns if name in map(column_key, names_of(column))):
            mask = pc.and_(mask, _holds_one_of(whole(table.data[column.name]), values))
    return mask


def _holds_one_of(cells: pa.Array, values: tuple[str, ...]) -> pa.Array:
    if pa.types.is_dictionary(cells.type):
        return _holds_one_of(cells.dictionary, values).take(cells.indices).fill_null(False)
    if pa.types.is_integer(cells.type):
        numbers = [int(value) for value in values if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value)]
        return pc.is_in(cells.cast(pa.int64()), pa.array(numbers, pa.int64()))
    return pc.is_in(cells.cast(pa.large_string()), pa.array(values, pa.large_string()))


def _only(rows: pa.Table, mask: pa.Array | pa.ChunkedArray) -> pa.Table:
    """Return the rows that a mask selects. Each dictionary is made again, since it lists the other rows' values."""
    mask = whole(mask)
    if rows.num_rows and mask.true_count == rows.num_rows:
        return rows

    def selected(column: pa.ChunkedArray) -> pa.Array:
        values = whole(column).filter(mask)
        if not pa.types.is_dictionary(values.type):
            return values
        used = by_frequency(values.indices)
        indices = pc.index_in(values.indices, used).cast(index_type(len(used)))
        return pa.DictionaryArray.from_arrays(indices, values.dictionary.take(used), safe=False)

    return pa.table(each(selected, rows.columns, rows.num_rows), names=rows.column_names)


def _notes(table: Table, columns: list[Column], access: Access, rows: pa.ChunkedArray) -> Iterator[Note]:
    """Yield that rows are withheld, then the reader's caveats with nothing that they quote or count."""
    names = [column.name for column in columns]
    if access.where:
        by = [c.name for c in columns if not dict(access.where).keys().isdisjoint(map(column_key, names_of(c)))]
        chosen = f", chosen by {listing(by, 3)}" if by else ""
        yield Note(f"This covers only the rows that the asker may see{chosen}.", code="asker_rows")
    hidden = [
        name.casefold()
        for column in table.columns
        if column not in columns and column.letter
        for name in names_of(column)
    ]
    for note in (note for note in table.notes if note.severity != "detail"):
        own = tuple(name for name in note.columns if name in names)
        if note.columns and not own:
            continue
        if access.where and 0 < len(note.rows) < _FEW_ROWS and not pc.any(pc.is_in(rows, pa.array(note.rows))).as_py():
            continue
        text = note.text
        for name in names:
            text = text.replace(name, "")
        is_telling = re.search(r'\d|"', text) or any(name in note.text.casefold() for name in hidden)
        subject = listing(own, 3) or "the table"
        vague = f"The file has a caveat on {subject} ({note.code.replace('_', ' ')}), whose details are withheld."
        yield Note(vague if is_telling else note.text, own, code=note.code, severity=note.severity)
