"""Where a table's header is, if it has one."""

import pyarrow.compute as pc

from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.reading.labels import FOOTNOTE
from tablehit.worker.reading.layout.header.header_words import all_names, is_name, names_in
from tablehit.worker.reading.layout.header.levels import is_attribute, whole_header
from tablehit.worker.reading.layout.region import Header
from tablehit.worker.reading.layout.row_sample import RowSample, is_key_value, is_rule
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind

_WINDOW = 60
_LOOK_BACK = 3
_LONGEST_PAIRS = 8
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
    if (
        header.end <= index < min(stop - 1, start + _WINDOW)
        and not (row := grid.row(index)).typed_cells
        and len(row.texts) > 1
    ):
        return Header([row], index, index + 1, evidence="declared")
    return header


def _by_its_names(grid: Grid, start: int, stop: int) -> Header:
    """Return the first row that names the columns under it, with the rows around it that belong to it."""
    wide = pc.index(pc.greater(grid.widths[start:stop], 1), True).as_py()
    first = start + max(wide - _LOOK_BACK, 0)
    rows = grid.rows(range(first, min(first + _WINDOW, stop)))
    if wide < 0:
        return _of_one_column(rows)
    records: list[Row] = []
    for at, row in enumerate(rows):
        if is_key_value(row) or is_rule(row) or (row.single_cell and not _heads_alone(row, rows[at + 1 :])):
            continue
        if _is_comment(row, rows[at + 1 :]):
            continue
        below = RowSample(rows[at + 1 :])
        if not below.rows and (row.typed_cells or at):
            if not records and _names_an_empty_table(row):
                return Header([row], row.index, row.index + 1)
            break
        if _is_overlong(row, below):
            continue
        if _heads(row, rows[at + 1 : at + 2], below, records) and not _labels_records(row, below, rows[at + 1 :]):
            if _outdone(row, rows[at + 1 :]) or _leads_pairs(row, rows[at + 1 :]):
                continue
            header = whole_header(rows, at, below)
            if header.end == stop and header.top > start:
                break
            return Header(header.rows, header.top, header.end, doubtful=len(records) > 1 and not row.after_gap)
        if (below.fits(row) or not below.figures) and 2 * len(row.texts) > len(below.used):
            records = [row] if row.after_gap else [*records, row]
            if len(records) > 8:
                break
    return _absent(rows, start)


def _heads(row: Row, after: list[Row], below: RowSample, records: list[Row]) -> bool:
    """Evidence: it is about as wide as the rows below, and has names where they have figures.

    After rows that pass for records it must name every such column, or it is only a record with words in it.
    """
    lower = [other for other in after if len(below.named(row, True)) > 2 and not below.values(other, True)]
    if 2 * len({at for level in (row, *lower) for at in level.spread} & below.used) < len(below.used):
        return False
    if not below.figures:
        return not records and not _recurs(row, below)
    named, values = below.named(row, not records), below.values(row, not records)
    if records:
        distinct = len(set(row.texts.values())) > len(row.texts) / 3 + (len(row.texts) == 2)
        clear = len(named) > 1 or row.after_gap or all(len(other.texts) < len(row.texts) for other in records)
        return not values and named >= below.figures.keys() and distinct and (clear or len(records) == 1 == row.index)
    if not values:
        return True
    numbers = [row.texts[at].zfill(9) for at in sorted(values)]
    if any(row.shapes[at].kind == Kind.DATE for at in values):
        return False
    return len(named) >= len(values) or (bool(named) and len(numbers) > 2 and numbers == sorted(set(numbers)))


def _names_an_empty_table(row: Row) -> bool:
    """A report with a title and nothing to list ends on its header. Evidence: mostly usual names."""
    return not row.typed_cells and names_in(row) >= max(2, len(row.texts) / 2)


def _is_overlong(row: Row, below: RowSample) -> bool:
    """A record pushed right by a stray delimiter: its last figure, which is no year, stands past all the others."""
    last, end = max(row.texts), max((max(other.texts) for other in below.rows), default=-1)
    pushed = last == end + 1 and below.figures.get(end) == row.shapes[last].kind == Kind.NUMBER
    return pushed and last not in below.periods(row, True)


def _is_comment(row: Row, after: list[Row]) -> bool:
    """A line that starts with `# ` and has a colon or another after it. `# of items` alone is a name."""
    return row.text.startswith("# ") and (
        ": " in row.texts[row.first] or any(o.text.startswith("# ") for o in after[:1])
    )


