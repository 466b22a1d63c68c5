"""Tables one under another."""

import re
from functools import reduce
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.reading.arrays import count
from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.reading.labels import FOOTNOTE, PAGE, label_of
from tablehit.worker.reading.layout.frame import Frame
from tablehit.worker.reading.layout.header import find_header
from tablehit.worker.reading.layout.profile import Profile, is_key_value
from tablehit.worker.reading.values.shapes import FIGURES, Kind

_MOST_BREAKS = 2000
_MOST_TWINS = 12
_NEAR = 8
_LONGEST_PREAMBLE = 30


def stacked_tables(grid: Grid) -> list[Frame]:
    """Cut the grid before each new header, then give each preamble to the table that it leads."""
    cuts, twins = [0], []
    current: Frame | None = None
    breaks = _breaks(grid)
    grid.rows(near for index in breaks for near in range(max(index - _NEAR, 0), min(index + _NEAR, len(grid))))
    for index in breaks:
        above = grid.rows(range(max(index - _NEAR, cuts[-1]), index))
        names = _new_header(above, grid.rows(range(index, min(index + _NEAR, len(grid)))))
        if names is None:
            continue
        cut = _titles_start(grid, index, cuts[-1])
        current = current or _frame(grid, cuts[-1], cut)
        if any(names.texts == row.texts for row in current.header.rows):
            if not _retitled(current.titles, grid.rows(range(cut, index))):
                continue
            twins.append(cut)
        cuts.append(cut)
        current = None
    if len(twins) > _MOST_TWINS:  # a grouped report, whose titles are sections
        cuts = sorted(set(cuts) - set(twins))
    frames = [_frame(grid, start, stop) for start, stop in pairwise([*cuts, len(grid)])]
    while len(frames) > 1 and _is_preamble(frames[0]):
        frames[1].start = frames[0].start
        del frames[0]
    return frames


def _frame(grid: Grid, start: int, stop: int) -> Frame:
    return Frame(grid, start, stop, find_header(grid, start, stop))


def _breaks(grid: Grid) -> list[int]:
    """Rows of several cells after a gap or a lone cell, or with no figures where the width changes."""
    previous = pa.concat_arrays([grid.widths[:1], grid.widths[:-1]])
    wide = pc.greater(grid.widths, 1)
    marked = pc.and_(wide, pc.or_(grid.gaps, pc.equal(previous, 1)))
    changed = pc.and_(wide, pc.not_equal(grid.widths, previous))
    if not count(marked) and not count(changed):
        return []
    near = pc.indices_nonzero(pc.or_(marked, changed))
    figures = (cells.at(near).mask(lambda shape: shape.kind in FIGURES).fill_null(False) for cells in grid.columns.values())
    wordy = pc.invert(reduce(pc.or_, figures))
    for mask in (pc.or_(wordy, marked.take(near)), pc.and_(wordy, marked.take(near))):
        if count(mask) <= _MOST_BREAKS:
            return [index for index in near.filter(mask).to_pylist() if index]
    return []


def _new_header(above: list[Row], rows: list[Row]) -> Row | None:
    """The row of names with which `rows` start a table, if they do.

    Evidence: it names the figures under it, and could not be a record of the rows above, which hold data already.
    """
    earlier = [row for row in above if not row.lone]
    if not earlier or not (len(earlier) > 1 or earlier[0].figures):
        return None
    before = Profile(earlier)
    marked = rows[0].after_gap or above[-1].lone
    rows = rows[: next((at for at, row in enumerate(rows) if at > 1 and row.after_gap), len(rows))]
    for at, row in enumerate(rows[: 3 if marked else 1]):
        after = Profile(rows[at + 1 :])
        if not after.rows or after.rows[0].lone or is_key_value(row) or after.values(row):
            return None
        columns = {at for other in earlier for at in other.spread}
        reshaped = bool(row.texts.keys() - columns) or max(row.spread) < max(before.always, default=0)
        same = any(other.texts == row.texts for other in earlier[:1])
        if not after.figures:
            if rows[0].after_gap and not row.figures and after.always == row.texts.keys():
                return row if reshaped or len(before.clashes(row)) > 1 or (above[-1].lone and before.clashes(row)) else None
            return None
        named = after.named(row)
        if 2 * len(named) > len(after.figures) and 2 * len(row.spread.keys() & after.used) > len(after.used):
            if len({row.spread[at] for at in named}) == 1 < len(named) and not row.spans and row.first in before.words:
                return None
            if not marked:
                return row if before.figures and reshaped and row.texts.keys() == after.used and len(named) > 1 else None
            strong = len(named) > 1 or above[-1].lone or _is_set_off(above) or same
            return row if reshaped or not before.figures or (strong and before.named(row)) or after.figures != before.figures else None
    return None


def _is_set_off(above: list[Row]) -> bool:
    """Blank rows strewn among the records are no sign of anything."""
    return not any(row.after_gap and not row.lone for row in above[1:] if row.figures) or bool(label_of(above[-1].texts[above[-1].first]))


def _titles_start(grid: Grid, index: int, floor: int) -> int:
    """Lone cells over a header are its titles, back to the last that reads as the previous table's footnote."""
    start = index
    while start - 1 > floor and (row := grid.row(start - 1)).lone and not FOOTNOTE.match(row.text) and not row.figures:
        start -= 1
    return next((at for at in range(start, index + 1) if grid.row(at).after_gap), start)


def _retitled(titles: list[Row], again: list[Row]) -> bool:
    """The same header under a new title is another table; under none, or the same one, it is the next page."""
    seen = {row.text for row in titles}
    fresh = [row for row in again if row.text not in seen]
    return bool(titles and fresh) and not any(PAGE.search(row.text) or re.fullmatch(r"[\W_]+", row.text) for row in fresh)


def _is_preamble(frame: Frame) -> bool:
    """A leading block is a table of its own if it has a header and at least two records with figures in line."""
    if len(frame.body) > _LONGEST_PREAMBLE and pc.greater(frame.grid.widths[frame.start : frame.stop], 1).true_count > _LONGEST_PREAMBLE:
        return False
    rows = [row for row in frame.grid.rows(frame.body) if not row.lone]
    if not frame.header.rows or len(rows) < 2 or any(map(is_key_value, rows)):
        return True
    if len(frame.names) > 2:
        return not frame.profile.figures and len(rows) < 3
    kinds = {row.shapes[max(row.shapes)].kind for row in rows} - {Kind.MISSING}
    labelled = sum(bool(label_of(row.texts[row.first])) for row in rows)
    return not (kinds == {Kind.NUMBER} and labelled < 2) and len(rows) < 12
