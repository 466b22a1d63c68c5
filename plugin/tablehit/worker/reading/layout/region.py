"""One table's place on a grid, and what the layout steps have decided about its rows."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import all_but, where
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.reading.layout.header.column_names import column_names
from tablehit.worker.reading.layout.header.levels import Header
from tablehit.worker.reading.layout.row_sample import Profile
from tablehit.worker.reading.values.shapes import Kind

_SAMPLE = 40


class Remark(NamedTuple):
    """A note whose columns have no names yet."""

    text: str
    columns: tuple[int, ...] = ()
    examples: tuple[str, ...] = ()
    caveat: bool = True


@dataclass(eq=False)
class TableRegion:
    """Rows `start` to `stop` of the grid. Those from the header's end are its body, and data unless set aside."""

    grid: Grid
    start: int
    stop: int
    header: Header
    aside: dict[int, str] = field(default_factory=dict)
    """The kind of each row of the body that is not data."""
    remarks: list[Remark] = field(default_factory=list)
    pointed_out: set[int] = field(default_factory=set)
    """The rows of data that a remark already names as sums of others."""

    @property
    def body(self) -> range:
        return range(self.header.end, self.stop)

    @cached_property
    def names(self) -> dict[int, str]:
        return column_names(self.header.rows)

    @cached_property
    def profile(self) -> Profile:
        """From the first rows, except that a column which starts later is judged on all its cells."""
        profile = Profile(self.grid.rows(self.body[:_SAMPLE]), body=True)
        if len(self.body) > len(profile.rows):
            for at in self.columns.keys() - profile.figures.keys() - profile.words:
                numbers, words = (self.columns[at].count(kind) for kind in (Kind.NUMBER, Kind.WORD))
                if numbers >= max(2, 2 * words):
                    profile.figures[at] = Kind.NUMBER
        return profile

    @cached_property
    def columns(self) -> dict[int, Cells]:
        """The body's cells, in the columns that it uses."""
        parts = {at: cells.between(self.header.end, self.stop) for at, cells in self.grid.columns.items()}
        return {at: cells for at, cells in parts.items() if cells.blanks < len(cells)}

    @cached_property
    def titles(self) -> list[Row]:
        return self.grid.rows(range(self.start, self.header.top))

    def of_kind(self, kind: Kind) -> list[int]:
        return sorted(at for at, found in self.profile.figures.items() if found == kind)

    def found(self, mask: pa.Array) -> list[int]:
        """The rows that a mask over the body selects, less those already set aside."""
        return [index for at in where(mask) if (index := at + self.header.end) not in self.aside]

    def lone_rows(self) -> list[int]:
        if sum(not cells.blanks for cells in self.columns.values()) > 1:
            return []
        return self.found(pc.equal(self.grid.widths[self.header.end : self.stop], 1))

    def data_mask(self) -> pa.Array:
        return all_but(len(self.body), (index - self.header.end for index in self.aside))

    def starts_like_a_record(self, row: Row) -> bool:
        """Whether its first text is also in that column of an early row that has figures or all the usual cells."""
        table, early = self.profile, self.grid.rows(self.body[:_SAMPLE])
        return any(
            table.matches(other) or (not other.lone and table.always <= other.texts.keys())
            for other in early
            if other is not row and other.texts.get(row.first) == row.texts[row.first]
        )

    def ends_a_block(self, row: Row) -> bool:
        after = row.index + 1
        return after == self.stop or after in self.aside or self.grid.gaps[after].as_py()

    def is_dated(self, row: Row) -> bool:
        """A row with a date of its own is a record of something that happened."""
        return any(row.shapes[at].kind == Kind.DATE for at in self.profile.matches(row))
