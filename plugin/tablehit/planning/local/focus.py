"""Chooses the few tables, columns and values that the embedded model sees. On a CPU, each token costs time."""

from dataclasses import dataclass

from tablehit.planning.local.plain_names import PlainNames
from tablehit.planning.prompt.context import ColumnView, Context, TableView

MOST_COLUMNS = 24
_MOST_TABLES = 3
_SHARE_OF_BEST = 0.3
"""The relevance that a further table needs, as a share of the first one's."""
_GOOD_MATCH = 0.5
_FEW_VALUES = 5
_EXAMPLE_CHARS = 30
_EXAMPLE_ROWS = 2


@dataclass(frozen=True)
class ShownColumn:
    """A column under its plain name, with the values worth showing."""

    name: str
    view: ColumnView

    @property
    def mentioned(self) -> list[str]:
        """Its values that the question refers to."""
        return self.view.matches[:2] if self.view.match_score >= _GOOD_MATCH else []

    @property
    def has_few_values(self) -> bool:
        return self.view.type == "text" and 0 < (self.view.distinct or 0) <= _FEW_VALUES

    @property
    def examples(self) -> list[str]:
        """The values of a text column to show: those mentioned, then the commonest, or all if they are few."""
        if self.view.type != "text":
            return []
        others = [value[:_EXAMPLE_CHARS] for value in self.view.values if value not in self.mentioned]
        return [*self.mentioned, *others][: _FEW_VALUES if self.has_few_values else 2]


@dataclass(frozen=True)
class ShownTable:
    """A table under its plain name, with its likeliest columns and their first rows."""

    name: str
    view: TableView
    columns: list[ShownColumn]
    rows: list[list[str]]


class Focus:
    """The part of a question's context that is shown, with at most `most_columns` columns of each table."""

    def __init__(self, context: Context, most_columns: int = MOST_COLUMNS) -> None:
        views = _likeliest_tables(context)
        self.names = PlainNames(name for view in views for name in [view.name, *(c.name for c in view.columns)])
        self.tables = [self._shown(view, most_columns) for view in views]
        shown = {(table.view.name, column.view.name) for table in self.tables for column in table.columns}
        self.joins = [
            [self.names[name] for name in join] for join in context.joins if {(*join[:2],), (*join[2:],)} <= shown
        ]

    @property
    def columns(self) -> list[ShownColumn]:
        return [column for table in self.tables for column in table.columns]

    def _shown(self, view: TableView, most_columns: int) -> ShownTable:
        kept = sorted(sorted(range(len(view.columns)), key=lambda at: -view.columns[at].relevance)[:most_columns])
        columns = [ShownColumn(self.names[view.columns[at].name], view.columns[at]) for at in kept]
        rows = [[(row[at] or "")[:_EXAMPLE_CHARS] for at in kept] for row in view.rows[:_EXAMPLE_ROWS]]
        return ShownTable(self.names[view.name], view, columns, rows)


def _likeliest_tables(context: Context) -> list[TableView]:
    """Return the most relevant table, then those that come near it or are joined to it."""
    if not context.tables:
        return []
    best, *others = sorted(context.tables, key=lambda table: -table.relevance)
    joined = {name for join in context.joins if best.name in join[::2] for name in join[::2]}
    near = [t for t in others if t.name in joined or t.relevance >= _SHARE_OF_BEST * best.relevance]
    return [best, *near][:_MOST_TABLES]
