"""Tables one under another."""

import re
from collections import Counter
from functools import reduce
from itertools import pairwise, takewhile

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.reading.labels import FOOTNOTE, PAGE, label_of
from tablehit.worker.reading.layout.header.find import find_header
from tablehit.worker.reading.layout.header.header_words import all_names, is_name, names_in
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.row_sample import RowSample, is_key_value
from tablehit.worker.reading.values.shapes import FIGURES, Kind

_MOST_BREAKS = 2000
_MOST_TWINS = 12
_NEAR = 8
_LONGEST_PREAMBLE = 30
_LONGEST_PAIRS = 12


def stacked_tables(grid: Grid) -> list[TableRegion]:
    """Find the tables that stand one under another.

    Cut the grid before each new header, then give each preamble to the table that it leads.

    >>> roles("Item,Qty / Lamp,1 / Desk,2 /  / Area,Staff / North,30 / South,12")
    header / data / data
    header / data / data
    """
    cuts, twins = [0], []
    current: TableRegion | None = None
    declared = {grid.index_of(table.top): grid.index_of(table.bottom + 1) for table in grid.declared_tables}
    breaks = [index for index in _breaks(grid) if not any(top <= index < stop for top, stop in declared.items())]
    grid.rows(near for index in breaks for near in range(max(index - _NEAR, 0), min(index + _NEAR, len(grid))))
    echoes = _echoes(grid, breaks)
    for index in breaks:
        above = grid.rows(range(max(index - _NEAR, cuts[-1]), index))
        names = _new_header(above, grid.rows(range(index, min(index + _NEAR, len(grid)))))
        names = names or echoes.get(index)
        if names is None:
            continue
        cut = _titles_start(grid, index, cuts[-1])
        current = current or _region(grid, cuts[-1], cut)
        if any(names.texts == row.texts for row in current.header.rows):
            if not _retitled(current.titles, grid.rows(range(cut, index))):
                continue
            twins.append(cut)
        cuts.append(cut)
        current = None
    if len(twins) > _MOST_TWINS:  # a grouped report, whose titles are sections
        cuts = sorted(set(cuts) - set(twins))
    cuts = sorted({*cuts, *(_titles_start(grid, top, -1) for top in declared)})
    regions = [_region(grid, start, stop) for start, stop in pairwise([*cuts, len(grid)])]
    while len(regions) > 1 and regions[1].header.top not in echoes and _is_preamble(*regions[:2]):
        regions[1].start = regions[0].start
        del regions[0]
    return regions


def _region(grid: Grid, start: int, stop: int) -> TableRegion:
    return TableRegion(grid, start, stop, find_header(grid, start, stop))


def _breaks(grid: Grid) -> list[int]:
    """Return the rows of several cells after a gap or a single cell, or with no figures where the width changes."""
    if not count(grid.gaps) and not any(cells.blanks for cells in grid.columns.values()):
        return []
    previous = pa.concat_arrays([grid.widths[:1], grid.widths[:-1]])
    wide = pc.greater(grid.widths, 1)
    marked = pc.and_(wide, pc.or_(grid.gaps, pc.equal(previous, 1)))
    earlier = pa.concat_arrays([previous[:1], previous[:-1]])
    changed = pc.and_(wide, pc.or_(pc.not_equal(grid.widths, previous), pc.not_equal(grid.widths, earlier)))
    near = pc.indices_nonzero(pc.or_(marked, changed))
    figures = (cells.at(near).mask(lambda s: s.kind in FIGURES).fill_null(False) for cells in grid.columns.values())
    wordy = pc.invert(reduce(pc.or_, figures))
    for mask in (pc.or_(wordy, marked.take(near)), pc.and_(wordy, marked.take(near))):
        if count(mask) <= _MOST_BREAKS:
            return [index for index in near.filter(mask).to_pylist() if index]
    return []


def _echoes(grid: Grid, breaks: list[int]) -> dict[int, Row]:
    """Find the headers among text alone, where no figures set them apart from records.

    Evidence: the same words stand under two headings, and in no row elsewhere. A row that shares one is a header too.
    """
    if len(grid) > _MOST_BREAKS:
        return {}
    headed = [row for row in grid.rows(breaks) if grid.row(row.index - 1).single_cell and not row.typed_cells]
    repeated = [words for words, n in Counter(map(_words, headed[1:])).items() if n > 1]
    if not repeated:
        return {}
    others = [row for row in grid.rows(range(len(grid))) if row not in headed[1:]]
    elsewhere = {word for row in others for word in _words(row)}
    names = {word for words in repeated if not words & elsewhere for word in words}
    over_text = (row for row in headed[1:] if not grid.row(min(row.index + 1, len(grid) - 1)).typed_cells)
    return {row.index: row for row in over_text if _words(row) & names}


def _words(row: Row) -> frozenset[tuple[int, str]]:
    return frozenset((at, "".join(text.split()).casefold()) for at, text in row.texts.items())


