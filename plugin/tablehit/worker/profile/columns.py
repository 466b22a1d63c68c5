"""What each column holds, worked out once for as long as its table is mapped."""

import weakref
from decimal import Decimal
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.protocol.describe import ColumnSummary, LongDescription, TableCells, TextRow
from tablehit.worker.arrays import by_frequency, each, whole
from tablehit.worker.profile.value_index import FEW_ROWS, Vocabulary, fold
from tablehit.worker.tables import Column, Table

_LISTED = 25
_LISTED_WITH_VARIANTS = 75
"""A filter must name every spelling, so more are shown."""
_SAMPLE = 1000
_LONGEST = 300

_profiles: dict[int, "TableProfile"] = {}


def cell_text(value: object) -> str:
    """Return a value as SQL would spell it, cut to a length that a prompt can bear."""
    text = format(value, "f") if isinstance(value, Decimal) else str(value)
    if isinstance(value, Decimal) and len(text.partition(".")[2]) > 2:  # one long value pads its whole column
        return text.rstrip("0").rstrip(".")
    if isinstance(value, bool):
        return text.lower()
    return text if len(text) <= _LONGEST else text[:_LONGEST] + "…"


def text_rows(table: pa.Table) -> list[TextRow]:
    """Return the table's rows as `cell_text` spells them, with None for a blank."""
    rows = zip(*(column.to_pylist() for column in table.columns), strict=True)
    return [[None if value is None else cell_text(value) for value in row] for row in rows]


class ColumnProfile:
    """Facts about one column, each worked out when it is first needed."""

    def __init__(self, column: Column, data: pa.ChunkedArray) -> None:
        self.column, self.data = column, data

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._values if self._is_countable else self.data)

    def prepare(self) -> object:
        """Work out now what every description needs."""
        return self.summary, self.column.type == "text" and self.vocabulary.folded

    @property
    def _is_countable(self) -> bool:
        return len(self.data) <= FEW_ROWS or pa.types.is_dictionary(self.data.type)

    @cached_property
    def _values(self) -> pa.Array:
        """The distinct values of the column, or of its sample, the most frequent first."""
        if pa.types.is_dictionary(self.data.type):
            return whole(self.data).dictionary
        return by_frequency(whole(self.data) if self._is_countable or not len(self.sample) else self.sample)

    @cached_property
    def sample(self) -> pa.Array:
        """Runs of values from all along the column, with no blanks; the whole of a short one."""
        data = self.data
        if len(data) > FEW_ROWS:
            runs = [data.slice(start, _SAMPLE // 10) for start in range(0, len(data), len(data) // 10)]
            data = pa.chunked_array([chunk for run in runs for chunk in run.chunks])
        if pa.types.is_dictionary(data.type):
            data = data.cast(data.type.value_type)
        return whole(data).drop_null()

    @cached_property
    def summary(self) -> ColumnSummary:
        summary: ColumnSummary = {"distinct": None, "values": [], "range": None, "variants": False}
        if self.column.null_count == len(self.data):
            return summary
        is_text = self.column.type == "text"
        if not is_text:
            summary["range"] = [cell_text(end) for end in _range(self.data)]
        if is_text or (self.column.type == "integer" and len(self.data[: 4 * _LISTED].unique()) <= _LISTED):
            top = self._values[:_LISTED_WITH_VARIANTS]
            summary["variants"] = is_text and _has_variants(top)
            top = top if summary["variants"] else top[:_LISTED]
            summary["distinct"] = len(self._values) if self._is_countable else None
            summary["values"] = [cell_text(value) for value in top.to_pylist()]
        return summary


def _has_variants(texts: pa.Array) -> bool:
    """Return whether any of these distinct texts differ only in case, accents, spacing or punctuation."""
    keys = pc.replace_substring_regex(fold(texts.cast(pa.string())), r"[\s_.,/']|(\pL)-", r"\1")
    return len(keys.unique()) < len(texts)


def _range(data: pa.ChunkedArray) -> list[object]:
    """Return the least and greatest value. Arrow cannot for 64-bit decimals, so their integers stand in."""
    if not pa.types.is_decimal64(data.type):
        return list(pc.min_max(data).as_py().values())
    ends = pc.min_max(pa.chunked_array([chunk.view(pa.int64()) for chunk in data.chunks])).as_py().values()
    return list(pa.array(ends, pa.int64()).view(data.type).to_pylist())


class TableProfile:
    """The profiles of a table's columns, by name."""

    def __init__(self, table: Table) -> None:
        self.columns = {column.name: ColumnProfile(column, table.data[at]) for at, column in enumerate(table.columns)}
        self.cells: dict[int, TableCells] = {}
        """The cells that were described, for each `most_cells` asked for."""
        self.long: LongDescription | None = None
        """The description of its long form, once that is known."""
        self._unprepared = table.data.num_rows > FEW_ROWS

    def prepare(self) -> None:
        """Profile long columns side by side, since Arrow's kernels release the GIL."""
        if self._unprepared:
            self._unprepared = False
            each(ColumnProfile.prepare, self.columns.values(), FEW_ROWS)


def profile_of(table: Table) -> TableProfile:
    """Return the table's profile, which is kept for as long as the table is."""
    if id(table) not in _profiles:
        _profiles[id(table)] = TableProfile(table)
        weakref.finalize(table, _profiles.pop, id(table))
    return _profiles[id(table)]
