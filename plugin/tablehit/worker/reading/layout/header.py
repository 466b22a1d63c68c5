"""Where a table's header is, if it has one."""

import re
from dataclasses import dataclass
from itertools import takewhile

import pyarrow.compute as pc

from tablehit.options import ReadOptions
from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.reading.labels import FOOTNOTE
from tablehit.worker.reading.layout.names import column_names
from tablehit.worker.reading.layout.profile import Profile, is_key_value, is_rule
from tablehit.worker.reading.values.shapes import Kind, shape_of_cell
from tablehit.worker.reading.values.vocabulary import CURRENCIES, MEASURES

_WINDOW = 60
_LOOK_BACK = 3
_MOST_LEVELS = 5
_NUMBERING_STUBS = ("栏次", "栏 次", "列次")
_EMAIL = re.compile(r"\S+@\S+\.\w+")
_UNIT = re.compile(r"[(\[（].*[)\]）]|\D*[%/°$€£]\D*|[$€£]'?000|no\.|number|'?000s?|[万千亿]元")


@dataclass(frozen=True)
class Header:
    """Rows before `top` are titles, and the body starts at `end`."""

    rows: list[Row]
    """The rows that name the columns: none if there is no header."""
    top: int
    end: int
    doubtful: bool = False


def find_header(grid: Grid, start: int, stop: int) -> Header:
    """The first row that names the columns under it, with the rows around it that belong to the same header."""
    wide = pc.index(pc.greater(grid.widths[start:stop], 1), True).as_py()
    first = start + max(wide - _LOOK_BACK, 0)
    rows = grid.rows(range(first, min(first + _WINDOW, stop)))
    if wide < 0:
        return _of_one_column(rows)
    records: list[Row] = []
    for at, row in enumerate(rows):
        if is_key_value(row) or is_rule(row) or (row.lone and not _heads_alone(row, rows[at + 1 :])):
            continue
        below = Profile(rows[at + 1 :])
        if not below.rows and (row.figures or at):
            break
        if _heads(row, below, records):
            if _outdone(row, rows[at + 1 :]):
                continue
            header = _grown(rows, at, below)
            if header.end == stop and header.top > start:
                break
            return Header(header.rows, header.top, header.end, doubtful=len(records) > 1 and not row.after_gap)
        if (below.fits(row) or not below.figures) and 2 * len(row.texts) > len(below.used):
            records = [row] if row.after_gap else [*records, row]
            if len(records) > 8:
                break
    return _absent(rows, start)


def given_header(grid: Grid, options: ReadOptions) -> Header:
    """The header where the options put it."""
    if options.header_row == 0 or options.header_rows == 0:
        return Header([], 0, 0)
    if options.header_row is None:
        top = find_header(grid, 0, len(grid)).top
    else:
        top = pc.less(grid.numbers, options.header_row).true_count
    end = (
        pc.less(grid.numbers, grid.row(top).number + (options.header_rows or 1)).true_count if top < len(grid) else top
    )
    return Header(grid.rows(range(top, end)), top, end)


def _heads(row: Row, below: Profile, records: list[Row]) -> bool:
    """Evidence: it is about as wide as the rows below, and has names where they have figures.

    After rows that pass for records it must name every such column, or it is only a record with words in it.
    """
    if 2 * len(row.spread.keys() & below.used) < len(below.used):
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


def _heads_alone(row: Row, after: list[Row]) -> bool:
    """One cell heads two columns when it stands over the second, as in `,Amount`."""
    below = Profile(after[:6]) if after and not after[0].lone and not row.spans else None
    return bool(below and len(below.used) == 2 and row.first == max(below.used) and below.fits(after[0]))


def _recurs(row: Row, below: Profile) -> bool:
    """Among text only, a first row is a record if most of its values come again, or one is a code like the rest."""
    others = [other for other in below.rows if other.texts != row.texts]
    again = sum(any(other.texts.get(at) == text for other in others) for at, text in row.texts.items())
    codes = (
        "99" in shape.text and all(other.shapes.get(at) is shape for other in others)
        for at, shape in row.shapes.items()
    )
    return 2 * again > len(row.texts) or (
        bool(others) and (any(codes) or any(map(_EMAIL.fullmatch, row.texts.values())))
    )


def _outdone(row: Row, after: list[Row]) -> bool:
    """Whether a wider row of names comes before the data does, which makes this one a preamble or an upper level."""
    for at, other in enumerate(after[:30]):
        if len(other.texts) <= len(row.texts):
            continue
        below = Profile(after[at + 1 :])
        if not below.figures:
            slight = 2 * len(row.texts) <= len(other.texts) or row.figures or FOOTNOTE.match(row.text)
            return not other.figures and bool(other.after_gap or slight)
        named = below.named(other)
        clear = len(named) > 1 or other.after_gap or not named <= row.texts.keys()
        if named and clear and 3 * len(named) >= 2 * len(below.figures) and not below.values(other):
            return not _is_attribute(row, other, below)
        if below.fits(other):
            return False
    return False


def _is_attribute(header: Row, row: Row, below: Profile) -> bool:
    """`Unit`, `Frequency` and so on, labelled in a column of dates that the header leaves blank."""
    return (
        row.first not in header.texts and below.figures.get(row.first) == Kind.DATE and row.first in below.clashes(row)
    )


