"""Tables of one width, one straight under another."""

from functools import reduce
from itertools import pairwise

import pyarrow.compute as pc

from tablehit.worker.arrays import count, where
from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.reading.layout.header.header_words import is_name, names_in
from tablehit.worker.reading.layout.region import Header, TableRegion
from tablehit.worker.reading.layout.row_sample import RowSample
from tablehit.worker.reading.values.shapes import Kind

_MOST_TABLES = 12
_MOST_SECTIONS = 2000


def adjacent_tables(region: TableRegion) -> list[TableRegion]:
    """Split tables that no gap separates.

    The region, cut before each row of other names. Only a second word among every column's numbers earns a look.

    >>> roles("Item,Units / Lamp,3 / Desk,2 / Rug,5 / Region,Staff / North,12 / South,9")
    header / data / data / data
    header / data / data
    """
    columns = [region.columns[at] for at in region.of_kind(Kind.NUMBER)] if region.header.rows and region.body else []
    if not columns or any(sum(shape.kind == Kind.WORD for shape in cells.shapes) < 2 for cells in columns):
        return [region]
    wordy = reduce(pc.and_, (cells.mask(lambda shape: shape.kind == Kind.WORD) for cells in columns))
    rows = region.grid.rows(region.found(wordy)) if count(wordy) <= _MOST_TABLES else []
    headers = [Header([row], row.index, row.index + 1) for row in rows if _starts_a_table(region, row)]
    if not headers:
        return [region]
    spans = pairwise([region.start, *(header.top for header in headers), region.stop])
    return [TableRegion(region.grid, *span, own) for span, own in zip(spans, [region.header, *headers], strict=True)]


def marked_sections(grid: Grid) -> list[TableRegion]:
    """Return the tables of an export that marks each row as a header or a record in its second column, as brokers do.

    >>> roles("Fees,Header,Text,Sum / Fees,Data,Wire,5 / Codes,Header,Code,Meaning / Codes,Data,O,Opening")
    header / data
    header / data
    """
    first = grid.row(0)
    marker = first.texts.get(first.first + 1)
    if len(grid) < 4 or len(first.texts) < 3 or first.typed_cells or marker is None:
        return []
    cells = grid.columns[first.first + 1]
    if not is_name(marker) or marker == (record := grid.row(1).texts.get(first.first + 1)):
        return []
    marked = cells.by_row(pc.equal(cells.texts, marker))
    rows = grid.rows(where(marked)) if 1 < count(marked) <= _MOST_SECTIONS else []
    after = grid.rows(min(row.index + 1, len(grid) - 1) for row in rows)
    followed = sum(row.texts.get(first.first + 1) == record for row in after)
    if len({row.texts[row.first] for row in rows}) < 2 or 2 * followed <= len(rows):
        return []
    tops = [rows[0], *(row for before, row in pairwise(rows) if row.texts != before.texts)]
    stops = [*(row.index for row in tops[1:]), len(grid)]
    headers = (Header([row], row.index, row.index + 1, evidence="declared") for row in tops)
    return [TableRegion(grid, header.top, stop, header) for header, stop in zip(headers, stops, strict=True)]


def _starts_a_table(region: TableRegion, row: Row) -> bool:
    """Return whether it has records on both sides, and mostly usual names that are not just the header's again."""
    if not region.header.end + 1 < row.index < region.stop - 2 or row.typed_cells or row.single_cell:
        return False
    own = {text.casefold() for text in row.texts.values()}
    known = {text.casefold() for level in region.header.rows for text in level.texts.values()}
    if len(own) < len(row.texts) or 2 * len(own & known) >= len(own) or 3 * names_in(row) < 2 * len(own):
        return False
    before, *after = region.grid.rows([row.index - 1, row.index + 1, row.index + 2])
    return region.sample.fits(before) and all(map(RowSample(after, body=True).fits, after))
