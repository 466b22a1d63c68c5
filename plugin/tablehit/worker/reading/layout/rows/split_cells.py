"""Rows whose cells an unquoted delimiter has pushed to the right, as in `Smith, John` or `1,250.00`."""

import re
from dataclasses import replace
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.arrays import count
from tablehit.worker.reading.cells import Cells, cells_of, compact
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.shapes import Kind, shape_of_cell

_WIDEST = 200
_KNOWN_ROWS = 2000
_GROUP = Pattern(r"999(?:\.99)?")
_CUT_AMOUNT = Pattern(r"-?[$€£]?[1-9]\d{0,2}(?:,\d{3})*\0(?:\d{3}\0)?\d{3}\.\d\d(?:\0|$)")


def rejoined(region: TableRegion, delimiter: str) -> TableRegion:
    """Return the region with each value joined again that was cut in a row which fits its table only then.

    >>> read("Name,Pay / Ana,10 / Smith, John,41 / Bo,20").data["Name"].to_pylist()
    ['Ana', 'Smith, John', 'Bo']
    """
    grid, positions = region.grid, range(min(region.grid.columns), max(region.grid.columns) + 1)
    if not region.header.rows or len(region.columns) < 2 or grid.merged.spans or len(positions) > _WIDEST:
        return region
    signs, header = _misfits(region), region.header.rows[-1]
    padded = (grid.indent(header.index, at) for at in list(header.texts)[1:3])
    if not signs or not count(misfit := reduce(pc.or_, signs)) or any(padded):
        return region  # where a space follows every delimiter, it marks no cut
    rows = pc.add(pc.indices_nonzero(misfit).cast(pa.int64()), region.header.end)
    texts = [grid.untrimmed(rows, at) if at in grid.columns else pa.nulls(len(rows), pa.string()) for at in positions]
    shown = [pc.match_substring_regex(own, r"^ \S|^\d{3}\.\d\d$") for own in texts]
    shown += [own.is_valid() for own in texts[max(region.names) + 1 - positions.start :]]
    hopeful = reduce(pc.or_kleene, shown).fill_null(False)
    sound = {at - positions.start: cells.only(pc.invert(misfit)) for at, cells in region.columns.items()}
    joiner, listed = _Joiner(region, sound, delimiter), (own.filter(hopeful).fill_null("") for own in texts)
    cut = zip(*(array.to_pylist() for array in (rows.filter(hopeful), *listed)), strict=True)
    mended = {index: joined for index, *cells in cut if (joined := joiner.join(cells))}
    if not mended:
        return region
    mask = pc.inverse_permutation(pa.array(list(mended)), max_index=len(grid) - 1).is_valid()
    by_column = dict(zip(positions, zip(*mended.values(), strict=True), strict=True))
    columns = {at: _patched(cells, mask, pa.array(by_column[at], pa.string())) for at, cells in grid.columns.items()}
    region = replace(region, grid=replace(grid, columns=columns, _rows={}))
    text = "A delimiter with no quotes around it split a value in {rows}, which was joined again."
    values = (cell for row in list(mended.values())[:3] for cell in row if delimiter in cell)
    region.note("rejoined_cells", text, list(mended), values)
    return region


def _misfits(region: TableRegion) -> list[pa.Array]:
    """Return masks of the cells past the header, of words among figures, and of groups of digits after amounts.

    The shapes say whether a column can hold any, so a clean one costs no pass.
    """
    table, last, masks = region.sample, max(region.names), []
    for at, cells in region.columns.items():
        numbers = {shape.text for shape in cells.shapes if shape.kind == Kind.NUMBER}
        sparse = at not in table.always and all(map(_GROUP.fullmatch, numbers))
        if at > last:
            masks.append(cells.filled())
        elif at in table.figures and sum(shape.kind == Kind.WORD for shape in cells.shapes) > 1:
            masks.append(cells.mask(lambda shape: shape.kind == Kind.WORD))
        elif at - 1 in table.figures and "999.99" in numbers and (at in table.words or sparse):
            masks.append(cells.mask(lambda shape: _GROUP.fullmatch(shape.text)))
    return [mask.fill_null(False) for mask in masks]


class _Joiner:
    """Joins the cut values of single rows, by what the table's sound rows hold in each place."""

    def __init__(self, region: TableRegion, sound: dict[int, Cells], delimiter: str) -> None:
        self.delimiter, self.width = delimiter, max(region.names) + 1 - min(region.grid.columns)
        typed = {at: cells.count(Kind.NUMBER) + cells.count(Kind.DATE) for at, cells in sound.items()}
        self.figures = {at for at, cells in sound.items() if typed[at] > 2 * cells.count(Kind.WORD)}
        numbers = {at: [shape.text for shape in cells.shape_counts if shape.number] for at, cells in sound.items()}
        self.cents = {at for at, own in numbers.items() if own and delimiter == "," and all(".99" in s for s in own)}
        first = {at: cells.between(0, _KNOWN_ROWS) for at, cells in sound.items() if at not in self.figures}
        self.known = {at: set(cells.by_row(cells.texts).drop_null().to_pylist()) for at, cells in first.items()}

    def join(self, cells: list[str]) -> list[str] | None:
        """Return a row's cells with its cuts closed, if it then fits.

        People type a space after a comma, and programs do not; an amount has no cents until the groups after it. Where
        neither shows, the cut is the one that leaves the most cells in columns that have the same value elsewhere.
        """
        row = cells
        for at in range(len(cells) - 1):
            while (re.search(r"[^\W\d_]", row[at]) and re.match(r" \S", row[at + 1])) or (
                at in self.cents and _CUT_AMOUNT.match("\0".join(row[at : at + 3]))
            ):
                row = self._closed(row, at)
        if row is cells and any(cells[self.width :]):
            tries = list(filter(self._fits, (self._closed(cells, at) for at in self.known if at + 1 < len(cells))))
            usual = [sum(text.strip('" ') in self.known.get(at, ()) for at, text in enumerate(t)) for t in tries]
            most = max(usual, default=0)
            is_clear = most and usual.count(most) == 1 and not self._fits(cells[: self.width])
            row = tries[usual.index(most)] if is_clear else cells
        return row if row is not cells and self._fits(row) else None

    def _closed(self, row: list[str], at: int) -> list[str]:
        return [*row[:at], row[at] + self.delimiter + row[at + 1], *row[at + 2 :], ""]

    def _fits(self, row: list[str]) -> bool:
        """Return whether a row has several cells, none past the header, and no word where the others have figures."""
        filled = [at for at, text in enumerate(row) if text.strip()]
        worded = any(shape_of_cell(row[at]).kind == Kind.WORD for at in filled if at in self.figures)
        return len(filled) > 1 and filled[-1] < self.width and not worded


def _patched(cells: Cells, mask: pa.Array, texts: pa.Array) -> Cells:
    after = pc.replace_with_mask(cells.by_row(cells.texts), mask, texts)
    if any(shape.stored for shape in cells.shapes):
        return cells_of(after, pc.and_not(cells.mask(lambda shape: shape.stored), mask))
    return cells_of(compact(after))
