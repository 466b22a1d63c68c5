"""A file once it is read: what the reader makes, the cache stores and the engine queries."""

from dataclasses import dataclass, field

import pyarrow as pa

from tablehit.common.notes import Note
from tablehit.options import ColumnType, TableLayout

ROW = "_row"
KIND = "_kind"


@dataclass(frozen=True)
class Column:
    """One column of a table."""

    name: str
    header: str | None
    type: ColumnType
    null_count: int
    letter: str
    """The column of `Table.cells` that it was read from; empty for one made of the headings within a table."""
    unit: str | None = None
    """A currency, `%` (the values are fractions) or another unit that its cells or their format carried."""
    scale: int = 1
    """What to multiply its values by for full units: 1000 under a title such as "in thousands"."""
    levels: tuple[str, ...] = ()
    """Its header's cells from the top down, those that span it included: `("2024", "Revenue", "EUR")`."""


@dataclass(frozen=True)
class RowRun:
    """A run of the file's rows that are not data."""

    kind: str
    """A `Role` other than `data`."""
    first_row: int
    last_row: int
    text: str


@dataclass(frozen=True)
class Table:
    """One table of a sheet: its typed data, and what the reader left out of it."""

    sheet: str | None
    columns: list[Column]
    data: pa.Table
    """The data rows in file order: `columns`, typed, then `_row` (int32, the place in the file, from 1).

    Repeated text may be dictionary-encoded, with one dictionary for the whole column: just the values that it holds,
    the most frequent first.
    """
    aside: pa.Table
    """The rows set aside that hold figures (totals and the like): the columns of `data`, then `_kind`."""
    cells: pa.Table
    """The sheet's non-blank rows as text, untrimmed: `_row`, then `A`, `B` and so on. Shared by a sheet's tables."""
    set_aside: list[RowRun] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    decisions: dict[str, str | int | bool] = field(default_factory=dict)
    """What the reader settled, under the names of the `ReadOptions` that override it."""
    title: str | None = None
    """The lines above its header, joined."""
    layout: TableLayout = field(default_factory=TableLayout)
    """Where it lies and what each of its rows is."""

    @property
    def doubts(self) -> list[Note]:
        """The notes that say where its layout may be wrong. A review, or a given layout, settles them."""
        return [note for note in self.notes if note.text in self.layout.doubts]


@dataclass(frozen=True, eq=False)
class ParsedFile:
    """Every table of one file. It holds no file name, since files with the same content share it."""

    sha256: str
    size: int
    tables: list[Table]
