"""Detects a sheet's layout: where its tables are, and what each of their rows is.

The outcome is data, a `TableLayout` for each table, which `assembly` applies. `split` finds the tables, `header` their
names, `rows` the text around the records, and `tree` the rows that restate others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from tablehit.common.notes import Note
from tablehit.options import Evidence, ReadOptions, Role, RowLayout, TableLayout
from tablehit.worker.reading.grid import Grid
from tablehit.worker.reading.layout.given import PARENTS, header_by_options, is_placed, layouts_for, pin, placed_regions
from tablehit.worker.reading.layout.header.doubts import doubt_header
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.rows.footnotes import doubt_wordy_rows, footnotes
from tablehit.worker.reading.layout.rows.page_breaks import repeated_headers, ruled_lines
from tablehit.worker.reading.layout.rows.sections import section_parts, sections
from tablehit.worker.reading.layout.rows.split_cells import rejoined
from tablehit.worker.reading.layout.split.adjacent import adjacent_tables, marked_sections
from tablehit.worker.reading.layout.split.side_by_side import declared_side_by_side, side_by_side
from tablehit.worker.reading.layout.split.stacked import stacked_tables
from tablehit.worker.reading.layout.tree import find_tree
from tablehit.worker.reading.note_text import letter
from tablehit.worker.reading.values.conventions import Conventions


class Detected(NamedTuple):
    """A table's layout, the cells that it applies to, and the notes on it, whose columns are letters."""

    grid: Grid
    layout: TableLayout
    notes: list[Note]


def detect_layouts(grid: Grid, sheet: str | None, conventions: Conventions) -> list[Detected]:
    """Return the layout of each table on a sheet, detecting whatever the options do not give."""
    options = conventions.options
    given = layouts_for(sheet, options)
    has_header = options.header_row is not None or options.header_rows is not None
    by_hand = has_header or any(is_placed(layout) and not layout.reviewed for layout in given)
    placed = [layout for layout in given if is_placed(layout) and not (layout.reviewed and by_hand)]
    loose = [layout for layout in given if layout not in placed]
    if placed:
        regions = [(region, [*loose, layout]) for region, layout in placed_regions(grid, placed)]
    elif has_header:
        regions = [(TableRegion(grid, 0, len(grid), header_by_options(grid, options)), loose)]
    else:
        regions = [(region, loose) for region in marked_sections(grid) or _regions(grid)]
    read = (_with_roles(rejoined(region, conventions.delimiter or ","), own, conventions) for region, own in regions)
    return [Detected(region.grid, _layout_of(region, sheet, grid), region.notes) for region in read]


def _regions(grid: Grid) -> Iterator[TableRegion]:
    sides = declared_side_by_side(grid)
    for region in [] if sides else stacked_tables(grid):
        parts = side_by_side(region) if region.body and region.header.evidence != "declared" else []
        yield from (found for part in parts for found in _regions(part)) if parts else adjacent_tables(region)
    yield from (found for part in sides for found in _regions(part))


def _with_roles(region: TableRegion, given: Sequence[TableLayout], conventions: Conventions) -> TableRegion:
    """Return the region with the role of each row of its body."""
    if not region.body:
        return region
    options, reviewed, protected = conventions.options, any(layout.reviewed for layout in given), frozenset[int]()
    if reviewed:
        fresh = TableRegion(region.grid, region.start, region.stop, region.header, dict(region.aside))
        protected = _proven(_with_roles(fresh, [layout for layout in given if not layout.reviewed], conventions))
    pin(region, given, protected)
    if not any(layout.complete for layout in given):
        for step in (repeated_headers, ruled_lines, footnotes, sections):
            step(region)
        if len(region.aside) == len(region.body) and not region.header.rows and not given:
            region.aside.clear()  # a form, which is all notes and headings
        if options.totals is not False:
            find_tree(region, conventions)
        doubt_wordy_rows(region)
        if region.header.evidence == "wording":
            doubt_header(region)
    for index, role in region.pinned.items():
        if role in PARENTS and (options.totals is not False or region.evidence[index] == "given"):
            region.aside[index] = role
    section_parts(region)
    _hidden_rows(region, options)
    if reviewed:
        region.notes = [note for note in region.notes if note not in region.doubts or note.code == "total_mismatch"]
        region.doubts = []
        moved = sorted(index for index in region.aside if region.evidence.get(index) == "review")
        region.note("reviewed_rows", "The data leaves out {rows}, as the model's review of the layout advised.", moved)
    return region


def _proven(region: TableRegion) -> frozenset[int]:
    """Return the rows whose role is declared or proven: such totals, and the rows of figures that they add up."""
    totals = {index for index, evidence in region.evidence.items() if evidence in ("declared", "arithmetic")}
    doubted = [region.grid.index_of(note.rows[0]) for note in region.doubts if note.code == "second_breakdown"]
    sums = (region.parts[index] for index in totals & region.parts.keys() if region.evidence[index] == "arithmetic")
    spans = ((first, last) for first, last in sums if not any(first <= index <= last for index in doubted))
    rows = region.grid.rows({index for first, last in spans for index in range(first, last + 1)} - region.aside.keys())
    return frozenset(totals | {row.index for row in rows if region.sample.matches(row)})


def _hidden_rows(region: TableRegion, options: ReadOptions) -> None:
    hidden = region.found_among(region.grid.facts.hidden_rows)
    if options.hidden_rows is False:
        for index in hidden:
            region.set_aside(index, "hidden", "declared")
    elif options.hidden_rows is None:
        text = "The data includes {rows}, hidden or filtered out in the file."
        region.note("hidden_rows", text, hidden)


def _layout_of(region: TableRegion, sheet: str | None, whole: Grid) -> TableLayout:
    """Return what was decided about a region, in the file's own row numbers."""
    header, grid = region.header, region.grid
    roles: dict[int, Role] = dict.fromkeys(range(region.start, header.top), "title")
    roles |= dict.fromkeys(range(header.top, header.end), "header")
    roles |= dict.fromkeys(region.parts.keys() - roles.keys(), "data")
    roles |= region.aside
    ends = (index for span in region.parts.values() for index in span)
    indices = sorted({*roles, *ends, *region.body[:1], region.stop - 1})
    number = dict(zip(indices, grid.numbers.take(pa.array(indices, pa.int32())).to_pylist(), strict=True))
    rows: list[RowLayout] = []
    for index, role in sorted(roles.items()):
        evidence: Evidence = region.evidence.get(index, header.evidence if index < header.end else "wording")
        parts = (number[span[0]], number[span[1]]) if (span := region.parts.get(index)) else None
        if roles.get(index - 1) == role and (rows[-1].evidence, rows[-1].parts, parts) == (evidence, None, None):
            rows[-1] = replace(rows[-1], last_row=number[index])
        else:
            rows.append(RowLayout(row=number[index], role=role, parts=parts, evidence=evidence))
    return TableLayout(
        sheet=sheet,
        columns=None
        if len(grid.columns) == len(whole.columns)
        else f"{letter(min(grid.columns))}:{letter(max(grid.columns))}",
        header_rows=tuple(row.number for row in header.rows),
        first_row=number[header.end] if region.body else number[region.stop - 1] + 1,
        last_row=number[region.stop - 1],
        rows=tuple(rows),
        complete=True,
        doubts=tuple(note.text for note in region.doubts),
    )
