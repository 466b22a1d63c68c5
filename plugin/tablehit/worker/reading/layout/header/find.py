"""Where a table's header is, if it has one."""

import pyarrow.compute as pc

from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.reading.labels import FOOTNOTE
from tablehit.worker.reading.layout.header.header_words import is_name, names_in
from tablehit.worker.reading.layout.header.levels import whole_header
from tablehit.worker.reading.layout.region import Header
from tablehit.worker.reading.layout.row_sample import RowSample, is_key_value, is_rule
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind

_WINDOW = 60
_LOOK_BACK = 3
_COMMENT = Pattern(r"# [^|]*: ")
_EMAIL_OR_LINK = Pattern(r"\S+@\S+\.\w+|https?://\S+")


def find_header(grid: Grid, start: int, stop: int) -> Header:
    """Return the header of the table in these rows: where the file declares one, or else where names stand.

    >>> roles("Sales / Item,Qty / Lamp,1 / Desk,2")
    title / header / data / data
    """
    for table in grid.declared_tables:
        if table.header_rows and start <= (index := grid.index_of(table.top)) < stop:
            return Header([grid.row(index)], index, index + 1, evidence="declared")
    header = _by_its_names(grid, start, stop)
    index = grid.index_of(grid.facts.filter.top) if grid.facts.filter else -1
    buttons = grid.rows([index] if header.end <= index < min(stop - 1, start + _WINDOW) else [])
    if buttons and not buttons[0].typed_cells and not buttons[0].single_cell:
        return Header(buttons, index, index + 1, evidence="declared")
    return header


def _by_its_names(grid: Grid, start: int, stop: int) -> Header:
    """Return the row before the records that best names their columns, with the rows around it that belong to it."""
    wide = pc.index(pc.greater(grid.widths[start:stop], 1), True).as_py()
    first = start + max(wide - _LOOK_BACK, 0)
    rows = grid.rows(range(first, min(first + _WINDOW, stop)))
    if wide < 0:
        return _of_one_column(rows)
    best: Header | None = None
    merit, width, records = 0.0, 0, list[Row]()
    for at, row in enumerate(rows):
        if is_key_value(row) or is_rule(row) or _COMMENT.match(row.text):
            continue
        wider = len(row.texts) > width
        is_title = row.single_cell and (best or not _heads_alone(row, rows[at + 1 :]))
        if is_title or (best and row.index < best.end and not wider):
            continue
        below = RowSample(rows[at + 1 :])
        if not below.rows and (row.typed_cells or at):
            empty = not (best or records or row.typed_cells) and names_in(row) >= max(2, len(row.texts) / 2)
            best = Header([row], row.index, row.index + 1) if empty else best
            break
        rival = below.figures or wider or row.after_gap
        if rival and _heads(row, rows[at + 1 :], below, [] if best else records) and _merit(row, below) > merit + 0.15:
            header = whole_header(rows, at, below)
            if (header.end < stop or header.top == start) and (not best or header.end >= best.end):
                best = header._replace(doubtful=len(records) > 1 and not best and not row.after_gap)
                merit, width = _merit(row, below), len(row.texts)
        elif (below.fits(row) or not below.figures) and 2 * len(row.texts) > len(below.used):
            records = [row] if row.after_gap else [*records, row]
            if len(records) > 8 or (best and len(row.texts) >= len(below.always)):
                break
    return best or _absent(rows, start)


def _merit(row: Row, below: RowSample) -> float:
    """Return how well a row names the columns below it. Among text alone, only a far wider row is a better one."""
    if not below.figures:
        return 1 + (not row.typed_cells and not FOOTNOTE.match(row.text)) * (1 + (2 * len(row.texts) > len(below.used)))
    named = len(below.named(row, True)) - len(below.values(row, True)) + (max(row.spread) >= max(below.used, default=0))
    looks = 0.4 * names_in(row) / len(row.texts) + 0.2 * row.after_gap
    return 100 + named + len(row.spread.keys() & below.used) / 2 + looks


