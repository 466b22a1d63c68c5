"""Headers of several rows: which rows around a row of names belong with it."""

from itertools import takewhile

from tablehit.worker.currencies import CURRENCIES
from tablehit.worker.reading.column_names import column_names
from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.layout.region import Header
from tablehit.worker.reading.layout.row_sample import RowSample, is_key_value, is_rule
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind, shape_of_cell
from tablehit.worker.reading.values.vocabulary import MEASURES

_MOST_LEVELS = 7
_MOST_SINGLE = 4
_LONGEST_NAME = 80
_UNIT_STUB = Pattern(r"(?i)(?:units?|einheit|unité|unidad)\b|单位")
_NUMBERING_STUBS = ("栏次", "栏 次", "列次")
_UNIT = Pattern(r"[(\[（].*[)\]）]|\D*[%/°$€£]\D*|[$€£]'?000|no\.|number|'?000s?|[万千亿]元")


def whole_header(rows: list[Row], at: int, below: RowSample) -> Header:
    """Return the header around a row of names, with all its levels. Attributes, column numbers or a gloss name nothing.

    >>> roles("Site,Depth,Flow / ,m,l/s / A,1.5,20 / B,2.5,31")
    header / header / data / data
    """
    attributes = len(list(takewhile(lambda row: is_attribute(rows[at], row, below), rows[at + 1 :])))
    if attributes > 2:
        return Header([rows[at]], rows[at].index, rows[at + attributes].index + 1)
    top = last = at
    while last + 2 < len(rows) and last - at < _MOST_LEVELS:
        # A single cell belongs to the header if another level follows it.
        step = 1 + (rows[last + 1].single_cell and last + 3 < len(rows) and min(below.used) not in rows[last + 2].texts)
        if not any(_continues(rows[at : last + 1], row, below) for row in rows[last + 1 : last + 1 + step]):
            break
        last += 1
    while top > 0 and at - top < _MOST_LEVELS:
        step = next((back for back in range(1, min(top, _MOST_SINGLE) + 1) if not rows[top - back].single_cell), 1)
        if not any(_stands_over(row, rows[top : last + 1], below) for row in rows[top - step : top]):
            break
        top -= 1
    levels = rows[top : last + 1]
    if len(levels) > 3 and all(row.texts.keys() == levels[0].texts.keys() for row in levels):
        levels = levels[:1]
    gloss = last + 2 < len(rows) and (_numbers_columns(rows[last + 1]) or _is_gloss(rows[last + 1], below))
    return Header(levels, rows[top].index, rows[last].index + 1 + gloss)


def is_attribute(header: Row, row: Row, below: RowSample) -> bool:
    """Return whether it is `Unit`, `Frequency` or the like, in a column of dates that has no name."""
    among_dates = below.figures.get(row.first) == Kind.DATE and row.first in below.clashes(row)
    return among_dates and row.first not in header.texts


def _is_gloss(row: Row, below: RowSample) -> bool:
    """Return whether it is one phrase over the figures, such as `2015=100`, or a dash for no unit."""
    no_unit = row.text == "-" and row.first in below.figures and len(below.always) > 2
    return row.single_cell and row.first > min(below.used) and (no_unit or bool(below.clashes(row)))


def _numbers_columns(row: Row) -> bool:
    """Return whether it is `(1), (2), (3)`, or `1, 2, 3` after a stub that says so."""
    texts = list(row.texts.values())
    marked = texts[0] in _NUMBERING_STUBS
    counts = [text.strip("()（）") for text in texts[marked:]]
    wordless = marked or counts != texts
    return wordless and len(counts) > 1 and counts == [str(n) for n in range(1, len(counts) + 1)]


def _continues(levels: list[Row], row: Row, below: RowSample) -> bool:
    """Return whether a row is one more level: no figures of its own, and names or units for the figures below."""
    upper, stub = levels[-1], min(below.used)
    unlabelled = stub not in row.texts or bool(_UNIT_STUB.match(row.texts[stub]))
    stub_is_new = not any(stub in level.texts for level in levels)
    periods = below.periods(row, lenient=unlabelled and stub in below.always)
    figures = {at for at in row.typed_cells if not (unlabelled and _UNIT.fullmatch(row.texts[at]))}
    is_heading = row.single_cell and row.first <= min(upper.texts)
    if figures - {*periods, *below.clashes(row), *row.continued} or is_rule(row) or is_heading:
        return False
    if set(row.continued) & upper.texts.keys() or (upper.spans and _splits(upper, row) and not below.figures):
        return True
    named = below.figures.keys() & row.spread.keys()
    units = are_units(row, named) and (unlabelled or len(named) > 1)
    if row.single_cell and not units:  # over figures that have a name already, it is a gloss
        has_name = any(row.first in level.texts for level in levels)
        return not has_name if named else bool(below.figures) and stub in below.always
    if unlabelled:
        return units or bool(below.named(row) or periods)
    if not below.named(row) and not units:
        return False
    if _splits(upper, row) or units or stub_is_new:
        return stub_is_new or 2 * len(named) >= len(below.figures)
    # With a label in front it could be a record, like `Ana, absent, sick`.
    distinct = len({row.spread[at] for at in named}) > 1 and not periods and named >= below.figures.keys() - {stub}
    return distinct and (len(named) > 2 or Kind.DATE in below.figures.values())


def _splits(upper: Row, row: Row) -> bool:
    """Return whether a row tells apart neighbouring columns to which the row above gives one name or none."""
    differing = (at for at, text in row.texts.items() if row.texts.get(at - 1, text) != text)
    return any(upper.texts.get(at) in (None, upper.texts.get(at - 1)) for at in differing)


def are_units(row: Row, columns: set[int]) -> bool:
    texts = [row.spread[at] for at in columns if shape_of_cell(row.spread[at]).kind != Kind.MISSING]
    return 2 * sum(bool(text in MEASURES or text in CURRENCIES or _UNIT.fullmatch(text)) for text in texts) > len(texts)


def _stands_over(upper: Row, levels: list[Row], below: RowSample) -> bool:
    """Return whether a row is one more level of the header, and not a title.

    Evidence: it is merged down into the header, fills its blanks, tells its repeated names apart, or stands over
    some of its columns only.
    """
    lower, names = levels[0], column_names(levels)
    left = min(below.used | names.keys())
    figures = {*upper.typed_cells} - {*below.periods(upper, True), *below.clashes(upper)}
    if is_key_value(upper) or set(lower.continued) & upper.texts.keys():
        return not is_key_value(upper)
    is_title = upper.single_cell and (not upper.spans or upper.first <= left)
    if is_title or 4 * len(figures) > max(len(upper.texts) - 4, 0):
        return False
    joined, fills_blanks = column_names([upper, *levels]), (upper.texts.keys() & below.used) - names.keys()
    tells_apart = len({joined[at] for at in names}) > len(set(names.values()))
    if lower.after_gap:
        at_the_left = upper.first <= left and len(upper.texts) < 3
        like_a_title = at_the_left and (left in names or len(upper.text) > _LONGEST_NAME)
        return not like_a_title and (tells_apart or bool(below.figures and fills_blanks))
    if tells_apart or fills_blanks or are_units(lower, below.figures.keys() & lower.spread.keys()):
        return True
    twin = (
        bool(below.figures) and len(upper.texts) > 2 and (upper.texts.keys() == lower.texts.keys() or len(levels) > 1)
    )
    return (twin or upper.first > left) and upper.texts.keys() <= names.keys()