def _labels_records(row: Row, below: RowSample, after: list[Row]) -> bool:
    """`Rent, 2000` is no header of years if `Rent` comes again over a figure that is not one."""
    if below.clashes(row) or len(below.periods(row, True)) != 1 or row.first in row.typed_cells:
        return False
    return any(other.texts.get(row.first) == row.texts[row.first] and below.values(other, True) for other in after)


def _heads_alone(row: Row, after: list[Row]) -> bool:
    """One cell heads two columns when it stands over the second, as in `,Amount`. A heading may come next."""
    if after and after[0].single_cell and after[0].first < row.first and is_name(row.text):
        after = after[1:]
    below = RowSample(after[:6]) if after and not after[0].single_cell and not row.spans else None
    return bool(below and len(below.used) == 2 and row.first == max(below.used) and below.fits(after[0]))


def _recurs(row: Row, below: RowSample) -> bool:
    """Among text only, a first row is a record if most of its values come again, or one is a code like the rest.

    With no usual column name in it, one value that comes again will do.
    """
    others = [other for other in below.rows if other.texts != row.texts]
    again = sum(any(other.texts.get(at) == text for other in others) for at, text in row.texts.items())
    codes = (
        "99" in shape.text and all(other.shapes.get(at) is shape for other in others)
        for at, shape in row.shapes.items()
    )
    coded = any(codes) or any(map(_EMAIL_OR_LINK.fullmatch, row.texts.values()))
    return bool(others) and (coded or 2 * again > len(row.texts) or (again > 0 and not names_in(row)))


def _outdone(row: Row, after: list[Row]) -> bool:
    """Whether a wider row of names comes before the data does, which makes this one a preamble or an upper level.

    Over two columns with figures, a gap does as well as more width.
    """
    for at, other in enumerate(after[:30]):
        set_off = (
            at == 0 and other.after_gap and len(row.texts) == len(other.texts) == 2 and RowSample(after[1:]).figures
        )
        beyond = at > 0 and max(other.texts) > max(row.spread) and not other.single_cell
        if (
            len(other.texts) <= len(row.texts)
            and not set_off
            and not beyond
            and not (at == 0 and _is_dateline(row, other))
        ):
            continue
        below = RowSample(after[at + 1 :])
        if not below.figures:
            slight = 2 * len(row.texts) <= len(other.texts) or row.typed_cells or FOOTNOTE.match(row.text)
            return not other.typed_cells and bool(other.after_gap or (slight and not _has_like_digits(other, below)))
        if _is_overlong(other, below):
            return False
        named = below.named(other)
        clear = len(named) > 1 or other.after_gap or _is_dateline(row, other) or not named <= row.texts.keys()
        if named and clear and 3 * len(named) >= 2 * len(below.figures) and not below.values(other):
            return not is_attribute(row, other, below)
        if below.fits(other):
            return False
    return False


def _has_like_digits(row: Row, below: RowSample) -> bool:
    """`9104 p` over `920 p`: a cell that starts with a digit, as all under it do."""
    return bool(below.rows) and any(
        text[0].isdigit() and all(other.texts.get(at, "")[:1].isdigit() for other in below.rows)
        for at, text in row.texts.items()
    )


def _leads_pairs(row: Row, after: list[Row]) -> bool:
    """`Account, Checking` is a preamble if `Payee, Amount` comes after it and before the figures."""
    if len(row.texts) != 2 or all_names(row):
        return False
    for at, other in enumerate(after[:_LONGEST_PAIRS]):
        if other.typed_cells:
            return False
        if other.texts.keys() == row.texts.keys() and all_names(other) and after[at + 1 :]:
            below = RowSample(after[at + 1 :])
            if below.named(other) and below.fits(after[at + 1]):
                return True
    return False


def _is_dateline(row: Row, after: Row) -> bool:
    """`Sales, 2024` over two names."""
    return len(row.texts) == len(after.texts) == 2 and bool(row.typed_cells) and not after.typed_cells


def _of_one_column(rows: list[Row]) -> Header:
    """The last word before the figures; among words only, the first line after any titles that a gap sets off."""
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
    """No header: the body starts at the first record. With no records to go by, every row is data."""
    body = RowSample(rows)
    records = (row for row in rows if body.matches(row) or 2 * len(row.texts) > len(body.used))
    top = next((row.index for row in records if not row.single_cell and not is_key_value(row)), None)
    if top is None or top > rows[0].index + 12 or sum(map(body.fits, rows)) < 2:
        top = start
    return Header([], top, top, doubtful=Kind.DATE not in body.figures.values())
