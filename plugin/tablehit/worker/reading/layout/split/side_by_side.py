"""Tables side by side."""

from bisect import bisect
from itertools import pairwise
from math import inf

import pyarrow.compute as pc

from tablehit.worker.reading.grid import Grid
from tablehit.worker.reading.labels import Label, label_of
from tablehit.worker.reading.layout.header.find import find_header
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.note_text import letter
from tablehit.worker.reading.values.shapes import Kind

_MOST_TRIES = 12
_TOTALS = (Label.CERTAIN, Label.TOTAL, Label.TOTAL_OF)


def side_by_side(region: TableRegion) -> list[Grid]:
    """Return the region's parts from left to right if they are different tables. If they only may be, it gets a doubt.

    Each blank column is judged by the strips beside it, so the work grows with the number of tables and no faster.

    >>> roles("Item,Qty,,Office,Staff / Lamp,1,,Leeds,30 / Desk,2,,York,12 / Rug,4,,,")
    header / data / data / data
    header / data / data
    """
    used = sorted({at for row in region.header.rows for at in row.texts} | region.columns.keys())
    if len(used) < 4:
        return []
    reached = {at for row in [*region.header.rows[-1:], *region.sample.rows] for at in row.spread}
    gaps = [b for a, b in pairwise(used[1:-1]) if b > a + 1 and b - 1 not in reached]
    borders, doubted, tries = [0], [], 0
    for place, border in enumerate(gaps):
        end = next((gap for gap in gaps[place + 1 : place + 3] if gap > used[bisect(used, border)]), inf)
        left, right = (_whole(_part(region, *span)) for span in ((borders[-1], border), (border, end)))
        alone = _stands_alone(left) and _stands_alone(right) and _keys(left) != _keys(right)
        if len(left.grid.columns) > 1 and (_differ(left, right) or (alone and _are_twins(left, right))):
            borders, tries = [*borders, border], 0
        elif (tries := tries + 1) > _MOST_TRIES:
            break
        elif alone and (left.of_kind(Kind.NUMBER) or not right.of_kind(Kind.NUMBER)):
            doubted.append(border)
    if doubted and len(borders) == 1:
        text = f"The columns from {letter(doubted[0])} on follow a blank one and may be a separate table"
        text += ", whose rows have nothing to do with those beside them."
        region.doubt("maybe_two_tables", text, region.body[:1])
    borders += [] if len(borders) > 1 else _second_statement(region) or _further_lists(region, used)
    return [_part(region, *span) for span in pairwise([*borders, inf])] if len(borders) > 1 else []


def declared_side_by_side(grid: Grid) -> list[Grid]:
    """Return the grid's left and right parts if a table that the file declares has something else beside it."""
    tables = grid.declared_tables
    for table, border in [(each, edge) for each in tables for edge in (each.left, each.right + 1)]:
        sides = [[at for at in grid.columns if (at < border) == side] for side in (True, False)]
        if not all(sides) or any(other.left < border <= other.right for other in tables):
            continue
        # A column that touches a table is one more of its columns, unless it is another table's.
        if sides[1][0] > sides[0][-1] + 1 or {border} <= {t.left for t in tables} & {t.right + 1 for t in tables}:
            outer = grid.part(grid.index_of(table.top), grid.index_of(table.bottom + 1), sides[border != table.left])
            if len(outer):
                return [grid.part(0, len(grid), side) for side in sides]
    return []


def _part(region: TableRegion, left: float, right: float) -> Grid:
    return region.grid.part(region.start, region.stop, [at for at in region.grid.columns if left <= at < right])


def _whole(grid: Grid) -> TableRegion:
    return TableRegion(grid, 0, len(grid), find_header(grid, 0, len(grid)))


