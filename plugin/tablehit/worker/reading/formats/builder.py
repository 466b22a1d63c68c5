"""Makes a sheet's columns from its single cells, in any order. Only cells that hold something cost time or memory."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import ReadLimits
from tablehit.worker.arrays import count, whole
from tablehit.worker.reading.formats.cell_text import CellFormat
from tablehit.worker.reading.formats.facts import CellRange, Facts
from tablehit.worker.reading.formats.sheet import EPOCH_1900, Sheet, check_size, check_unpacked

_MOST_STYLED_ROWS = 20_000


@dataclass(frozen=True)
class CellStyle:
    """The parts of a cell's style that say something about its value or its row."""

    format: CellFormat = CellFormat()  # noqa: RUF009 (it is frozen)
    bold: bool = False
    indent: int = 0

    @property
    def is_telling(self) -> bool:
        """Whether cells of this style belong in the sheet's facts."""
        return self.bold or self.indent > 0 or self.format.divisor > 1


PLAIN = CellStyle()

StyledCells = list[tuple[CellStyle, pa.Table]]
"""The `row`, `column` and `stored` of the cells of each telling style."""


class SheetBuilder:
    """Collects cells one at a time, for the formats whose parser gives them so."""

    def __init__(self, name: str | None, limits: ReadLimits) -> None:
        self.name, self.limits = name, limits
        self.facts = Facts()
        self.merges: list[CellRange] = []
        self.unsaved: set[tuple[int, int]] = set()
        """The row and column of each formula with no saved value. What was added there is left out."""
        self._cells: dict[tuple[int, bool], list[tuple[int, int, str]]] = defaultdict(list)
        """By the `id` of their style, which is far quicker to hash, and by whether they are numbers."""
        self._styles: dict[int, CellStyle] = {}
        self._size = 0

    def add(self, row: int, column: int, value: str | float, style: CellStyle = PLAIN) -> None:
        """Add a cell: a text, or a number that its style's format shows."""
        text = value if isinstance(value, str) else repr(value).removesuffix(".0")
        self._size += len(text)
        if self._size > self.limits.max_file_bytes:  # cells may share one long text
            check_unpacked(self._size, self.limits)
        if text:
            self._styles[id(style)] = style
            self._cells[id(style), text is not value].append((row, column, text))

    def fill(self, cells: CellRange, value: str | float, style: CellStyle) -> None:
        """Add the same value to each cell of a range."""
        for row, column in product(range(cells.top, cells.bottom + 1), range(cells.left, cells.right + 1)):
            self.add(row, column, value, style)

    def build(self, epoch: int = EPOCH_1900) -> Sheet:
        """Return the sheet, and let go of the cells."""
        tables, styled = [], []
        alike: dict[tuple[CellStyle, bool], list[tuple[int, int, str]]] = defaultdict(list)
        while self._cells:
            (key, numeric), cells = self._cells.popitem()
            alike[self._styles[key], numeric] += cells
        while alike:
            (style, numeric), cells = alike.popitem()
            if cells := [cell for cell in cells if cell[:2] not in self.unsaved] if self.unsaved else cells:
                tables.append(cell_table(cells, style.format if numeric else None, epoch))
                styled += [(style, tables[-1])] if style.is_telling else []
        sheet = gather_columns(self.name, tables, styled, self.facts, self.limits)
        sheet.merges = self.merges
        for row, column in sorted(self.unsaved):
            sheet.unsaved.setdefault(column, []).append(row)
        return sheet


def cell_table(cells: list[tuple[int, int, str]], number_format: CellFormat | None, epoch: int) -> pa.Table:
    """Return a table for `gather_columns` of cells that are all text, or all numbers in one format."""
    rows, columns, texts = ([cell[part] for cell in cells] for part in range(3))
    text = pa.array(texts, pa.string())
    return pa.table(
        {
            "row": pa.array(rows, pa.int32()),
            "column": pa.array(columns, pa.int16()),
            "text": number_format.render(text, epoch) if number_format else text,
            "stored": pa.repeat(bool(number_format and number_format.is_quantity), len(text)),
        }
    )


def gather_columns(
    name: str | None, tables: list[pa.Table], styled: StyledCells, facts: Facts, limits: ReadLimits
) -> Sheet:
    """Return the sheet of the cells in tables of `row`, `column`, `text` and `stored`, with `facts` on their styles."""
    if not any(map(len, tables)):
        return Sheet(name, pa.array([], pa.int32()), {}, facts=facts)
    cells = pa.concat_tables(tables)
    check_unpacked(cells["text"].nbytes, limits)
    rows, columns, texts, stored = (whole(cells[key]) for key in ("row", "column", "text", "stored"))
    numbers = pc.unique(rows).sort()
    sheet = Sheet(name, numbers, {}, facts=facts)
    order = pc.sort_indices(columns)
    runs = pc.run_end_encode(columns.take(order))
    check_size(len(numbers), len(runs.values), limits)
    places = pc.index_in(rows, numbers)
    ends = runs.run_ends.to_pylist()
    for position, start, end in zip(runs.values.to_pylist(), [0, *ends], ends, strict=False):
        own = order[start:end]
        by_row = pc.scatter(own, places.take(own), max_index=len(numbers) - 1)
        sheet.columns[position] = texts.take(by_row)
        if count(mask := stored.take(by_row)):
            sheet.stored[position] = mask
    _add_style_facts(sheet, styled)
    return sheet


def _add_style_facts(sheet: Sheet, styled: StyledCells) -> None:
    facts = sheet.facts
    if bold := [cells.select(["row", "column"]) for style, cells in styled if style.bold]:
        facts.bold = _rows_that_start_with(pa.concat_tables(bold), sheet)
    indented = [(style, cells.filter(pc.invert(cells["stored"]))) for style, cells in styled if style.indent]
    if sum(len(cells) for _, cells in indented) <= _MOST_STYLED_ROWS:
        for style, cells in indented:
            for row, column in _places(cells):
                facts.indents.setdefault(row, {})[column] = style.indent
    for style, cells in styled:
        for row, column in _places(cells.filter(cells["stored"])) if style.format.divisor > 1 else ():
            facts.divisors.setdefault(column, {})[row] = style.format.divisor


def _rows_that_start_with(cells: pa.Table, sheet: Sheet) -> set[int]:
    """Return the rows whose first non-blank cell is among `cells`; none if there are very many."""
    rows = pc.unique(cells["row"])
    if len(rows) > _MOST_STYLED_ROWS:
        return set()
    places, first = pc.search_sorted(sheet.numbers, rows), pa.nulls(len(rows), pa.int64())
    for position, texts in sheet.columns.items():
        first = pc.coalesce(first, pc.if_else(texts.take(places).is_valid(), position, None))
        if not first.null_count:
            break
    leading = pc.equal(cells["column"], first.take(pc.index_in(cells["row"], rows)))
    return set(cells["row"].filter(leading).to_pylist())


def _places(cells: pa.Table) -> list[tuple[int, int]]:
    return list(zip(cells["row"].to_pylist(), cells["column"].to_pylist(), strict=True))
