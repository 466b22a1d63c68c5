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

_MOST_LEVELS = 6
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
        step = 1 + (
            rows[last + 1].single_cell and last + 3 < len(rows) and not rows[last + 2].texts.get(min(below.used))
        )
        if not any(_continues(rows[at : last + 1], row, below) for row in rows[last + 1 : last + 1 + step]):
            break
        last += 1
    while top > 0 and at - top < _MOST_LEVELS:
        step = 1 + (top > 1 and rows[top - 1].single_cell and not rows[top - 2].single_cell)
        if not any(_stands_over(row, rows[top : last + 1], below) for row in rows[top - step : top]):
            break
        top -= 1
    levels = rows[top : last + 1]
    if len(levels) > 3 and all(row.texts.keys() == levels[0].texts.keys() for row in levels):
        levels = levels[:1]
    gloss = last + 2 < len(rows) and (_numbers_columns(rows[last + 1]) or _is_gloss(rows[last + 1], below))
    return Header(levels, rows[top].index, rows[last].index + 1 + gloss)


def is_attribute(header: Row, row: Row, below: RowSample) -> bool:
    """`Unit`, `Frequency` and so on, labelled in a column of dates that the header leaves blank."""
    among_dates = below.figures.get(row.first) == Kind.DATE and row.first in below.clashes(row)
    return among_dates and row.first not in header.texts


def _is_gloss(row: Row, below: RowSample) -> bool:
    """One phrase over the figures, such as `2015=100`, or a dash for no unit where records fill several columns."""
    no_unit = row.text == "-" and row.first in below.figures and len(below.always) > 2
    return row.single_cell and row.first > min(below.used) and (no_unit or bool(below.clashes(row)))


def _numbers_columns(row: Row) -> bool:
    """`(1), (2), (3)`, or `1, 2, 3` after a stub that says so."""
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
    own_figures = {at for at in row.typed_cells if not (unlabelled and _UNIT.fullmatch(row.texts[at]))}
    if (
        own_figures - {*periods, *below.clashes(row)}
        or is_rule(row)
        or (row.single_cell and row.first <= min(upper.texts))
    ):
        return False
    if set(row.continued) & upper.texts.keys() or (upper.spans and _splits(upper, row) and not below.figures):
        return True
    named = below.figures.keys() & row.spread.keys()
    units = are_units(row, named) and (unlabelled or len(named) > 1)
    if (
        row.single_cell
        and row.first in below.figures
        and any(row.first in level.texts for level in levels)
        and not are_units(row, {row.first})
    ):
        return False
    if unlabelled:
        return (
            units
            or bool(below.named(row) or periods)
            or (bool(below.figures) and stub in below.always and row.single_cell and not named)
        )
    if not below.named(row) and not units:
        return False
    if _splits(upper, row) or units or stub_is_new:
        return stub_is_new or 2 * len(named) >= len(below.figures)
    # With a label in front it could be a record, like `Ana, absent, sick`.
    distinct = len({row.spread[at] for at in named}) > 1 and not periods and named >= below.figures.keys() - {stub}
    return distinct and (len(named) > 2 or Kind.DATE in below.figures.values())


def _splits(upper: Row, row: Row) -> bool:
    """Whether a row tells apart neighbouring columns to which the row above gives one name or none."""
    return any(
        at - 1 in row.texts and row.texts[at - 1] != text and upper.texts.get(at) in (None, upper.texts.get(at - 1))
        for at, text in row.texts.items()
    )


def are_units(row: Row, columns: set[int]) -> bool:
    texts = [row.spread[at] for at in columns if shape_of_cell(row.spread[at]).kind != Kind.MISSING]
    return 2 * sum(bool(text in MEASURES or text in CURRENCIES or _UNIT.fullmatch(text)) for text in texts) > len(texts)


def _stands_over(upper: Row, levels: list[Row], below: RowSample) -> bool:
    """Whether a row is one more level of the header, and not a title.

    Evidence: it is merged down into the header, fills its blanks, tells its repeated names apart, or stands over
    some of its columns only.
    """
    lower = levels[0]
    if is_key_value(upper):
        return False
    if set(lower.continued) & upper.texts.keys():
        return True
    names = column_names(levels)
    left = min(below.used | names.keys())
    if 4 * len(set(upper.typed_cells) - {*below.periods(upper, True), *below.clashes(upper)}) > max(
        len(upper.texts) - 4, 0
    ):
        return False
    if upper.single_cell and (not upper.spans or upper.first <= left):
        return False
    joined = column_names([upper, *levels])
    if len({joined[at] for at in names}) > len(set(names.values())) and (
        upper.first > left or not lower.after_gap or len(upper.texts) > 2
    ):
        return True
    if lower.after_gap:
        return (
            bool(below.figures)
            and bool((upper.texts.keys() & below.used) - names.keys())
            and max(upper.texts) > left + (left in names)
        )
    fills_blanks = (upper.texts.keys() & below.used) - names.keys()
    if fills_blanks or are_units(lower, below.figures.keys() & lower.spread.keys()):
        return True
    twin = bool(below.figures) and len(upper.texts) > 2 and upper.texts.keys() == lower.texts.keys()
    return twin or (upper.first > left and upper.texts.keys() <= names.keys())