def _differ(left: TableRegion, right: TableRegion) -> bool:
    """Return whether the right part has labels of its own, and the same header, its own title or another extent.

    Otherwise the blank column is only a spacer.
    """
    (top, bottom, rows), (right_top, right_bottom, right_rows) = _extent(left), _extent(right)
    if not rows or not right_rows:
        return False
    names, right_names = ([t for row in side.header.rows[-1:] for t in row.texts.values()] for side in (left, right))
    lead = sorted(right.sample.used)[:2]
    if not any(right.sample.figures.get(at) != Kind.NUMBER for at in lead):
        return False
    if names[:1] == right_names[:1] and 2 * sum(a == b for a, b in zip(names, right_names, strict=False)) > len(names):
        return True
    level = left.titles and right.titles and left.titles[-1].number == right.titles[-1].number
    if level and right.titles[-1].single_cell:
        return right.titles[-1].first == lead[0] and bool(right_names)
    dense = bottom - top < 1.25 * rows and right_bottom - right_top < 1.25 * right_rows
    measured = bool(right.sample.figures) or top != right_top
    return dense and measured and (top, bottom) != (right_top, right_bottom) and bool(names)


def _keys(region: TableRegion) -> list[str | None]:
    return [row.texts.get(min(region.columns)) for row in region.sample.rows]


def _stands_alone(region: TableRegion) -> bool:
    """Return whether it has several columns, and the first holds labels, dates or codes, most of them different."""
    if not region.body or len(region.columns) < 2:
        return False
    first, keys = min(region.columns), _keys(region)
    measured = region.sample.figures.get(first) == Kind.NUMBER and not region.is_key(first)
    return not measured and None not in keys and 2 * len(set(keys)) > len(keys)


def _are_twins(left: TableRegion, right: TableRegion) -> bool:
    """Return whether both have a column of the same name, or each ends in a total with its own label."""
    feet = [region.grid.row(region.stop - 1) for region in (left, right)]
    totalled = all(label_of(foot.texts[foot.first]) in (*_TOTALS, Label.NAMED) for foot in feet)
    return totalled or bool(set(left.names.values()) & set(right.names.values()))


def _extent(region: TableRegion) -> tuple[int, int, int]:
    """Return the first and last row numbers of the records, and how many there are, less a total at the foot."""
    wide = pc.greater(region.grid.widths[region.header.end :], 1)
    numbers = region.grid.numbers[region.header.end :].filter(wide)
    if not len(numbers):
        return 0, 0, 0
    last = region.grid.row(region.header.end + pc.indices_nonzero(wide)[-1].as_py())
    total = len(numbers) > 1 and (label_of(last.texts[last.first]) or last.first > min(region.sample.used))
    return numbers[0].as_py(), numbers[-2 if total else -1].as_py(), len(numbers)


def _second_statement(region: TableRegion) -> list[int]:
    """Return a second column of labels with figures on both sides and totals of its own, as in a balance sheet."""
    numbers = [at for at in region.of_kind(Kind.NUMBER) if at > min(region.sample.words, default=at)]
    for border in sorted(at for at in region.sample.words if numbers and numbers[0] < at < numbers[-1]):
        left, right = (_total_labels(region, at) for at in (min(region.sample.words), border))
        if left and right and left != right:
            return [border]
    return []


def _total_labels(region: TableRegion, at: int) -> list[str]:
    cells = region.columns[at]
    totals = {shape for shape in cells.shapes if label_of(shape.text) in _TOTALS}
    return cells.distinct(cells.mask(totals.__contains__)) if totals else []


def _further_lists(region: TableRegion, used: list[int]) -> list[int]:
    """Return where a list goes on beside itself: the whole header comes again, over labels that do not."""
    names = [row.spread.get(at) for row in region.header.rows[-1:] for at in used]
    size = names.index(names[0], 1) if names and names[0] in names[1:] else 0
    if size < 2 or None in names or names != names[:size] * (len(names) // size):
        return []
    label = next((place for place, at in enumerate(used[:size]) if at in region.sample.words), None)
    if label is None or used[size - 1] not in region.of_kind(Kind.NUMBER):
        return []
    listed = [row.texts[at] for row in region.sample.rows for at in used[label::size] if at in row.texts]
    return used[size::size] if len(set(listed)) == len(listed) else []
