"""Tables side by side."""

from itertools import pairwise

import pyarrow.compute as pc

from tablehit.worker.reading.grid import Grid
from tablehit.worker.reading.labels import Label, label_of
from tablehit.worker.reading.layout.header.find import find_header
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.note_text import letter
from tablehit.worker.reading.values.shapes import Kind

_MOST_TRIES = 12
_TOTALS = (Label.CERTAIN, Label.TOTAL, Label.TOTAL_OF)


def side_by_side(region: TableRegion) -> tuple[Grid, Grid] | None:
    """Split tables that stand side by side.

    The region's left and right parts, if they are different tables. If they only may be, it gets a note.

    >>> roles("Item,Qty,,Office,Staff / Lamp,1,,Leeds,30 / Desk,2,,York,12 / Rug,4,,,")
    header / data / data / data
    header / data / data
    """
    own = {at for row in region.header.rows for at in row.texts}
    used = sorted(own | region.columns.keys())
    if len(used) < 4:
        return None
    reached = {at for row in [*region.header.rows[-1:], *region.sample.rows] for at in row.spread}
    gaps = [b for a, b in pairwise(used[1:-1]) if b > a + 1 and b - 1 not in reached]
    doubted = []
    for border in gaps[:_MOST_TRIES]:
        left, right = map(_whole, _parts(region, border))
        alone = _stands_alone(left) and _stands_alone(right) and _keys(left) != _keys(right)
        if _differ(left, right) or (alone and _are_twins(left, right)):
            return left.grid, right.grid
        if alone and (left.of_kind(Kind.NUMBER) or not right.of_kind(Kind.NUMBER)):
            doubted.append(border)
    if doubted:
        text = f"The columns from {letter(doubted[0])} on follow a blank one and may be a separate table"
        region.add_note("maybe_two_tables", f"{text}, whose rows have nothing to do with those beside them.")
    second = _second_statement(region) or _second_list(region, used)
    return None if second is None else _parts(region, second)


def _parts(region: TableRegion, border: int) -> tuple[Grid, Grid]:
    grid = region.grid
    left, right = ([at for at in grid.columns if (at < border) == side] for side in (True, False))
    return grid.part(region.start, region.stop, left), grid.part(region.start, region.stop, right)


def _whole(grid: Grid) -> TableRegion:
    return TableRegion(grid, 0, len(grid), find_header(grid, 0, len(grid)))


def _differ(left: TableRegion, right: TableRegion) -> bool:
    """Across a blank column. Evidence: the right has row labels of its own, and the same header as the left, a title
    of its own, or a run of rows that starts or ends elsewhere. Otherwise the blank column is only a spacer.
    """
    (top, bottom, rows), (right_top, right_bottom, right_rows) = _extent(left), _extent(right)
    if not rows or not right_rows:
        return False
    names, right_names = (
        [row.texts[at] for row in region.header.rows[-1:] for at in row.texts] for region in (left, right)
    )
    lead = sorted(right.sample.used)[:2]
    if not any(right.sample.figures.get(at) != Kind.NUMBER for at in lead):
        return False
    if names[:1] == right_names[:1] and 2 * sum(a == b for a, b in zip(names, right_names, strict=False)) > len(names):
        return True
    if (
        left.titles
        and right.titles
        and left.titles[-1].number == right.titles[-1].number
        and right.titles[-1].single_cell
    ):
        return right.titles[-1].first == lead[0] and bool(right_names)
    dense = bottom - top < 1.25 * rows and right_bottom - right_top < 1.25 * right_rows
    measured = bool(right.sample.figures) or top != right_top
    return dense and measured and (top, bottom) != (right_top, right_bottom) and bool(names)


def _keys(region: TableRegion) -> list[str | None]:
    return [row.texts.get(min(region.columns)) for row in region.sample.rows]


def _stands_alone(region: TableRegion) -> bool:
    """It has several columns, and the first holds labels, dates or codes, most of them different."""
    if not region.body or len(region.columns) < 2:
        return False
    first, keys = min(region.columns), _keys(region)
    measured = region.sample.figures.get(first) == Kind.NUMBER and not region.is_key(first)
    return not measured and None not in keys and 2 * len(set(keys)) > len(keys)


def _are_twins(left: TableRegion, right: TableRegion) -> bool:
    """Evidence, at one height: both have a column of the same name, or each ends in a total with its own label."""
    feet = [region.grid.row(region.stop - 1) for region in (left, right)]
    totalled = all(label_of(foot.texts[foot.first]) in (*_TOTALS, Label.NAMED) for foot in feet)
    return totalled or bool(set(left.names.values()) & set(right.names.values()))


def _extent(region: TableRegion) -> tuple[int, int, int]:
    """The first and last row numbers of the records, and how many there are. Totals at the foot do not count."""
    wide = pc.greater(region.grid.widths[region.header.end :], 1)
    numbers = region.grid.numbers[region.header.end :].filter(wide)
    if not len(numbers):
        return 0, 0, 0
    last = region.grid.row(region.header.end + pc.indices_nonzero(wide)[-1].as_py())
    total = len(numbers) > 1 and (label_of(last.texts[last.first]) or last.first > min(region.sample.used))
    return numbers[0].as_py(), numbers[-2 if total else -1].as_py(), len(numbers)


def _second_statement(region: TableRegion) -> int | None:
    """With no blank column, as in a balance sheet. Evidence: a second column of labels, with figures on both sides,
    and totals of its own that are not just the first column's written again.
    """
    numbers = [at for at in region.of_kind(Kind.NUMBER) if at > min(region.sample.words, default=at)]
    for border in sorted(at for at in region.sample.words if numbers and numbers[0] < at < numbers[-1]):
        left, right = (_total_labels(region, at) for at in (min(region.sample.words), border))
        if left and right and left != right:
            return border
    return None


def _total_labels(region: TableRegion, at: int) -> list[str]:
    cells = region.columns[at]
    totals = {shape for shape in cells.shapes if label_of(shape.text) in _TOTALS}
    return cells.distinct(cells.mask(totals.__contains__)) if totals else []


def _second_list(region: TableRegion, used: list[int]) -> int | None:
    """A list that goes on beside itself. Evidence: the whole header comes again, over labels that do not."""
    names = [row.spread.get(at) for row in region.header.rows[-1:] for at in used]
    size = names.index(names[0], 1) if names and names[0] in names[1:] else 0
    if size < 2 or None in names or names != names[:size] * (len(names) // size):
        return None
    label = next((place for place, at in enumerate(used[:size]) if at in region.sample.words), None)
    if label is None or used[size - 1] not in region.of_kind(Kind.NUMBER):
        return None
    listed = [row.texts[at] for row in region.sample.rows for at in used[label::size] if at in row.texts]
    return used[size] if len(set(listed)) == len(listed) else None
