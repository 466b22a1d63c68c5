"""A sheet's non-blank rows: whole columns for Arrow, and single rows for the layout rules to look at."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import count, each, whole
from tablehit.worker.reading.cells import Cells, cells_of, compact
from tablehit.worker.reading.formats.facts import DeclaredTable, Facts
from tablehit.worker.reading.formats.sheet import Sheet
from tablehit.worker.reading.merges import Merged, fill_merges
from tablehit.worker.reading.note_text import letter, one_line
from tablehit.worker.reading.values.shapes import FIGURES, Kind, Shape
from tablehit.worker.tables import ROW

_LETTERS = 26
_LAST_ROW = (1 << 31) - 1
_SPACES_A_STEP = 2


@dataclass(frozen=True, eq=False)
class Row:
    """A row's non-blank cells, by column."""

    index: int
    number: int
    after_gap: bool
    texts: dict[int, str]
    shapes: dict[int, Shape]
    spans: dict[int, int]
    continued: Collection[int]

    @property
    def single_cell(self) -> bool:
        """Whether it has just one cell."""
        return len(self.texts) == 1

    @property
    def first(self) -> int:
        """The position of its first cell."""
        return next(iter(self.texts))

    @property
    def text(self) -> str:
        """Its cells on one line, with bars between them."""
        return one_line(" | ".join(self.texts.values()))

    @cached_property
    def typed_cells(self) -> list[int]:
        """The positions of its numbers, dates and booleans."""
        return [at for at, shape in self.shapes.items() if shape.kind in FIGURES]

    @cached_property
    def words(self) -> list[int]:
        """The positions of its words."""
        return [at for at, shape in self.shapes.items() if shape.kind == Kind.WORD]

    @cached_property
    def spread(self) -> dict[int, str]:
        """The texts, also in each column that they are merged over."""
        if not self.spans:
            return self.texts
        return {at: text for left, text in self.texts.items() for at in range(left, self.spans.get(left, left) + 1)}


@dataclass(frozen=True, eq=False)
class Grid:
    """A sheet's non-blank rows. An index counts those rows from 0; `numbers` gives the file's number for each."""

    numbers: pa.Array
    columns: dict[int, Cells]
    across: dict[int, Cells]
    """The columns that labels merged from the left reach into, with those labels."""
    merged: Merged
    facts: Facts
    raw: pa.Table
    """The whole sheet as untrimmed text."""
    _rows: dict[int, Row] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def gaps(self) -> pa.Array:
        """A mask of the rows that follow blank ones. In a double-spaced file, one blank row is no gap."""
        if not len(self) or self.numbers[-1].as_py() - self.numbers[0].as_py() < len(self):
            return pa.repeat(False, len(self))
        steps = pc.pairwise_diff(self.numbers).fill_null(0)
        gaps = pc.greater(steps, 1)
        return pc.greater(steps, 2) if len(self) > 4 and count(gaps) >= 0.75 * len(self) else gaps

    @cached_property
    def widths(self) -> pa.Array:
        """How many cells each row has."""
        sparse = [cells.filled().cast(pa.int16()) for cells in self.columns.values() if cells.blanks]
        return reduce(pc.add, sparse, pa.repeat(pa.scalar(len(self.columns) - len(sparse), pa.int16()), len(self)))

    @cached_property
    def declared_tables(self) -> list[DeclaredTable]:
        """The ranges on it that are formatted as tables."""
        first, last = (self.numbers[at].as_py() if len(self) else 0 for at in (0, -1))
        within = (table for table in self.facts.tables if first <= table.top <= last)
        return [table for table in within if any(table.left <= at <= table.right for at in self.columns)]

    def rows(self, indices: Iterable[int]) -> list[Row]:
        """Return the rows at these indices. Ask for many at once: each call costs a pass over the columns."""
        wanted = list(indices)
        if missing := [index for index in wanted if index not in self._rows]:
            self._load(range(len(self)) if len(self) <= 64 else missing)
        return [self._rows[index] for index in wanted]

    def row(self, index: int) -> Row:
        return self.rows([index])[0]

    def index_of(self, number: int) -> int:
        """Return the index of the row that has this number in the file, or if that is blank, of the next."""
        return int(pc.search_sorted(self.numbers, pa.scalar(min(number, _LAST_ROW), pa.int32())).as_py())

    def untrimmed(self, indices: pa.Array, position: int) -> pa.Array:
        """Return these rows' cells of one column, as the file has them."""
        places = pc.search_sorted(self.raw[ROW], self.numbers.take(indices))
        return whole(self.raw[letter(position)].take(places)).cast(pa.string())

    def indents(self, indices: list[int], position: int) -> list[int]:
        """Return how many spaces each of these cells starts with, those that its format indents it by included."""
        chosen = pa.array(indices, pa.int32())
        texts = self.untrimmed(chosen, position)
        spaces: list[int] = (
            pc.subtract(pc.utf8_length(texts), pc.utf8_length(pc.utf8_ltrim_whitespace(texts))).fill_null(0).to_pylist()
        )
        if not self.facts.indents:
            return spaces
        steps = (
            self.facts.indents.get(number, {}).get(position, 0) for number in self.numbers.take(chosen).to_pylist()
        )
        return [own + _SPACES_A_STEP * step for own, step in zip(spaces, steps, strict=True)]

    def indent(self, index: int, position: int) -> int:
        return self.indents([index], position)[0]

    def part(self, start: int, stop: int, positions: Iterable[int]) -> "Grid":
        """Return some columns of some rows, without the rows that are then blank."""
        columns = {at: self.columns[at].between(start, stop) for at in positions}
        keep = reduce(pc.or_, (cells.filled() for cells in columns.values()))
        across = {at: self.across[at].between(start, stop) for at in columns if at in self.across}
        columns, across = ({at: cells.only(keep) for at, cells in group.items()} for group in (columns, across))
        return Grid(self.numbers[start:stop].filter(keep), columns, across, self.merged, self.facts, self.raw)

    def _load(self, indices: Sequence[int]) -> None:
        chosen = pa.array(indices, pa.int32())
        texts: list[dict[int, str]] = [{} for _ in indices]
        shapes: list[dict[int, Shape]] = [{} for _ in indices]
        for position, cells in self.columns.items():
            values = chosen if cells.index is None else cells.index.take(chosen)
            found = zip(cells.texts.take(values).to_pylist(), cells.shape_ids.take(values).to_pylist(), strict=True)
            for at, (text, shape) in enumerate(found):
                if text is not None:
                    texts[at][position], shapes[at][position] = text, cells.shapes[shape]
        numbers, gaps = self.numbers.take(chosen).to_pylist(), self.gaps.take(chosen).to_pylist()
        for index, number, gap, own, kinds in zip(indices, numbers, gaps, texts, shapes, strict=True):
            merged = self.merged.spans.get(number, {}), self.merged.continued.get(number, ())
            self._rows.setdefault(index, Row(index, number, gap, own, kinds, *merged))


