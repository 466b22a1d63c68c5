"""Tables side by side."""

from itertools import pairwise

import pyarrow.compute as pc

from tablehit.worker.reading.grid import Grid
from tablehit.worker.reading.labels import Label, label_of
from tablehit.worker.reading.layout.header.find import find_header
from tablehit.worker.reading.layout.region import Remark, TableRegion
from tablehit.worker.reading.note_text import letter
from tablehit.worker.reading.values.shapes import Kind
from tablehit.worker.reading.values.vocabulary import KEY_HEADER

_MOST_TRIES = 12
_TOTALS = (Label.CERTAIN, Label.TOTAL, Label.TOTAL_OF)


def side_by_side(frame: TableRegion) -> tuple[Grid, Grid] | None:
    """The frame's left and right parts, if they are different tables. If they only may be, it gets a remark."""
    own = {at for row in frame.header.rows for at in row.texts}
    used = sorted(own | frame.columns.keys())
    if len(used) < 4:
        return None
    reached = {at for row in [*frame.header.rows[-1:], *frame.profile.rows] for at in row.spread}
    gaps = [b for a, b in pairwise(used[1:-1]) if b > a + 1 and b - 1 not in reached]
    doubted = []
    for border in gaps[:_MOST_TRIES]:
        left, right = map(_whole, _parts(frame, border))
        alone = _stands_alone(left) and _stands_alone(right) and _keys(left) != _keys(right)
        if _differ(left, right) or (alone and _are_twins(left, right)):
            return left.grid, right.grid
        if alone and (left.of_kind(Kind.NUMBER) or not right.of_kind(Kind.NUMBER)):
            doubted.append(border)
    if doubted:
        text = f"The columns from {letter(doubted[0])} on follow a blank one and may be a separate table"
        frame.remarks.append(Remark(f"{text}, whose rows have nothing to do with those beside them."))
    second = _second_statement(frame) or _second_list(frame, used)
    return None if second is None else _parts(frame, second)


def _parts(frame: TableRegion, border: int) -> tuple[Grid, Grid]:
    grid = frame.grid
    left, right = ([at for at in grid.columns if (at < border) == side] for side in (True, False))
    return grid.part(frame.start, frame.stop, left), grid.part(frame.start, frame.stop, right)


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
        [row.texts[at] for row in frame.header.rows[-1:] for at in row.texts] for frame in (left, right)
    )
    lead = sorted(right.profile.used)[:2]
    if not any(right.profile.figures.get(at) != Kind.NUMBER for at in lead):
        return False
    if names[:1] == right_names[:1] and 2 * sum(a == b for a, b in zip(names, right_names, strict=False)) > len(names):
        return True
    if left.titles and right.titles and left.titles[-1].number == right.titles[-1].number and right.titles[-1].lone:
        return right.titles[-1].first == lead[0] and bool(right_names)
    dense = bottom - top < 1.25 * rows and right_bottom - right_top < 1.25 * right_rows
    measured = bool(right.profile.figures) or top != right_top
    return dense and measured and (top, bottom) != (right_top, right_bottom) and bool(names)


def _keys(frame: TableRegion) -> list[str | None]:
    return [row.texts.get(min(frame.columns)) for row in frame.profile.rows]


def _stands_alone(frame: TableRegion) -> bool:
    """It has several columns, and the first holds labels, dates or codes, most of them different."""
    if not frame.body or len(frame.columns) < 2:
        return False
    first, keys = min(frame.columns), _keys(frame)
    name = frame.names.get(first, "")
    coded = KEY_HEADER.search(name) and not name.lower().endswith(("no", "no."))  # which may head a count
    measured = frame.profile.figures.get(first) == Kind.NUMBER and not coded
    return not measured and None not in keys and 2 * len(set(keys)) > len(keys)


def _are_twins(left: TableRegion, right: TableRegion) -> bool:
    """Evidence, at one height: both have a column of the same name, or each ends in a total with its own label."""
    feet = [frame.grid.row(frame.stop - 1) for frame in (left, right)]
    totalled = all(label_of(foot.texts[foot.first]) in (*_TOTALS, Label.NAMED) for foot in feet)
    return totalled or bool(set(left.names.values()) & set(right.names.values()))


def _extent(frame: TableRegion) -> tuple[int, int, int]:
    """The first and last row numbers of the records, and how many there are. Totals at the foot do not count."""
    wide = pc.greater(frame.grid.widths[frame.header.end :], 1)
    numbers = frame.grid.numbers[frame.header.end :].filter(wide)
    if not len(numbers):
        return 0, 0, 0
    last = frame.grid.row(frame.header.end + pc.indices_nonzero(wide)[-1].as_py())
    total = len(numbers) > 1 and (label_of(last.texts[last.first]) or last.first > min(frame.profile.used))
    return numbers[0].as_py(), numbers[-2 if total else -1].as_py(), len(numbers)


def _second_statement(frame: TableRegion) -> int | None:
    """With no blank column, as in a balance sheet. Evidence: a second column of labels, with figures on both sides,
    and totals of its own that are not just the first column's written again.
    """
    numbers = [at for at in frame.of_kind(Kind.NUMBER) if at > min(frame.profile.words, default=at)]
    for border in sorted(at for at in frame.profile.words if numbers and numbers[0] < at < numbers[-1]):
        left, right = (_total_labels(frame, at) for at in (min(frame.profile.words), border))
        if left and right and left != right:
            return border
    return None


def _total_labels(frame: TableRegion, at: int) -> list[str]:
    cells = frame.columns[at]
    totals = {shape for shape in cells.shapes if label_of(shape.text) in _TOTALS}
    return cells.distinct(cells.mask(totals.__contains__)) if totals else []


def _second_list(frame: TableRegion, used: list[int]) -> int | None:
    """A list that goes on beside itself. Evidence: the whole header comes again, over labels that do not."""
    names = [row.spread.get(at) for row in frame.header.rows[-1:] for at in used]
    size = names.index(names[0], 1) if names and names[0] in names[1:] else 0
    if size < 2 or None in names or names != names[:size] * (len(names) // size):
        return None
    label = next((place for place, at in enumerate(used[:size]) if at in frame.profile.words), None)
    if label is None or used[size - 1] not in frame.of_kind(Kind.NUMBER):
        return None
    listed = [row.texts[at] for row in frame.profile.rows for at in used[label::size] if at in row.texts]
    return used[size] if len(set(listed)) == len(listed) else None
