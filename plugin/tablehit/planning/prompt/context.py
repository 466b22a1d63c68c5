"""What the templates can say about the tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeVar

from tablehit.common.protocol.describe import DescribeReply, TextRow
from tablehit.options import NUMBER_TYPES, ColumnType

Coverage = Literal["given", "search", "collection", "partial_index"]
View = TypeVar("View", "ColumnView", "TableView", "CombinedView")


@dataclass
class ColumnView:
    """What a prompt may say about a column."""

    name: str
    type: ColumnType
    unit: str | None
    letter: str
    blanks: int
    matches: list[str]
    """Its values that the question refers to, best first."""
    match_score: float
    """That of the best match: 1 or more if the question holds the value whole."""
    relevance: float
    distinct: int | None = None
    values: list[str] = field(default_factory=list)
    """The most frequent first."""
    range: list[str] | None = None
    variants: bool = False
    """Some values differ only in case or accents."""
    scale: int = 1
    zone: str | None = None
    labels: list[str] = field(default_factory=list)
    """All its values in the file's order, where they name the rows of a statement."""

    @property
    def is_number(self) -> bool:
        return self.type in NUMBER_TYPES

    def outline(self) -> "ColumnView":
        """Return the column without its values, range and blanks."""
        return replace(self, blanks=0, matches=[], distinct=None, values=[], range=None, labels=[])


@dataclass
class TableView:
    """What a prompt may say about a table."""

    name: str
    file: str
    sheet: str | None
    row_count: int
    columns: list[ColumnView]
    relevance: float
    notes: list[str]
    aside_count: int
    title: str | None = None
    has_tree: bool = False
    """Whether its rows have levels and parents."""
    long_columns: list[str] = field(default_factory=list)
    """The columns of its long form, if it has periods across its columns."""
    long_periods: list[str] = field(default_factory=list)
    """The periods, as the long form spells them."""
    series: str | None = None
    """For files of one shape that are read as one table: how many they are, and what they span."""
    rows: list[TextRow] = field(default_factory=list)
    """All of them, or the first few."""
    aside: list[TextRow] = field(default_factory=list)
    """The first rows that were set aside: row number, kind, then the columns."""
    aside_labels: list[TextRow] = field(default_factory=list)
    """In a summary, the same rows with only their text."""
    captions: list[str] = field(default_factory=list)
    grid: list[TextRow] = field(default_factory=list)
    """A small sheet that is more than a plain table, as it looks, under its column letters."""
    data_rows: list[list[int]] = field(default_factory=list)
    """The runs of the grid's rows that are this table's data."""
    columns_left_out: int = 0
    same_as: str | None = None
    """Another table that has the same columns, and is described in its place."""

    @property
    def whole(self) -> bool:
        return len(self.rows) == self.row_count


@dataclass
class CombinedView:
    """Tables with the same columns, which can also be queried as one."""

    name: str
    tables: list[str]
    source_column: str
    labels: list[str]
    notes: list[str]


@dataclass
class Context:
    """The tables of one question, as the templates see them."""

    tables: list[TableView]
    combined: list[CombinedView]
    joins: list[list[str]]
    """A table and its column, then the table and key that the column refers to."""
    values_shown: int = 25
    tables_left_out: list[str] = field(default_factory=list)
    """Tables at hand for which the prompt has no room."""
    others: list[str] = field(default_factory=list)
    """A line for each of a collection's other tables."""
    has_unlisted: bool = False
    """Whether the collection has tables beyond those."""
    coverage: Coverage = "given"
    missing: list[str] = field(default_factory=list)
    """Files that may bear on the question, and could not be read."""

    def values_of(self, column: ColumnView) -> list[str]:
        """Return the values to show: more where they are spelled in several ways, since a query must cover them all."""
        return column.values[: self.values_shown * (3 if column.variants else 1)]

    def favouring(self, gains: Mapping[str, float]) -> Self:
        """Return the context with more relevance for some tables, by name."""
        return replace(self, tables=[replace(t, relevance=t.relevance + gains.get(t.name, 0)) for t in self.tables])

    def has(self, name: str) -> bool:
        """Return whether the table of that name is described, at least by its columns."""
        return any(table.name == name for table in self.tables)

    def has_in_full(self, name: str) -> bool:
        return any(table.name == name and not (table.columns_left_out or table.same_as) for table in self.tables)

    @classmethod
    def from_reply(cls, data: DescribeReply) -> Self:
        """Return the context that a describe job replied with."""
        tables = [
            _view(TableView, {**table, "columns": [_view(ColumnView, column) for column in table["columns"]]})
            for table in data["tables"]
        ]
        return cls(tables, [_view(CombinedView, combined) for combined in data["combined"]], data["joins"])


def _view(kind: type[View], data: Mapping[str, Any]) -> View:
    """Make a view from those of the worker's fields that prompts use."""
    return kind(**{name: value for name, value in data.items() if name in kind.__dataclass_fields__})
