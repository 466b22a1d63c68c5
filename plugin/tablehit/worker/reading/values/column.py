"""A column's type: the first kind of value that is proven on all its cells, or else text."""

from collections.abc import Callable
from dataclasses import replace

from tablehit.common.notes import Note
from tablehit.common.text import counted
from tablehit.errors import TablehitError
from tablehit.options import ColumnType
from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.dates import read_dates, read_times
from tablehit.worker.reading.values.numbers import read_numbers
from tablehit.worker.reading.values.shapes import FIGURES, Kind, Shape
from tablehit.worker.reading.values.typed import ColumnInput, ReadOutcome, TypedColumn
from tablehit.worker.reading.values.vocabulary import KEY_HEADER
from tablehit.worker.reading.values.words import read_booleans, read_text

_LONG = 10_000
_FLAGGED = Pattern(r"-?9[9.,]* [a-z]{1,3}")

READERS: tuple[tuple[Callable[[ColumnInput], ReadOutcome], tuple[ColumnType, ...]], ...] = (
    (read_booleans, ("boolean",)),
    (read_dates, ("date", "timestamp")),
    (read_times, ("time",)),
    (read_numbers, ("integer", "decimal", "float")),
)


def read_column(column: ColumnInput) -> TypedColumn:
    """Return a column in the first type that is proven on all its cells, or in the type asked for, or as text."""
    if column.wanted == "text" or (not column.wanted and _opens_with_words(column.data)):
        return read_text(column)
    for read, types in READERS:
        outcome = read(column) if column.wanted in (None, *types) else None
        if isinstance(outcome, Note):
            return replace(read_text(column), notes=[outcome])
        hopeless = (
            outcome and outcome.data.null_count == len(outcome.data) and column.mostly(lambda s: s.kind != Kind.MISSING)
        )
        if outcome and column.wanted in (None, outcome.type) and not hopeless:
            return replace(outcome, notes=outcome.notes + _unread_notes(column, outcome))
    if column.wanted:
        message = f'column "{column.name}" cannot be read as {column.wanted}. Give it another type in types.'
        raise TablehitError("invalid_argument", message)
    return replace(read_text(column), notes=_mixed_notes(column))


def _opens_with_words(cells: Cells) -> bool:
    """Tell whether the first sixteenth of a long column is all words, which rules out other types without a count."""
    if len(cells) < _LONG:
        return False
    head = cells.between(0, len(cells) // 16)
    return not head.blanks and all(shape.kind == Kind.WORD for shape in head.shape_counts)


def _unread_notes(column: ColumnInput, typed: TypedColumn) -> list[Note]:
    """Say how many cells hold something and yet got no value."""
    if typed.data.null_count == column.data.blanks:
        return []
    rows = column.unread(typed.data)
    noun = "number" if typed.type in ("integer", "decimal", "float") else typed.type
    return [
        column.note("unread_cells", f"has {counted(count(rows), 'cell')} with no {noun}, counted as missing.", rows)
    ]


def _mixed_notes(column: ColumnInput) -> list[Note]:
    """Say why a column of mostly figures is text, since it then sorts and compares as text."""
    if KEY_HEADER.search(column.name):
        return []
    if not column.mostly(lambda shape: shape.kind in FIGURES):
        flagged = column.count(lambda shape: shape.number) and column.mostly(lambda s: s.number or _is_flagged(s))
        return (
            [
                column.note(
                    "flagged_figures", "is text, since letters follow its figures.", column.data.mask(_is_flagged)
                )
            ]
            if flagged
            else []
        )
    if column.count(lambda shape: shape.kind == Kind.WORD):
        return [
            column.note(
                "figures_and_words",
                "is text, since it mixes figures with words.",
                column.data.mask(lambda s: s.kind == Kind.WORD),
            )
        ]
    if column.mostly(lambda shape: (shape.number and shape.number.bare) or (shape.date and not shape.date.has_date)):
        return []
    return [
        column.note("mixed_figures", "is text, since its figures cannot all be read in one way.", column.data.filled())
    ]


def _is_flagged(shape: Shape) -> bool:
    """Tell whether a shape is like `12.5 p`, as statistics offices mark a provisional figure."""
    return shape.kind == Kind.WORD and bool(_FLAGGED.fullmatch(shape.text))
