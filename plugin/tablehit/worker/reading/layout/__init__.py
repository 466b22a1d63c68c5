"""Which rows of a grid are titles, header, data, totals and notes."""

from collections.abc import Iterator

from tablehit.options import ReadOptions
from tablehit.worker.reading.grid import Grid
from tablehit.worker.reading.layout.header.doubts import doubt_header
from tablehit.worker.reading.layout.header.find import given_header
from tablehit.worker.reading.layout.region import TableRegion
from tablehit.worker.reading.layout.rows.footnotes import footnotes
from tablehit.worker.reading.layout.rows.page_breaks import repeated_headers, ruled_lines
from tablehit.worker.reading.layout.rows.sections import sections
from tablehit.worker.reading.layout.rows.split_cells import rejoined
from tablehit.worker.reading.layout.split.adjacent import adjacent_tables
from tablehit.worker.reading.layout.split.side_by_side import side_by_side
from tablehit.worker.reading.layout.split.stacked import stacked_tables
from tablehit.worker.reading.layout.totals.arithmetic import Sums
from tablehit.worker.reading.layout.totals.double_count import dated_balances, groups, results
from tablehit.worker.reading.layout.totals.labelled import totals
from tablehit.worker.reading.layout.totals.pivot import group_heads
from tablehit.worker.reading.layout.totals.statistics import (
    averages,
    balances,
    group_statistics,
    of_which,
    ratios,
    statistics_below,
    survey_summaries,
    tallies,
)
from tablehit.worker.reading.layout.totals.unlabelled import unlabelled_totals
from tablehit.worker.reading.values.conventions import Conventions

TEXT_STEPS = (repeated_headers, ruled_lines, footnotes, sections)
FIGURE_STEPS = (
    of_which,
    balances,
    survey_summaries,
    tallies,
    group_statistics,
    ratios,
    group_heads,
    totals,
    averages,
    statistics_below,
    unlabelled_totals,
)
WARNING_STEPS = (groups, results, dated_balances)


def lay_out(grid: Grid, options: ReadOptions, conventions: Conventions) -> list[TableRegion]:
    """Find the tables of a grid, and the role of each of their rows.

    A header given by the options makes the sheet one table.
    """
    given = options.header_row is not None or options.header_rows is not None
    found = [TableRegion(grid, 0, len(grid), given_header(grid, options))] if given else _tables(grid)
    regions = [rejoined(region, conventions.delimiter or ",") for region in found]
    for region in regions:
        if region.body:
            if not given:
                doubt_header(region)
            _set_rows_aside(region, options, conventions)
    return regions


def _tables(grid: Grid) -> Iterator[TableRegion]:
    for region in stacked_tables(grid):
        if parts := region.body and side_by_side(region):
            for part in parts:
                yield from _tables(part)
        else:
            yield from adjacent_tables(region)


def _set_rows_aside(region: TableRegion, options: ReadOptions, conventions: Conventions) -> None:
    for text_step in TEXT_STEPS:
        text_step(region)
    if options.totals is not False:
        sums = Sums(region, conventions)
        for figure_step in FIGURE_STEPS + WARNING_STEPS:
            figure_step(region, sums)
