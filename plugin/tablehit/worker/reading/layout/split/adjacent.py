"""Tables of one width, one straight under another."""

from functools import reduce
from itertools import pairwise

import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.layout.header.header_words import names_in
from tablehit.worker.reading.layout.header.levels import Header
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.row_sample import Profile
from tablehit.worker.reading.values.shapes import Kind

_MOST_TABLES = 12


def butted_tables(frame: TableRegion) -> list[TableRegion]:
    """The frame, cut before each row of other names. Only a second word among every column's numbers earns a look."""
    columns = [frame.columns[at] for at in frame.of_kind(Kind.NUMBER)] if frame.header.rows and frame.body else []
    if not columns or any(sum(shape.kind == Kind.WORD for shape in cells.shapes) < 2 for cells in columns):
        return [frame]
    wordy = reduce(pc.and_, (cells.mask(lambda shape: shape.kind == Kind.WORD) for cells in columns))
    rows = frame.grid.rows(frame.found(wordy)) if count(wordy) <= _MOST_TABLES else []
    headers = [Header([row], row.index, row.index + 1) for row in rows if _starts_a_table(frame, row)]
    if not headers:
        return [frame]
    spans = pairwise([frame.start, *(header.top for header in headers), frame.stop])
    return [
        TableRegion(frame.grid, *span, header) for span, header in zip(spans, [frame.header, *headers], strict=True)
    ]


def _starts_a_table(frame: TableRegion, row: Row) -> bool:
    """Evidence: records on both sides, and mostly usual names that are not just the header's again."""
    if not frame.header.end + 1 < row.index < frame.stop - 2 or row.figures or row.lone:
        return False
    own = {text.casefold() for text in row.texts.values()}
    known = {text.casefold() for level in frame.header.rows for text in level.texts.values()}
    if len(own) < len(row.texts) or 2 * len(own & known) >= len(own) or 3 * names_in(row) < 2 * len(own):
        return False
    before, *after = frame.grid.rows([row.index - 1, row.index + 1, row.index + 2])
    return frame.profile.fits(before) and all(map(Profile(after, body=True).fits, after))