def _heads(row: Row, after: list[Row], below: RowSample, records: list[Row]) -> bool:
    """Return whether a row is about as wide as the rows below, and has names where they have figures.

    After rows that pass for records it must name every such column, or it is only a record with words in it.
    """
    named, values = below.named(row, not records), below.values(row, not records)
    lower = [other for other in after[:1] if len(named) > 2 and not below.values(other, True)]
    if 2 * len({at for level in (row, *lower) for at in level.spread} & below.used) < len(below.used):
        return False
    if not below.figures:
        return not records and not _recurs(row, below)
    same = (other for other in after if other.texts.get(row.first) == row.texts[row.first] and row.first in row.words)
    if len(named) == 1 and not below.clashes(row) and any(below.values(other, True) for other in same):
        return False  # `Rent, 2000` is no header of years if `Rent` comes again with another figure
    if records:
        distinct = len(set(row.texts.values())) > len(row.texts) / 3 + (len(row.texts) == 2)
        clear = len(named) > 1 or row.after_gap or all(len(other.texts) < len(row.texts) for other in records)
        return not values and named >= below.figures.keys() and distinct and (clear or len(records) == 1 == row.index)
    numbers = [row.texts[at].zfill(9) for at in sorted(values)]
    rising = bool(named) and len(numbers) > 2 and numbers == sorted(set(numbers))
    return not any(row.shapes[at].kind == Kind.DATE for at in values) and (len(named) >= len(values) or rising)


def _heads_alone(row: Row, after: list[Row]) -> bool:
    """Return whether one cell heads two columns by standing over the second, as in `,Amount`."""
    if after and after[0].single_cell and after[0].first < row.first and is_name(row.text):
        after = after[1:]
    below = RowSample(after[:6]) if after and not after[0].single_cell and not row.spans else None
    return bool(below and len(below.used) == 2 and row.first == max(below.used) and below.fits(after[0]))


def _recurs(row: Row, below: RowSample) -> bool:
    """Return whether a row of text is a record: most of its values come again, or one is a code like the rest.

    With no usual column name in it, one value that comes again will do.
    """
    others = [other for other in below.rows if other.texts != row.texts]
    again = sum(any(other.texts.get(at) == text for other in others) for at, text in row.texts.items())
    digits = {at: shape for at, shape in row.shapes.items() if "99" in shape.text}
    codes = (all(other.shapes.get(at) is shape for other in others) for at, shape in digits.items())
    coded = any(codes) or any(map(_EMAIL_OR_LINK.fullmatch, row.texts.values()))
    return bool(others) and (coded or 2 * again > len(row.texts) or (again > 0 and not names_in(row)))


def _of_one_column(rows: list[Row]) -> Header:
    """Return the last word before the figures; among words only, the first line after any titles."""
    first = next((at for at, row in enumerate(rows) if row.typed_cells), None)
    if first is not None and first < 8 and RowSample(rows[first:]).figures:
        at = max((at for at in range(first) if rows[at].shapes[rows[at].first].kind == Kind.WORD), default=-1)
        at = 0 if at < 0 < first else at
    else:
        gaps = [at for at, row in enumerate(rows) if row.after_gap and at]
        at = gaps[-1] if gaps and gaps[-1] <= 3 < len(rows) - gaps[-1] else 0
    if at < 0:
        return Header([], rows[0].index, rows[0].index)
    return Header([rows[at]], rows[at].index, rows[at].index + 1)


def _absent(rows: list[Row], start: int) -> Header:
    """Return the lack of a header: the body starts at the first record. With no records to go by, every row is data."""
    body = RowSample(rows)
    records = (row for row in rows if body.matches(row) or 2 * len(row.texts) > len(body.used))
    top = next((row.index for row in records if not row.single_cell and not is_key_value(row)), None)
    if top is None or top > rows[0].index + 12 or sum(map(body.fits, rows)) < 2:
        top = start
    return Header([], top, top, doubtful=Kind.DATE not in body.figures.values())
