"""What `Analyst.sheet` returns."""

from typing import Any

from tablehit.common.notes import Note
from tablehit.options import ColumnType, TableLayout
from tablehit.results import Result


class SheetColumn(Result):
    name: str
    letter: str
    """Its column in the sheet; empty for one that is made of headings."""
    type: ColumnType
    unit: str | None
    scale: int
    blanks: int
    sum: str | None
    """Of its data rows, if it holds numbers that are not codes."""
    is_used: bool
    """Whether the query reads a column of this name."""


class SheetTable(Result):
    name: str
    title: str | None
    row_count: int
    columns: list[SheetColumn]
    layout: TableLayout
    """Where it lies, without its `rows`."""
    notes: list[Note]


class SheetRow(Result):
    number: int
    """In the file, from 1."""
    roles: list[str | None]
    """What it is to each table of the sheet; None where it is no part of that table."""
    is_matched: bool
    cells: list[str | None]
    """As the file has them, from `first_column` on."""


class Sheet(Result):
    """A window on one sheet."""

    file: str
    sheet: str | None
    sheets: list[str | None]
    """All those of the file that have tables."""
    letters: list[str]
    """All the columns that windows can show."""
    row_count: int
    """All the rows that windows can show."""
    offset: int
    first_column: int
    rows: list[SheetRow]
    tables: list[SheetTable]
    matched_rows: int | None
    """How many of this sheet's rows are behind the query; None if that cannot be told."""
    first_matched: int | None
    """The offset of the first of them."""
    matched_tables: dict[str, int]
    """The tables of all files that have such rows, and how many."""
    is_partial: bool = False
    """Whether the asker may see only part of the file, and so cannot correct it."""
    options: dict[str, Any] = {}
    """The file's reading options, `change` included: what to give with the file to go on from here, or to save."""
