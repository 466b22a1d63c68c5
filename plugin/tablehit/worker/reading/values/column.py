"""A column's type: the first kind of value that is proven on all its cells, or else text."""

from collections.abc import Callable
from dataclasses import replace

from tablehit.common.notes import Note
from tablehit.errors import TablehitError
from tablehit.options import ColumnType
from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.note_text import counted
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.dates import read_dates, read_times
from tablehit.worker.reading.values.numbers import read_numbers
from tablehit.worker.reading.values.shapes import FIGURES, Kind, Shape
from tablehit.worker.reading.values.typed import Source, Typed, Verdict
from tablehit.worker.reading.values.vocabulary import KEY_HEADER
from tablehit.worker.reading.values.words import read_booleans, read_text

_LONG = 10_000
_FLAGGED = Pattern(r"-?9[9.,]* [a-z]{1,3}")

KINDS: tuple[tuple[Callable[[Source], Verdict], tuple[ColumnType, ...]], ...] = (
    (read_booleans, ("boolean",)),
    (read_dates, ("date", "timestamp")),
    (read_times, ("time",)),
    (read_numbers, ("integer", "decimal", "float")),
)


def read_column(source: Source) -> Typed:
    if source.wanted == "text" or (not source.wanted and _opens_with_words(source.data)):
        return read_text(source)
    for read, types in KINDS:
        verdict = read(source) if source.wanted in (None, *types) else None
        if isinstance(verdict, Note):
            return replace(read_text(source), notes=[verdict])
        hopeless = (
            verdict and verdict.data.null_count == len(verdict.data) and source.mostly(lambda s: s.kind != Kind.MISSING)
        )
        if verdict and source.wanted in (None, verdict.type) and not hopeless:
            return replace(verdict, notes=verdict.notes + _unread(source, verdict))
    if source.wanted:
        message = f'column "{source.name}" cannot be read as {source.wanted}. Give it another type in types.'
        raise TablehitError("invalid_argument", message)
    return replace(read_text(source), notes=_mixed(source))


def _opens_with_words(cells: Cells) -> bool:
    """A sixteenth of a long column, all words, is more than any other type allows: no need to count the rest."""
    if len(cells) < _LONG:
        return False
    head = cells.between(0, len(cells) // 16)
    return not head.blanks and all(shape.kind == Kind.WORD for shape in head.census)


def _unread(source: Source, typed: Typed) -> list[Note]:
    if typed.data.null_count == source.data.blanks:
        return []
    rows = source.unread(typed.data)
    noun = "number" if typed.type in ("integer", "decimal", "float") else typed.type
    return [source.note(f"has {counted(count(rows), 'cell')} with no {noun}, counted as missing.", rows)]


def _mixed(source: Source) -> list[Note]:
    """Say why a column of mostly figures is text, since it then sorts and compares as text."""
    if KEY_HEADER.search(source.name):
        return []
    if not source.mostly(lambda shape: shape.kind in FIGURES):
        flagged = source.count(lambda shape: shape.number) and source.mostly(lambda s: s.number or _is_flagged(s))
        return (
            [source.note("is text, since letters follow its figures.", source.data.mask(_is_flagged))]
            if flagged
            else []
        )
    if source.count(lambda shape: shape.kind == Kind.WORD):
        return [
            source.note("is text, since it mixes figures with words.", source.data.mask(lambda s: s.kind == Kind.WORD))
        ]
    if source.mostly(lambda shape: (shape.number and shape.number.bare) or (shape.date and not shape.date.has_date)):
        return []
    return [source.note("is text, since its figures cannot all be read in one way.", source.data.filled())]


def _is_flagged(shape: Shape) -> bool:
    """`12.5 p`, as statistics offices mark a provisional figure."""
    return shape.kind == Kind.WORD and bool(_FLAGGED.fullmatch(shape.text))
