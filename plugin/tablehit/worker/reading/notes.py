"""Notes on a table as a whole: what could mislead someone who adds it up."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.common.text import counted
from tablehit.worker.reading.formats.sheet import Sheet
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.note_text import examples, letter, rows_named
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.vocabulary import KEY_HEADER
from tablehit.worker.tables import ROW, Table

_SCALE = Pattern(
    r"(?i)单位\s*[:：]\s*\W?\s*(?:人民币)?[十百千万亿]\w*"
    r"|\b(?:in|en) (?:[$£€] ?|\w{3} )?(?:thousands|millions|billions|milliers|tsd|mio)\b"
    r"|[$£€] ?(?:'?000|thousands?|millions?|billions?|m|bn)\b"
    r"|\((?:thousands|millions|billions|'?000s?)\)|^(?:thousand|million)s? \w+"
)


@dataclass(frozen=True)
class _Read:
    table: Table
    region: TableRegion
    sheet: Sheet
    names: dict[int, str]
    """Each column's name, by its position on the sheet."""

    @cached_property
    def amounts(self) -> tuple[str, ...]:
        numbers = (c.name for c in self.table.columns if c.type in ("integer", "decimal", "float"))
        return tuple(name for name in numbers if not KEY_HEADER.search(name))


def table_notes(table: Table, region: TableRegion, sheet: Sheet, names: dict[int, str]) -> list[Note]:
    """Return the notes on a table as a whole. `names` has the name of each column, by its position on the sheet."""
    read = _Read(table, region, sheet, names)
    steps = (_header, _from_layout, _scale, _unsaved_formulas, _overlong_rows, _ditto)
    return [note for step in steps for note in step(read)]


def _header(read: _Read) -> Iterator[Note]:
    header = read.region.header
    if not header.rows and not read.sheet.declared:
        yield Note(
            "No header row was found, so columns are named by position; set header_row if there is one.",
            severity="caveat" if header.doubtful else "detail",
            code="no_header",
        )
    elif header.doubtful:
        yield Note(
            f"Row {header.rows[0].number} was taken for the header, not data; set header_row if that is wrong.",
            code="doubtful_header",
            rows=(header.rows[0].number,),
        )
    if renamed := tuple(c.name for c in read.table.columns if c.header and c.name != c.header):
        yield Note("Columns with a repeated name were numbered.", renamed, severity="detail", code="renamed_columns")


def _from_layout(read: _Read) -> Iterator[Note]:
    names = {letter(at): name for at, name in read.names.items()}
    for note in read.region.notes:
        yield replace(note, columns=tuple(names[column] for column in note.columns if column in names))


def _scale(read: _Read) -> Iterator[Note]:
    found = [match[0] for row in read.region.titles for text in row.texts.values() if (match := _SCALE.search(text))]
    if found and read.amounts:
        yield Note(
            "Figures are as written, on the scale that the title gives.", read.amounts, examples(found), code="scale"
        )


def _unsaved_formulas(read: _Read) -> Iterator[Note]:
    """They look blank, so a row of nothing else is not even among the grid's rows."""
    region = read.region
    if not read.sheet.unsaved:
        return
    numbers = [0, *region.grid.numbers.to_pylist(), inf]
    body, aside = (numbers[region.header.end], numbers[region.stop + 1]), {numbers[index + 1] for index in region.aside}
    for at, rows in read.sheet.unsaved.items():
        found = sum(body[0] < number < body[1] and number not in aside for number in rows)
        if found and at in read.names:
            text = f'Column "{read.names[at]}" has {counted(found, "formula")} with no saved value, counted as missing.'
            yield Note(f"{text} Open the workbook and save it again.", (read.names[at],), code="unsaved_formulas")


def _overlong_rows(read: _Read) -> Iterator[Note]:
    """In a CSV file, cells past the header's end usually come from a delimiter inside an unquoted field."""
    table = read.table
    if read.sheet.name is None and read.region.header.rows:
        last = max(read.region.names)
        beyond = [name for at, name in read.names.items() if at > last]
        if beyond and table.data[beyond[0]].null_count:
            rows = table.data[ROW].filter(table.data[beyond[0]].is_valid()).to_pylist()
            yield Note(
                f"There are more fields than headers in {rows_named(rows)}, so values there may have shifted.",
                code="extra_fields",
                rows=tuple(rows[:20]),
            )
        elif beyond and len(table.data):
            yield Note(
                "Every row has more fields than there are headers, so values may stand under the wrong name.",
                code="extra_fields",
            )


def _ditto(read: _Read) -> Iterator[Note]:
    """A label written only on the first row of its group looks just like a blank, so it is not filled in."""
    first, rows = read.table.columns[0], len(read.table.data)
    if first.type != "decimal" and max(2, rows / 3) <= first.null_count < rows - 1 and len(read.table.columns) > 2:
        values = read.table.data[first.name]
        if values[0].is_valid and len(pc.unique(values)) == rows - first.null_count + 1:
            yield Note(
                f'Column "{first.name}" is often blank, which may mean "as above"; it was not filled in.',
                (first.name,),
                code="blank_labels",
            )
