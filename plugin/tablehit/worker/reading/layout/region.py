"""One table's place on a grid, and what the layout steps have decided about its rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.notes import Note
from tablehit.worker.arrays import all_but, where
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.reading.layout.header.column_names import column_names
from tablehit.worker.reading.layout.header.levels import Header
from tablehit.worker.reading.layout.row_sample import RowSample
from tablehit.worker.reading.note_text import examples, letter
from tablehit.worker.reading.values.shapes import Kind
from tablehit.worker.reading.values.vocabulary import KEY_HEADER

_SAMPLE = 40
_MOST_NOTED = 20


@dataclass(eq=False)
class TableRegion:
    """Rows `start` to `stop` of the grid. Those from the header's end are its body, and data unless set aside."""

    grid: Grid
    start: int
    stop: int
    header: Header
    aside: dict[int, str] = field(default_factory=dict)
    """The kind of each row of the body that is not data."""
    notes: list[Note] = field(default_factory=list)
    """Their `columns` are letters, since the columns have no names yet."""
    pointed_out: set[int] = field(default_factory=set)
    """The rows of data that a note already names as sums of others."""

    @property
    def body(self) -> range:
        return range(self.header.end, self.stop)

    @cached_property
    def names(self) -> dict[int, str]:
        return column_names(self.header.rows)

    @cached_property
    def sample(self) -> RowSample:
        """From the first rows, except that a column which starts later is judged on all its cells."""
        sample = RowSample(self.grid.rows(self.body[:_SAMPLE]), body=True)
        if len(self.body) > len(sample.rows):
            for at in self.columns.keys() - sample.figures.keys() - sample.words:
                numbers, words = (self.columns[at].count(kind) for kind in (Kind.NUMBER, Kind.WORD))
                if numbers >= max(2, 2 * words):
                    sample.figures[at] = Kind.NUMBER
        return sample

    @cached_property
    def columns(self) -> dict[int, Cells]:
        """The body's cells, in the columns that it uses."""
        parts = {at: cells.between(self.header.end, self.stop) for at, cells in self.grid.columns.items()}
        return {at: cells for at, cells in parts.items() if cells.blanks < len(cells)}

    @cached_property
    def titles(self) -> list[Row]:
        return self.grid.rows(range(self.start, self.header.top))

    def of_kind(self, kind: Kind) -> list[int]:
        return sorted(at for at, found in self.sample.figures.items() if found == kind)

    def found(self, mask: pa.Array) -> list[int]:
        """The rows that a mask over the body selects, less those already set aside."""
        return [index for at in where(mask) if (index := at + self.header.end) not in self.aside]

    def single_cell_rows(self) -> list[int]:
        if sum(not cells.blanks for cells in self.columns.values()) > 1:
            return []
        return self.found(pc.equal(self.grid.widths[self.header.end : self.stop], 1))

    def data_mask(self) -> pa.Array:
        return all_but(len(self.body), (index - self.header.end for index in self.aside))

    def starts_like_a_record(self, row: Row) -> bool:
        """Whether its first text is also in that column of an early row that has figures or all the usual cells."""
        table, early = self.sample, self.grid.rows(self.body[:_SAMPLE])
        return any(
            table.matches(other) or (not other.single_cell and table.always <= other.texts.keys())
            for other in early
            if other is not row and other.texts.get(row.first) == row.texts[row.first]
        )

    def ends_a_block(self, row: Row) -> bool:
        after = row.index + 1
        return after == self.stop or after in self.aside or self.grid.gaps[after].as_py()

    def is_dated(self, row: Row) -> bool:
        """A row with a date of its own is a record of something that happened."""
        return any(row.shapes[at].kind == Kind.DATE for at in self.sample.matches(row))

    def is_key(self, at: int) -> bool:
        """Return whether a column's name says that its numbers are codes. `No.` may as well head a count."""
        name = self.names.get(at, "")
        return bool(KEY_HEADER.search(name)) and not name.lower().endswith(("no", "no."))

    def add_note(
        self, code: str, text: str, rows: Iterable[int] = (), quoted: Iterable[str] = (), columns: Iterable[int] = ()
    ) -> None:
        """Note something about these rows of the file and columns of the grid."""
        letters = tuple(map(letter, columns))
        self.notes.append(Note(text, letters, examples(quoted), code=code, rows=tuple(islice(rows, _MOST_NOTED))))