def make_grid(sheet: Sheet) -> Grid:
    """Return a sheet's grid. The sheet gives up its columns, so that they are not held twice."""
    merged = fill_merges(sheet)

    def column(position: int) -> tuple[pa.Array, Cells]:
        raw, stored = sheet.columns.pop(position), sheet.stored.get(position)
        raw = compact(raw) if stored is None else whole(raw)
        return raw, cells_of(raw, None if stored is None else whole(stored))

    numbers, positions, across = sheet.numbers, sorted(sheet.columns), merged.across
    made = dict(zip(positions, each(column, positions, len(numbers)), strict=True))
    made = {at: pair for at, pair in made.items() if pair[1].blanks < len(numbers) or sheet.declared}
    if not sheet.declared and (keep := _non_blank([cells for _, cells in made.values()])) is not None:
        numbers, across = numbers.filter(keep), {at: texts.filter(keep) for at, texts in across.items()}
        made = dict(zip(made, each(lambda pair: _only(*pair, keep), made.values(), len(numbers)), strict=True))
    across = {at: texts for at, texts in across.items() if at in made}
    raws = {at: raw for at, (raw, _) in made.items()} | across
    raws = dict.fromkeys(range(min(max(raws, default=0), _LETTERS)), pa.nulls(len(numbers), pa.string())) | raws
    raw = pa.table({ROW: numbers} | {letter(at): raws[at] for at in sorted(raws)})
    used = {at: cells for at, (_, cells) in made.items()}
    return Grid(numbers, used, {at: cells_of(texts) for at, texts in across.items()}, merged, sheet.facts, raw)


def _non_blank(columns: list[Cells]) -> pa.Array | None:
    """Return a mask of the rows to keep, or None for all."""
    if not columns or not all(cells.blanks for cells in columns):
        return None
    keep = reduce(pc.or_, (cells.filled() for cells in columns))
    return keep if count(keep) < len(keep) else None


def _only(raw: pa.Array, cells: Cells, keep: pa.Array) -> tuple[pa.Array, Cells]:
    """Filter raw and trimmed cells, keeping a shared array shared."""
    kept = cells.only(keep)
    return kept.texts if raw is cells.texts else raw.filter(keep), kept
