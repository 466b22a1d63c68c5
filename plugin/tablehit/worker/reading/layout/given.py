"""Layouts that a person or a review gives, whole or in part."""

import re
from collections.abc import Iterator, Sequence

import pyarrow.compute as pc

from tablehit.errors import TablehitError
from tablehit.options import ReadOptions, RowLayout, TableLayout
from tablehit.worker.arrays import where
from tablehit.worker.reading.grid import Grid
from tablehit.worker.reading.layout.header.find import find_header
from tablehit.worker.reading.layout.region import Header, TableRegion
from tablehit.worker.reading.note_text import position

PARENTS = ("total", "subtotal", "result")


def layouts_for(sheet: str | None, options: ReadOptions) -> list[TableLayout]:
    """Return a person's layouts that name a sheet, or else those that name none; then any from its review."""
    name = (sheet or "").strip().casefold()
    own = [layout for layout in options.layout or () if (layout.sheet or "").strip().casefold() == name]
    general = [layout for layout in options.layout or () if layout.sheet is None and not layout.reviewed]
    reviewed = [layout for layout in own if layout.reviewed]
    return ([layout for layout in own if not layout.reviewed] or general) + reviewed


def is_placed(layout: TableLayout) -> bool:
    """Return whether a layout says where its table is. One that does not applies to every table that is found."""
    return any(part is not None for part in (layout.columns, layout.header_rows, layout.first_row, layout.last_row))


def header_by_options(grid: Grid, options: ReadOptions) -> Header:
    """Return the header where `header_row` and `header_rows` put it."""
    if options.header_row == 0 or options.header_rows == 0:
        return Header([], 0, 0, evidence="given")
    top = find_header(grid, 0, len(grid)).top if options.header_row is None else grid.index_of(options.header_row)
    end = grid.index_of(grid.row(top).number + (options.header_rows or 1)) if top < len(grid) else top
    return Header(grid.rows(range(top, end)), top, end, evidence="given")


def placed_regions(sheet: Grid, layouts: Sequence[TableLayout]) -> Iterator[tuple[TableRegion, TableLayout]]:
    """Yield the region of each layout. Rows between two tables are titles, and those after the last footnotes."""
    columns = [_positions(layout.columns, sheet) for layout in layouts]
    tops = [min(layout.header_rows or [layout.first_row or 0]) for layout in layouts]
    for layout, own, top in zip(layouts, columns, tops, strict=True):
        grid = sheet if len(own) == len(sheet.columns) else sheet.part(0, len(sheet), own)
        others = [(other, at) for other, used, at in zip(layouts, columns, tops, strict=True) if set(used) & set(own)]
        start = grid.index_of(max((other.last_row or top - 1 for other, at in others if at < top), default=0) + 1)
        next_top = min((at for _, at in others if at > top), default=None)
        limit = len(grid) if next_top is None else grid.index_of(next_top)
        end = limit if layout.last_row is None else grid.index_of(layout.last_row + 1)
        header = _header(grid, layout, start, end)
        if header.top < start or max(end, header.end) > limit or sum(at == top for _, at in others) > 1:
            raise _invalid("its tables overlap")
        region = TableRegion(grid, start, max(end if next_top else limit, header.end), header)
        region.aside = dict.fromkeys(range(max(end, header.end), region.stop), "footnote")
        yield region, layout


def _header(grid: Grid, layout: TableLayout, start: int, stop: int) -> Header:
    first = None if layout.first_row is None else grid.index_of(layout.first_row)
    if layout.header_rows is None:
        found = find_header(grid, start, stop) if start < stop else Header([], start, start)
        rows = [row for row in found.rows if first is None or row.index < first]
        return found if first is None else Header(rows, rows[0].index if rows else first, first)
    indices = where(pc.is_in(grid.numbers, pc.cast(list(layout.header_rows), "int32")))
    if layout.header_rows and not indices:
        raise _invalid(f"row {layout.header_rows[0]} has no cells, so it cannot be the header")
    end = max(first or 0, indices[-1] + 1 if indices else start)
    top = indices[0] if indices else end
    return Header(grid.rows(indices), top, end, evidence="review" if layout.reviewed else "given")


def _positions(columns: str | None, grid: Grid) -> list[int]:
    if columns is None:
        return list(grid.columns)
    match = re.fullmatch(r"([A-Z]{1,3})(?::([A-Z]{1,3}))?", columns.strip().upper())
    used = [at for at in grid.columns if match and position(match[1]) <= at <= position(match[2] or match[1])]
    if not used:
        raise _invalid(f'columns "{columns}" have no cells. Give them as letters, such as "A:F"')
    return used


def pin(region: TableRegion, layouts: Sequence[TableLayout], protected: frozenset[int] = frozenset()) -> None:
    """Give rows the roles that the layouts name. A review does not change the `protected` ones."""
    for layout in sorted(layouts, key=lambda layout: not layout.reviewed):
        for given in layout.rows:
            parts = given.parts and (region.grid.index_of(given.parts[0]), region.grid.index_of(given.parts[1] + 1) - 1)
            for index in _named_by(given, region):
                if index >= region.header.end and not (layout.reviewed and index in protected):
                    region.pinned[index] = given.role
                    region.evidence[index] = "review" if layout.reviewed else "given"
                if parts and parts[0] <= parts[1] < region.stop and not layout.reviewed:
                    region.parts[index] = parts
    # Totals stay in until the tree is built, so that their parts are found.
    region.aside.update({index: role for index, role in region.pinned.items() if role not in ("data", *PARENTS)})


def _named_by(given: RowLayout, region: TableRegion) -> Sequence[int]:
    grid, rows = region.grid, range(0)
    if given.row is not None:
        start, stop = grid.index_of(given.row), grid.index_of((given.last_row or given.row) + 1)
        rows = range(max(start, region.start), min(stop, region.stop))
    if given.label is None:
        return rows
    label = given.label.strip().lower()
    masks = (cells.by_row(pc.equal(pc.utf8_lower(cells.texts), label)) for cells in region.columns.values())
    labelled = sorted({region.header.end + at for mask in masks for at in where(mask)})
    if given.row is None:
        return labelled
    return [index for index in labelled if index in rows] or labelled[: len(labelled) == 1]


def _invalid(reason: str) -> TablehitError:
    return TablehitError("invalid_argument", f"the layout does not fit it: {reason}.")
