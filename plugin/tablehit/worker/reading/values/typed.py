"""The input and the output of each type's reader."""

from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note, Severity
from tablehit.options import ColumnType
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.note_text import examples
from tablehit.worker.reading.values.conventions import Conventions
from tablehit.worker.reading.values.shapes import Kind, Shape
from tablehit.worker.reading.values.vocabulary import KEY_HEADER

_MOST_ROWS = 20


@dataclass(frozen=True)
class TypedColumn:
    """A column's values in their type: those of the data rows, and those of the rows set aside."""

    type: ColumnType
    data: pa.Array
    aside: pa.Array
    unit: str | None = None
    notes: list[Note] = field(default_factory=list)
    decisions: dict[str, str | int | bool] = field(default_factory=dict)
    scale: int = 1
    """What to multiply the values by for full units."""
    divisor: int = 1
    """What the cells' format divides them by to show them, as `Facts.divisor` gives it."""
    in_full: bool = False
    """Each cell carried its own multiple, as `1.2M` does, so the values are in full units whatever a title says."""


@dataclass(frozen=True)
class ColumnInput:
    """A column to be typed. The proof rests on `data`; `aside` is converted along with it."""

    name: str
    data: Cells
    aside: Cells
    conventions: Conventions
    wanted: ColumnType | None = None
    """The type that an option or the file's schema asks for."""
    row_numbers: pa.Array | None = None
    """The file's number for each row of `data`."""

    def count(self, judge: Callable[[Shape], object]) -> int:
        """Return how many data rows have a shape that passes a test."""
        return sum(number for shape, number in self.data.shape_counts.items() if judge(shape))

    def mostly(self, judge: Callable[[Shape], object]) -> bool:
        """Tell whether over half of the cells that are not missing-value markers pass a test."""
        return 2 * self.count(judge) > self.count(lambda shape: shape.kind != Kind.MISSING)

    def unread(self, values: pa.Array) -> pa.Array:
        """Return a mask of the rows that hold something, yet got no value."""
        return pc.and_(values.is_null(), self.data.filled())

    def proves(self, values: pa.Array) -> bool:
        """Tell whether the cells left unread are markers and rare strays, and not values of another kind.

        Strays may be one cell in fifty, or a single word among ten. With a digit (`214B`) they are likelier to be
        real values, so one in a hundred; under a header such as `Room`, one in a thousand.
        """
        read = len(values) - values.null_count
        strays = self.count(lambda shape: shape.kind != Kind.MISSING) - read
        if self.wanted or strays * 1000 <= read:
            return True
        words = self.count(lambda shape: shape.kind == Kind.WORD and "9" not in shape.text)
        rare = strays * 50 <= read or (strays == 1 and read >= 9)
        return rare and (strays - words) * 100 <= read and not KEY_HEADER.search(self.name)

    def note(self, code: str, text: str, rows: pa.Array | None = None, *, severity: Severity = "caveat") -> Note:
        """Return a note on this column, with examples and row numbers from the rows of a mask."""
        quoted = () if rows is None else examples(self.data.distinct(rows))
        numbers = (
            [] if rows is None or self.row_numbers is None else self.row_numbers.filter(rows)[:_MOST_ROWS].to_pylist()
        )
        return Note(
            f'Column "{self.name}" {text}', (self.name,), quoted, code=code, severity=severity, rows=tuple(numbers)
        )


ReadOutcome = TypedColumn | Note | None
"""A type's reader takes a column, declines it, or declines it with a reason that the user should hear."""
