"""A column's type: the first kind of value that is proven on all its cells, or else text."""

from collections.abc import Callable
from dataclasses import replace

import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.common.text import counted
from tablehit.errors import TablehitError
from tablehit.options import NUMBER_TYPES, ColumnType
from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.dates.column import read_dates, read_times
from tablehit.worker.reading.values.leniency import with_qualified_figures, with_words_as_missing
from tablehit.worker.reading.values.numbers.column import read_numbers
from tablehit.worker.reading.values.numbers.durations import read_durations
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
    (read_durations, ("decimal", "float")),
    (read_numbers, NUMBER_TYPES),
)


def read_column(column: ColumnInput) -> TypedColumn:
    """Return a column in the first type that is proven on all its cells, or in the type asked for, or as text."""
    if column.wanted == "text" or (not column.wanted and _opens_with_words(column.data)):
        return read_text(column)
    lenient = with_qualified_figures(column)
    if lenient and isinstance(typed := _first_proven(lenient[0]), TypedColumn):
        said = column.count(lambda shape: shape.upper_bound) == typed.data.null_count - column.data.blanks
        return replace(typed, notes=[*typed.notes, *lenient[1], *([] if said else _unread_notes(column, typed))])
    outcome = _first_proven(column)
    if outcome is None and not column.wanted and (marked := with_words_as_missing(lenient[0] if lenient else column)):
        outcome = _first_proven(marked)
        if lenient and isinstance(outcome, TypedColumn):
            outcome = replace(outcome, notes=outcome.notes + lenient[1])
    if isinstance(outcome, TypedColumn):
        return replace(outcome, notes=outcome.notes + _unread_notes(column, outcome))
    if column.wanted:
        message = f'column "{column.name}" cannot be read as {column.wanted}. Give it another type in types.'
        raise TablehitError("invalid_argument", message)
    text = read_text(column)
    return replace(text, notes=text.notes + ([outcome] if outcome else _mixed_notes(column)))


def _first_proven(column: ColumnInput) -> ReadOutcome:
    """Return the outcome of the first reader that takes a column, or that has a reason not to."""
    for read, types in READERS:
        outcome = read(column) if column.wanted in (None, *types) else None
        if isinstance(outcome, Note):
            return outcome
        if outcome and column.wanted in (None, outcome.type):
            nothing_read = outcome.data.null_count == len(outcome.data)
            if not (nothing_read and column.mostly(lambda shape: shape.kind != Kind.MISSING)):
                return outcome
    return None


def _opens_with_words(cells: Cells) -> bool:
    """Tell whether the first sixteenth of a long column is all words, which rules out other types without a count."""
    if len(cells) < _LONG:
        return False
    head = cells.between(0, len(cells) // 16)
    if head.blanks or not all(map(_is_plain_word, head.shape_counts)):
        return False
    return len(head.shape_counts) > 2 or not any(shape.kind in FIGURES for shape in cells.shapes)  # else, markers


def _is_plain_word(shape: Shape) -> bool:
    return shape.kind == Kind.WORD and not (shape.duration or shape.qualified or shape.upper_bound)


def _unread_notes(column: ColumnInput, typed: TypedColumn) -> list[Note]:
    """Say how many cells hold something and yet got no value."""
    if typed.data.null_count == column.data.blanks:
        return []
    rows = column.unread(typed.data)
    if any(note.code == "missing_value_code" for note in typed.notes):  # those have their own note
        rows = pc.and_not(rows, column.data.mask(lambda shape: shape.number).fill_null(False))
    if not count(rows):
        return []
    noun = "number" if typed.type in NUMBER_TYPES else typed.type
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
