"""A layout laid over a grid: which of the grid's rows are a table's header, data and rows set aside."""

from functools import cached_property
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import Role, TableLayout
from tablehit.worker.arrays import all_but
from tablehit.worker.reading.cells import Cells
from tablehit.worker.reading.grid import Grid, Row
from tablehit.worker.tables import RowRun

_WITH_FIGURES = ("total", "subtotal", "result", "of_which", "ratio", "hidden")
_QUOTED_ROWS = 20
_LONGEST_TEXT = 300


class Placement:
    """The rows of a grid that a complete layout describes. `start` to `stop` holds all of the data."""

    def __init__(self, grid: Grid, layout: TableLayout) -> None:
        self.grid, self.layout = grid, layout
        ends = [number for row in layout.rows if row.row for number in (row.row, (row.last_row or row.row) + 1)]
        places = pc.search_sorted(grid.numbers, pa.array(ends, pa.int32())).to_pylist()
        spans = zip(layout.rows, places[::2], places[1::2], strict=True)
        self.roles: dict[int, Role] = {
            at: row.role for row, *span in spans if row.role != "data" for at in range(*span)
        }
        self.start = grid.index_of(layout.first_row or 0)
        self.stop = len(grid) if layout.last_row is None else max(self.start, grid.index_of(layout.last_row + 1))
        while self.stop > self.start and self.stop - 1 in self.roles:
            self.stop -= 1
        within = [index - self.start for index in self.roles if self.start <= index < self.stop]
        self._mask = all_but(self.stop - self.start, within) if within else None
        self.kinds = {index: role for index, role in self.roles.items() if role in _WITH_FIGURES}
        """The rows that are set aside with their figures."""
        self.aside = pa.array(list(self.kinds), pa.int32())

    @cached_property
    def header(self) -> list[Row]:
        return self.grid.rows(map(self.grid.index_of, self.layout.header_rows or ()))

    @cached_property
    def titles(self) -> list[Row]:
        return self.grid.rows(index for index, role in self.roles.items() if role == "title" and index < self.start)

    @cached_property
    def footnotes(self) -> list[Row]:
        return self.grid.rows([index for index, role in self.roles.items() if role == "footnote"][:_QUOTED_ROWS])

    def data(self, cells: Cells) -> Cells:
        """Return a column's cells in the data rows."""
        body = cells.between(self.start, self.stop)
        return body if self._mask is None else body.only(self._mask)

    def split(self, array: pa.Array) -> tuple[pa.Array, pa.Array]:
        """Return an array's items for the data rows, and for those set aside with their figures."""
        body = array[self.start : self.stop]
        return body if self._mask is None else body.filter(self._mask), array.take(self.aside)

    def runs(self) -> list[RowRun]:
        """Return each run of rows that have one role other than data."""
        groups = groupby(enumerate(self.roles.items()), lambda pair: (pair[1][1], pair[1][0] - pair[0]))
        runs = [(role, [index for _, (index, _) in members]) for (role, _), members in groups]
        self.grid.rows(index for _, run in runs for index in (*run[:_QUOTED_ROWS], run[-1]))
        return [
            RowRun(role, self.grid.row(run[0]).number, self.grid.row(run[-1]).number, self._text(run))
            for role, run in runs
        ]

    def _text(self, run: list[int]) -> str:
        return " / ".join(row.text for row in self.grid.rows(run[:_QUOTED_ROWS]))[:_LONGEST_TEXT]