def _grown(rows: list[Row], at: int, below: Profile) -> Header:
    """The header around a row of names. Attributes, column numbers or a gloss under it name nothing."""
    attributes = len(list(takewhile(lambda row: _is_attribute(rows[at], row, below), rows[at + 1 :])))
    if attributes > 2:
        return Header([rows[at]], rows[at].index, rows[at + attributes].index + 1)
    last = at
    while last + 2 < len(rows) and last - at < _MOST_LEVELS and _continues(rows[last], rows[last + 1], below):
        last += 1
    top = last
    while top > 0 and last - top < _MOST_LEVELS and _stands_over(rows[top - 1], rows[top : last + 1], below):
        top -= 1
    levels = rows[top : last + 1]
    if len(levels) > 3 and all(row.texts.keys() == levels[0].texts.keys() for row in levels):
        levels = levels[:1]
    gloss = last + 2 < len(rows) and (_numbers_columns(rows[last + 1]) or _is_gloss(rows[last + 1], below))
    return Header(levels, rows[top].index, rows[last].index + 1 + gloss)


def _is_gloss(row: Row, below: Profile) -> bool:
    """One phrase over the figures, such as `2015=100`."""
    return row.lone and row.first > min(below.used) and bool(below.clashes(row))


def _numbers_columns(row: Row) -> bool:
    """`(1), (2), (3)`, or `1, 2, 3` after a stub that says so."""
    texts = list(row.texts.values())
    marked = texts[0] in _NUMBERING_STUBS
    counts = [text.strip("()（）") for text in texts[marked:]]
    wordless = marked or counts != texts
    return wordless and len(counts) > 1 and counts == [str(n) for n in range(1, len(counts) + 1)]


def _continues(upper: Row, row: Row, below: Profile) -> bool:
    """Evidence: no figures of its own, and a name or unit for the columns of figures, or for merged cells above."""
    if (
        is_rule(row)
        or set(row.figures) - {*below.periods(row), *below.clashes(row)}
        or (row.lone and row.first <= min(upper.texts))
    ):
        return False
    if set(row.continued) & upper.texts.keys() or (upper.spans and not below.figures and _splits(upper, row)):
        return True
    named = {at for at in below.figures if at in row.spread}
    if not below.named(row) and not _are_units(row, named):
        return False
    if _splits(upper, row) or _are_units(row, named):
        return 2 * len(named) >= len(below.figures) or min(below.used) not in row.texts
    distinct = len({row.spread[at] for at in named}) > 1 or min(below.used) not in row.texts
    dated = Kind.DATE in below.figures.values()
    if below.periods(row) and min(below.used) in row.texts:
        return False
    return (
        named >= below.figures.keys() - {min(below.used)}
        and distinct
        and (len(named) > 2 or dated or min(below.used) not in row.texts)
    )


def _splits(upper: Row, row: Row) -> bool:
    """Whether a row tells apart neighbouring columns to which the row above gives one name or none."""
    return any(
        at - 1 in row.texts and row.texts[at - 1] != text and upper.texts.get(at) in (None, upper.texts.get(at - 1))
        for at, text in row.texts.items()
    )


def _are_units(row: Row, columns: set[int]) -> bool:
    texts = [row.spread[at] for at in columns if shape_of_cell(row.spread[at]).kind != Kind.MISSING]
    return 2 * sum(bool(text in MEASURES or text in CURRENCIES or _UNIT.fullmatch(text)) for text in texts) > len(texts)


def _stands_over(upper: Row, levels: list[Row], below: Profile) -> bool:
    """Whether a row is one more level of the header, and not a title.

    Evidence: it is merged down into the header, fills its blanks, tells its repeated names apart, or stands over
    some of its columns only.
    """
    lower = levels[0]
    if is_key_value(upper) or lower.after_gap:
        return False
    if set(lower.continued) & upper.texts.keys():
        return True
    names = column_names(levels)
    left = min(below.used | names.keys())
    if set(upper.figures) - set(below.periods(upper, True)) - set(below.clashes(upper)):
        return False
    if upper.lone and (upper.first <= left or not upper.spans):
        return False
    if (upper.texts.keys() & below.used) - names.keys() or _are_units(
        lower, below.figures.keys() & lower.spread.keys()
    ):
        return True
    joined = column_names([upper, *levels])
    if len({joined[at] for at in names}) > len(set(names.values())):
        return True
    twin = bool(below.figures) and len(upper.texts) > 2 and upper.texts.keys() == lower.texts.keys()
    return twin or (upper.first > left and upper.texts.keys() <= names.keys())


def _of_one_column(rows: list[Row]) -> Header:
    """The last word before the figures; among words only, the first line after any titles that a gap sets off."""
    first = next((at for at, row in enumerate(rows) if row.figures), None)
    if first is not None and first < 8 and Profile(rows[first:]).figures:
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
    body = Profile(rows)
    top = next((row.index for row in rows if not row.lone and not is_key_value(row) and body.matches(row)), None)
    if top is None or top > rows[0].index + 12 or sum(map(body.fits, rows)) < 2:
        top = start
    return Header([], top, top, doubtful=Kind.DATE not in body.figures.values())
