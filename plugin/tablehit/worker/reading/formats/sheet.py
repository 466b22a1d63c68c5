"""What every format is read into: columns of text at their places on a sheet."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pyarrow as pa

from tablehit.common.notes import Note
from tablehit.errors import TablehitError
from tablehit.options import ColumnType, ReadLimits, ReadOptions
from tablehit.worker.reading.formats.facts import CellRange, Facts

EPOCH_1900 = -25_569
EPOCH_1904 = -24_107
_ARROW_CELL_BYTES = 4
_CALAMINE_CELL_BYTES = 32


@dataclass
class Sheet:
    """The cells of one sheet as text, by column position (from 0), and what the file says about them."""

    name: str | None
    numbers: pa.Array
    """The file's number for each row, rising."""
    columns: dict[int, pa.Array | pa.ChunkedArray]
    stored: dict[int, pa.Array] = field(default_factory=dict)
    """Masks of the cells that were stored as numbers or as lengths of time."""
    merges: list[CellRange] = field(default_factory=list)
    unsaved: dict[int, list[int]] = field(default_factory=dict)
    """For each column, the rows of formulas with no saved value that could not be calculated."""
    declared: dict[int, tuple[str, ColumnType | None]] = field(default_factory=dict)
    """Names and types, from a format that has a schema and so needs no layout."""
    facts: Facts = field(default_factory=Facts)


@dataclass
class Spreadsheet:
    """A whole file in any format: its sheets, and what was decided in reading them."""

    sheets: list[Sheet]
    notes: list[Note] = field(default_factory=list)
    decisions: dict[str, str | int | bool] = field(default_factory=dict)
    """What was settled for the whole file, under the names of the `ReadOptions` that override it."""
    epoch: int = EPOCH_1900
    """Day 0 of its date serials, in days from 1970."""

    @property
    def delimiter(self) -> str | None:
        """The character between a text file's fields, if it has one."""
        name = self.decisions.get("delimiter")
        return None if name is None else "\t" if name == "tab" else str(name)


def row_numbers(length: int, first: int = 1) -> pa.Array:
    """Return `length` consecutive row numbers."""
    return pa.arange(first, first + length).cast(pa.int32())


def check_size(rows: int, columns: int, limits: ReadLimits) -> None:
    """Refuse a sheet with too many columns, or too many cells to hold."""
    if columns > limits.max_columns:
        message = f"it has {columns:,} columns, over the limit of {limits.max_columns:,}. Raise max_columns."
        raise TablehitError("limit_exceeded", message)
    check_allocation(rows * columns * _ARROW_CELL_BYTES, rows, columns, limits, "raise max_file_bytes")


def check_span(rows: int, columns: int, written: int, limits: ReadLimits) -> None:
    """Refuse a sheet that is too sparse for calamine, which allocates its whole rectangle for the `written` cells."""
    check_allocation((rows * columns - written) * _CALAMINE_CELL_BYTES, rows, columns, limits, "save it as XLSX")


def check_allocation(size: int, rows: int, columns: int, limits: ReadLimits, remedy: str) -> None:
    """Refuse a sheet whose cells would take more bytes than the limits allow."""
    if size > max(limits.max_file_bytes, 1 << 30):
        message = f"it spans {rows:,} rows by {columns:,} columns. Delete stray far cells, or {remedy}."
        raise TablehitError("limit_exceeded", message)


def check_unpacked(size: int, limits: ReadLimits) -> None:
    """Refuse content that unpacks to more than `max_file_bytes`."""
    if size > limits.max_file_bytes:
        message = f"it unpacks to {size:,} bytes, over the limit of {limits.max_file_bytes:,}. Raise max_file_bytes."
        raise TablehitError("limit_exceeded", message)


def choose_sheets(sheets: Iterable[tuple[str, bool]], options: ReadOptions) -> tuple[list[str], list[Note]]:
    """Return the names to read, and a note on those left out, given each sheet's name and whether it is visible."""
    visible = dict(sheets)
    if options.sheet is not None:
        chosen = [name for name in visible if name.strip().casefold() == options.sheet.strip().casefold()]
        if not chosen:
            listed = ", ".join(f'"{name}"' for name in visible)
            raise TablehitError("invalid_argument", f'it has no sheet "{options.sheet}". Set sheet to one of {listed}.')
        return chosen, []
    hidden = [name for name, shown in visible.items() if not shown and not options.hidden_sheets]
    listed = ", ".join(f'"{name}"' for name in hidden)
    note = Note(f"Hidden sheets were left out ({listed}); set hidden_sheets to read them.", code="hidden_sheets")
    return [name for name in visible if name not in hidden], [note] if hidden else []
