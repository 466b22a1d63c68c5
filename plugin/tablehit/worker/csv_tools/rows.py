"""Some data rows of one table, as the text that the file holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.text import listing
from tablehit.errors import TablehitError
from tablehit.worker.arrays import blanks_as_nulls, gather, is_ascii, text_bytes, whole
from tablehit.worker.catalog import Catalog, NamedTable
from tablehit.worker.tables import ROW, Column

_SPACES = "".join(filter(str.isspace, map(chr, range(128))))


@dataclass(frozen=True)
class Rows:
    """A selection of one table's data rows."""

    named: NamedTable
    places: pa.Array | None = None
    """Indices into the table's data rows; None is all of them. Only the columns that are used get copied."""

    @classmethod
    def of(cls, catalog: Catalog, table: str | None) -> "Rows":
        """Return all rows of the file's only table, or of the one with that name or on that sheet."""
        tables = catalog.tables
        found = [e for e in tables if e.name == table] or [e for e in tables if table in (None, e.table.sheet)]
        if len(found) != 1:
            raise TablehitError("invalid_argument", f"Set table to one of this file's: {_names(tables)}.")
        return cls(found[0])

    def __len__(self) -> int:
        return len(self.named.table.data if self.places is None else self.places)

    def take(self, indices: pa.Array) -> "Rows":
        return Rows(self.named, indices if self.places is None else self.places.take(indices))

    def where(self, mask: pa.Array) -> "Rows":
        return self.take(pc.indices_nonzero(mask))

    def column(self, name: str) -> Column:
        """Find a column by its name, or else by its header."""
        columns = self.named.table.columns
        found = [c for c in columns if c.name == name] or [c for c in columns if c.header == name]
        if not found:
            raise TablehitError("invalid_argument", f'There is no column "{name}". There are: {_names(columns)}.')
        return found[0]

    def map_text(self, column: Column, function: Callable[[pa.Array], pa.Array]) -> pa.Array:
        """Apply `function` to a column's text, in which a missing cell is empty. Repeated text is computed once."""
        cells = self._cells(column)
        if not pa.types.is_dictionary(cells.type) or len(cells.dictionary) >= len(cells):
            return function(_filled(cells))
        if not cells.null_count:
            return gather(function(_filled(cells.dictionary)), cells.indices)
        texts = pa.concat_arrays([_filled(cells.dictionary), pa.array([""])])
        return gather(function(texts), cells.indices.cast(pa.int32()).fill_null(len(texts) - 1))

    def text(self, column: Column) -> pa.Array:
        """Return a column's original text."""
        return self.map_text(column, lambda text: text)

    def typed(self, name: str) -> pa.Array:
        """Return a column as the reader typed it, or `_row`."""
        values = self.named.table.data[name]
        return whole(values if self.places is None else values.take(self.places))

    def lists(self, columns: list[Column]) -> list[list[str]]:
        """Return the rows as lists of text. It makes a Python object of each cell, so it is for a page only."""
        return [list(row) for row in zip(*(self.text(column).to_pylist() for column in columns), strict=True)]

    def _cells(self, column: Column) -> pa.Array:
        if not column.letter:
            return self.typed(column.name)
        cells, places = self.named.table.cells[column.letter], self._in_cells
        return whole(cells.slice(places, len(self)) if isinstance(places, int) else cells.take(places))

    @cached_property
    def _in_cells(self) -> "int | pa.Array":
        """Each row's index in `Table.cells`, or just the first when they follow one another, as they mostly do."""
        wanted, held = self.named.table.data[ROW], self.named.table.cells[ROW]
        first = max(pc.index(held, wanted[0]).as_py(), 0) if len(wanted) else 0
        if not held.slice(first, len(wanted)).equals(wanted):
            return pc.index_in(self.typed(ROW), value_set=whole(held))
        return first if self.places is None else pc.add(self.places.cast(pa.int64()), first)


def _names(named: list[Column] | list[NamedTable]) -> str:
    return listing([f'"{item.name[:80]}"' for item in named], 50, count_rest=False)


def trimmed(text: pa.Array) -> pa.Array:
    """Return text without the spaces around each cell; a blank cell is null."""
    if not is_ascii(text) or text_bytes(text).find_first_of(_SPACES) >= 0:
        text = pc.utf8_trim_whitespace(text)
    return blanks_as_nulls(text)


def _filled(cells: pa.Array) -> pa.Array:
    text = cells if cells.type == pa.string() else cells.cast(pa.string())
    return text.fill_null("") if text.null_count else text
