"""The describe job: all that a prompt might say about the tables. The host picks what fits."""

from typing import NotRequired, TypedDict

from tablehit.common.protocol.job import JobType
from tablehit.options import ColumnType

TextRow = list[str | None]


class DescribeRequest(TypedDict):
    question: str
    """The text in which to look for the tables' names, columns and values."""
    share_values: bool
    """If false, no cell leaves the worker."""
    most_cells: int
    """The size up to which a table's rows are all given."""
    only: NotRequired[list[str] | None]
    """The names of the tables and series to describe, if not all."""


class ColumnSummary(TypedDict, total=False):
    """What a column holds. It is left out without `share_values`, and for the least relevant of very many columns."""

    distinct: int | None
    """None where only a sample was counted."""
    values: list[str]
    """The most frequent first."""
    range: list[str] | None
    variants: bool
    """Whether some values differ only in case, accents, spacing or punctuation."""


class ColumnDescription(ColumnSummary):
    name: str
    type: ColumnType
    unit: str | None
    scale: int
    zone: str | None
    """The time zone of a timestamp that has one."""
    letter: str
    blanks: int
    matches: list[str]
    """Its values that the question refers to, best first."""
    match_score: float
    """That of the best match: 1 or more if the question holds the value whole."""
    relevance: float


class TableCells(TypedDict, total=False):
    """The cells that a prompt may show of a table. They are left out without `share_values`."""

    rows: list[TextRow]
    """All of them, or the first few."""
    aside: list[TextRow]
    """The first rows that were set aside: row number, kind, then the columns."""
    captions: list[str]
    grid: list[TextRow]
    """A small sheet that is more than a plain table, as it looks, under its column letters."""
    data_rows: list[list[int]]
    """The runs of the grid's rows that are this table's data."""


class LongDescription(TypedDict, total=False):
    """The `__long` of a table that has periods across its columns."""

    long_columns: list[str]
    long_periods: list[str]
    """The first and the last."""


class TableDescription(TableCells, LongDescription):
    name: str
    file: str
    sheet: str | None
    title: str | None
    series: str | None
    """For a combined table that is described in place of its members: how many they are, and what they span."""
    row_count: int
    notes: list[str]
    aside_count: int
    has_tree: bool
    """Whether its `__rows` has `_level` and `_parent`."""
    relevance: float
    columns: list[ColumnDescription]


class CombinedDescription(TypedDict):
    name: str
    tables: list[str]
    source_column: str
    labels: list[str]
    """The value of `source_column` for each of `tables`."""
    notes: list[str]


class DescribeReply(TypedDict):
    tables: list[TableDescription]
    combined: list[CombinedDescription]
    joins: list[list[str]]
    """A table and its column, then the table and key that the column refers to."""


DESCRIBE = JobType[DescribeRequest, DescribeReply]("describe")
