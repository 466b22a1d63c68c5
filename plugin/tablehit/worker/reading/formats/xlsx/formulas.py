"""A worksheet's formulas: which of them total their column, and which have no saved result."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import count, whole
from tablehit.worker.reading.formats.column_formulas import MOST_A_COLUMN, MOST_A_SHEET, WrittenFormula, column_formulas
from tablehit.worker.reading.formats.facts import CellRange, ColumnFormula, DeclaredTable
from tablehit.worker.reading.formats.xlsx.cells import parse_range
from tablehit.worker.reading.formats.xlsx.xml import attributes_of, unescape
from tablehit.worker.reading.note_text import letter

_OTHER_CELLS = r"(?i)\b[A-Z]{1,3}\$?\d+\b(?:[^(]|$)|!|\[@|#This Row"
_PLACEHOLDER = r"^\s*(?:0+(?:\.0*)?)?\s*$"


class SheetFormulas:
    """The formulas of one worksheet, from the tables that `ChunkCells.formulas` describes."""

    def __init__(self, tables: list[pa.Table]) -> None:
        self.cells = pa.concat_tables(tables).combine_chunks()

    def of_columns(self, tables: Sequence[DeclaredTable]) -> dict[int, list[ColumnFormula]]:
        """Return, by row, those that read only their own column. Arrow first rules out nearly all of the others."""
        texts, origins = whole(self.cells["text"]), self._origins
        written = pc.not_equal(texts, "")
        likely = pa.repeat(False, len(texts))
        for column in pc.unique(self.cells["column"].filter(written)).to_pylist():
            here = pc.and_(written, pc.equal(whole(self.cells["column"]), column))
            likely = pc.replace_with_mask(likely, here, _may_read_only(letter(column), texts.filter(here)))
        chosen = self.cells.append_column("origin", origins).filter(likely.take(origins))
        counts = pc.value_counts(chosen["column"])
        crowded = counts.field(0).filter(pc.greater(counts.field(1), MOST_A_COLUMN))
        chosen = chosen.filter(pc.invert(pc.is_in(chosen["column"], crowded)))[:MOST_A_SHEET]
        return column_formulas(self._written(chosen, chosen["origin"]), tables)

    def all(self) -> Iterator[WrittenFormula]:
        return self._written(self.cells, self._origins)

    def uncalculated(self, *, trust_zeros: bool) -> pa.Table:
        """Return the formulas with no saved result. If none has any but 0, that is a placeholder too."""
        value = self.cells["value"]
        if not trust_zeros and pc.all(pc.match_substring_regex(value, _PLACEHOLDER), min_count=0).as_py():
            return self.cells
        return self.cells.filter(value.is_null())

    def arrays(self) -> list[CellRange]:
        """Return the ranges of several cells that array formulas fill."""
        tags = self.cells["tag"].filter(pc.match_substring(self.cells["tag"], "array")).to_pylist()
        ranges = (parse_range(attributes_of(tag).get("ref", "")) for tag in tags)
        return [cells for cells in ranges if cells and cells[:2] != cells[2:]]

    @cached_property
    def _origins(self) -> pa.Array:
        """For each formula, the index of the one that has its text: itself, unless it is shared."""
        own, texts = pa.arange(0, len(self.cells)), whole(self.cells["text"])
        if not count(borrowed := pc.equal(texts, "")):
            return own
        groups = pc.extract_regex(whole(self.cells["tag"]), r"""\ssi\s*=\s*["'](?P<group>\d+)""").flatten()[0]
        first = pc.index_in(groups, pc.if_else(borrowed, None, groups), skip_nulls=True).cast(pa.int64())
        return pc.coalesce(pc.if_else(borrowed, first, own), own)

    def _written(self, cells: pa.Table, origins: pa.Array) -> Iterator[WrittenFormula]:
        source = self.cells.take(origins)
        columns = cells["row"], cells["column"], source["text"], source["row"], source["column"]
        for row, column, text, *origin in zip(*(values.to_pylist() for values in columns), strict=True):
            yield WrittenFormula(row, column, unescape(text), (origin[0], origin[1]))


def _may_read_only(letters: str, texts: pa.Array) -> pa.Array:
    """Tell which formulas name a cell of this column or a table's column, and no other cell."""
    own = rf"(?i)\b{letters}\$?\d+"
    likely = pc.match_substring_regex(texts, rf"{own}|\[")
    others = pc.match_substring_regex(pc.replace_substring_regex(texts.filter(likely), own, ""), _OTHER_CELLS)
    return pc.replace_with_mask(likely, likely, pc.invert(others))
