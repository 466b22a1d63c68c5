"""What every format is read into: columns of text at their places on a sheet."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from tablehit.common.notes import Note
from tablehit.errors import TablehitError
from tablehit.options import ColumnType, ReadLimits, ReadOptions

EPOCH_1900 = -25_569
EPOCH_1904 = -24_107
_BYTES_A_CELL = 4


class Merge(NamedTuple):
    """Rows count from 1 and columns from 0; both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass
class Sheet:
    name: str | None
    numbers: pa.Array
    """The file's number for each row, rising."""
    columns: dict[int, pa.Array | pa.ChunkedArray]
    stored: dict[int, pa.Array] = field(default_factory=dict)
    """Masks of the cells that were stored as numbers."""
    merges: list[Merge] = field(default_factory=list)
    unsaved: dict[int, list[int]] = field(default_factory=dict)
    """For each column, the rows of formulas with no saved value."""
    declared: dict[int, tuple[str, ColumnType | None]] = field(default_factory=dict)
    """Names and types, from a format that has a schema and so needs no layout."""


@dataclass
class Document:
    sheets: list[Sheet]
    notes: list[Note] = field(default_factory=list)
    decisions: dict[str, str | int | bool] = field(default_factory=dict)
    epoch: int = EPOCH_1900
    delimiter: str | None = None


def row_numbers(length: int, first: int = 1) -> pa.Array:
    return pa.arange(first, first + length).cast(pa.int32())


def check_size(rows: int, columns: int, limits: ReadLimits) -> None:
    if columns > limits.max_columns:
        message = f"it has {columns:,} columns, over the limit of {limits.max_columns:,}. Raise max_columns."
        raise TablehitError("limit_exceeded", message)
    if rows * columns * _BYTES_A_CELL > max(limits.max_file_bytes, 1 << 30):
        message = f"it spans {rows:,} rows by {columns:,} columns. Delete stray far cells, or raise max_file_bytes."
        raise TablehitError("limit_exceeded", message)


def check_unpacked(size: int, limits: ReadLimits) -> None:
    if size > limits.max_file_bytes:
        message = f"it unpacks to {size:,} bytes, over the limit of {limits.max_file_bytes:,}. Raise max_file_bytes."
        raise TablehitError("limit_exceeded", message)


def choose_sheets(sheets: Iterable[tuple[str, bool]], options: ReadOptions) -> tuple[list[str], list[Note]]:
    """The names to read, given each sheet's name and whether it is visible, and a note on those left out."""
    visible = dict(sheets)
    if options.sheet is not None:
        chosen = [name for name in visible if name.strip().casefold() == options.sheet.strip().casefold()]
        if not chosen:
            listed = ", ".join(f'"{name}"' for name in visible)
            raise TablehitError("invalid_argument", f'it has no sheet "{options.sheet}". Set sheet to one of {listed}.')
        return chosen, []
    hidden = [name for name, shown in visible.items() if not shown and not options.hidden_sheets]
    listed = ", ".join(f'"{name}"' for name in hidden)
    notes = [Note(f"Hidden sheets were left out ({listed}); set hidden_sheets to read them.")] if hidden else []
    return [name for name in visible if name not in hidden], notes
