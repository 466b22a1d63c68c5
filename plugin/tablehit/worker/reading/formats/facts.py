"""What a workbook declares about a sheet, besides the text of its cells.

Rows are the file's, from 1. Columns are positions, from 0.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class CellRange(NamedTuple):
    """A rectangle of cells, with both ends included."""

    top: int
    left: int
    bottom: int
    right: int


class ColumnFormula(NamedTuple):
    """A formula that reads only other rows of its own column."""

    column: int
    function: Literal["sum", "statistic", "other"]
    """`sum` only adds and subtracts. `statistic` is an average, count, extreme or the like."""
    added: tuple[range, ...]
    """The rows that it adds; for other functions than a sum, the rows that it reads."""
    subtracted: tuple[range, ...] = ()
    skips_subtotals: bool = False
    """It is a SUBTOTAL or AGGREGATE, which leaves out the rows that hold another."""


class DeclaredTable(NamedTuple):
    """A range that was formatted as a table. It includes its header and totals rows."""

    name: str
    top: int
    left: int
    bottom: int
    right: int
    header_rows: int
    totals_rows: int
    column_names: tuple[str, ...] = ()


@dataclass
class Facts:
    """All are empty for a format that has no such thing. Formulas, bold and indents are left out where they abound."""

    formulas: dict[int, list[ColumnFormula]] = field(default_factory=dict)
    """By row."""
    tables: list[DeclaredTable] = field(default_factory=list)
    filter: CellRange | None = None
    """The range of the sheet's filter, whose first row has the buttons."""
    frozen_rows: int = 0
    outline: dict[int, int] = field(default_factory=dict)
    """The level, from 1, of each row that is grouped."""
    hidden_rows: set[int] = field(default_factory=set)
    """Hidden by hand, by a filter or in a collapsed group."""
    indents: dict[int, dict[int, int]] = field(default_factory=dict)
    """By row and column: the steps by which a text cell's format indents it."""
    bold: set[int] = field(default_factory=set)
    """The rows whose first non-blank cell is bold."""
    divisors: dict[int, dict[int, int]] = field(default_factory=dict)
    """By column and row: what a format such as `#,##0,` divides a number by before it shows it."""

    def divisor(self, column: int, first_row: int, last_row: int) -> int:
        """Return the usual divisor of a column's formats between two rows, or 1."""
        found = Counter(by for row, by in self.divisors.get(column, {}).items() if first_row <= row <= last_row)
        return max(found, key=found.__getitem__, default=1)