def _new_header(above: list[Row], rows: list[Row]) -> Row | None:
    """Return the row of names with which `rows` start a table, if they do. The rows above must hold data already."""
    earlier = [row for row in above if not row.single_cell]
    marked = rows[0].after_gap or bool(above and above[-1].single_cell)
    typed, beneath = [row for row in earlier if row.typed_cells], RowSample(rows)
    records = sum(len(earlier) > 3 or len(row.typed_cells) > len(beneath.periods(row)) for row in typed)
    listed = len(earlier) > 1 and (rows[0].after_gap or earlier[-1].texts.keys() == earlier[-2].texts.keys())
    if records < 2 - marked and not (marked and listed and not typed):
        return None
    titled = bool(above) and above[-1].single_cell and above[-1].after_gap
    rows = rows[: next((at for at, row in enumerate(rows) if at > 1 and row.after_gap), len(rows))]
    for at, row in enumerate(rows[: 3 if marked else 1]):
        after = RowSample(rows[at + 1 :])
        if not after.rows or after.rows[0].single_cell or is_key_value(row) or after.values(row):
            return None
        if all(FOOTNOTE.match(other.text) for other in after.rows):
            return None
        if not after.figures:
            return row if _heads_text(row, above, after) else None
        named = 2 * len(after.named(row)) + titled > len(after.figures)
        if named and 2 * len(row.spread.keys() & after.used) > len(after.used):
            return row if _heads_figures(row, above, after, marked) else None
    return None


def _reshapes(row: Row, above: list[Row], before: RowSample) -> bool:
    """Return whether it has columns that the rows above lack, or stops short of one that they always fill."""
    columns = {at for other in above for at in other.spread}
    return bool(row.texts.keys() - columns) or max(row.spread) < max(before.always, default=0)


def _heads_text(row: Row, above: list[Row], after: RowSample) -> bool:
    """Return whether it has a gap above, full rows below, and new columns or words where there were figures."""
    before, titled = RowSample(above), above[-1].single_cell and above[-1].after_gap
    if not (row.after_gap or titled) or row.typed_cells or after.always != row.texts.keys():
        return False
    return _reshapes(row, above, before) or len(before.clashes(row)) > 1 - titled


def _heads_figures(row: Row, above: list[Row], after: RowSample, marked: bool) -> bool:
    """Return whether it could not be one more record of the rows above. `Ana, absent, absent` could."""
    before, named = RowSample(above), after.named(row)
    if len({row.spread[at] for at in named}) == 1 < len(named) and not row.spans and row.first in before.words:
        return False
    reshaped = _reshapes(row, above, before)
    if not marked:
        return reshaped and row.texts.keys() == after.used and len(named) > 1
    strewn = any(other.after_gap and not other.single_cell and before.fits(other) for other in above[1:-1])
    closed = above[-1].single_cell or bool(label_of(above[-1].texts[above[-1].first]))
    clear = len(named) > 1 or closed or (not strewn and (2 * names_in(row) >= len(row.texts) or not before.words))
    return reshaped or after.figures != before.figures or (clear and bool(before.named(row)))


def _titles_start(grid: Grid, index: int, floor: int) -> int:
    """Return where a header's titles start: the single cells above it, back to the previous table's footnote."""
    above = (grid.row(at) for at in range(index - 1, floor, -1))
    titles = takewhile(lambda row: row.single_cell and not row.typed_cells and not FOOTNOTE.match(row.text), above)
    start = index - len(list(titles))
    return next((at for at in range(start, index + 1) if grid.row(at).after_gap), start)


def _retitled(titles: list[Row], again: list[Row]) -> bool:
    """Return whether a repeated header has a new title, which makes it another table and not the next page."""
    seen = {row.text for row in titles}
    fresh = [row for row in again if row.text not in seen]
    furniture = (PAGE.search(row.text) or re.fullmatch(r"[\W_]+", row.text) for row in fresh)
    return bool(titles and fresh) and not any(furniture)


def _is_preamble(region: TableRegion, below: TableRegion) -> bool:
    """Return whether a leading block is no table: it has neither the next one's names, nor figures in line.

    Two columns of text are a table if usual column names stand across the top, and not down the side.
    """
    wide = pc.greater(region.grid.widths[region.start : region.stop], 1)
    if region.header.evidence == "declared" or count(wide) > _LONGEST_PREAMBLE:
        return False
    rows = [row for row in region.grid.rows(region.body) if not row.single_cell]
    if not region.header.rows or not rows or any(map(is_key_value, rows)):
        return True
    if _share_names(region, below):
        return False
    if len(rows) == 1:
        return not _is_a_table_of_one(region, rows[0], below)
    if len(region.names) > 2:
        return not region.sample.figures and len(rows) < 3
    if len(rows) > 2 and all_names(region.header.rows[-1]) and not any(is_name(row.texts[row.first]) for row in rows):
        return False
    aligned = not any(map(region.sample.clashes, rows)) and sum(map(region.sample.fits, rows)) > 1
    labelled = sum(bool(label_of(row.texts[row.first])) for row in rows)
    dates_only = set(region.sample.figures.values()) == {Kind.DATE} and len(rows) < 3
    return len(rows) < _LONGEST_PAIRS and (not aligned or labelled > 1 or dates_only)


def _is_a_table_of_one(region: TableRegion, record: Row, below: TableRegion) -> bool:
    """Return whether one record has names over its numbers, and both tables have a heading.

    Without those, one line above dated records is taken for their summary, as on a bank statement.
    """
    names = region.header.rows[-1]
    if names.typed_cells or not region.of_kind(Kind.NUMBER) or not record.texts.keys() <= region.names.keys():
        return False
    if len(names.texts) == 2 and (not is_name(names.texts[max(names.texts)]) or is_name(record.texts[record.first])):
        return False
    return bool(region.titles and below.titles) or not below.of_kind(Kind.DATE)


def _share_names(region: TableRegion, other: TableRegion) -> bool:
    """Return whether two tables share half their names, and that of some column of numbers."""
    shared = {at for at, name in region.names.items() if name in other.names.values()}
    return 2 * len(shared) >= len(region.names) and bool(shared.intersection(region.of_kind(Kind.NUMBER)))
