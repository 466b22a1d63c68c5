"""The tables as the small model sees them: plain names, and links along which they are joined for it."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import date

from tablehit.planning.local.rules.periods import periods
from tablehit.planning.local.sql.links import links
from tablehit.planning.local.sql.words import plain_names, stems
from tablehit.planning.prompt.context import ColumnView, CombinedView, Context, TableView


@dataclass(eq=False)
class PlainTable:
    plain: str
    view: TableView
    columns: list["PlainColumn"] = field(default_factory=list, repr=False)


@dataclass(eq=False)
class PlainColumn:
    plain: str
    view: ColumnView
    table: PlainTable

    @property
    def unique(self) -> bool:
        return self.view.distinct == self.table.view.row_count


@dataclass(frozen=True)
class Step:
    """A link, walked from `start` to `end`."""

    start: PlainColumn
    end: PlainColumn
    to_many: bool


class Schema:
    def __init__(self, context: Context, question: str) -> None:
        merged = {name for combined in context.combined for name in combined.tables}
        views = [_as_one(combined, context.tables, question) for combined in context.combined]
        views += [view for view in context.tables if view.name not in merged]
        self.tables = list(map(PlainTable, plain_names([view.name for view in views]), views))
        for table in self.tables:
            names = plain_names([view.name for view in table.view.columns])
            table.columns = [
                PlainColumn(name, view, table) for name, view in zip(names, table.view.columns, strict=True)
            ]
        whole = {name: combined.name for combined in context.combined for name in combined.tables}
        columns = {(table.view.name, column.view.name): column for table in self.tables for column in table.columns}
        self.sources = {combined.source_column for combined in context.combined}
        """The columns that tell which of several like tables a row is from."""
        self.steps: list[Step] = []
        self.references: dict[PlainColumn, PlainColumn] = {}
        """The key that each referring column refers to."""
        likely = [(whole.get(table, table), column, other, key) for table, column, other, key in context.joins]
        for table_name, column_name, other_name, key_name in links(views, likely):
            column = columns.get((table_name, column_name))
            key = columns.get((other_name, key_name))
            if column and key:
                self.steps += [Step(column, key, to_many=False), Step(key, column, to_many=not column.unique)]
                self.references[column] = key

    def path(
        self, starts: Collection[PlainTable], goal: PlainTable, liked: Collection[PlainColumn] = ()
    ) -> list[Step] | None:
        """The fewest steps from any of `starts` to `goal`. Of two links between two tables, one on `liked` wins."""
        steps = sorted(self.steps, key=lambda step: step.start not in liked and step.end not in liked)
        paths: dict[PlainTable, list[Step]] = {table: [] for table in starts}
        queue = deque(starts)
        while queue and goal not in paths:
            table = queue.popleft()
            for step in steps:
                if step.start.table is table and step.end.table not in paths:
                    paths[step.end.table] = [*paths[table], step]
                    queue.append(step.end.table)
        return paths.get(goal)


def _as_one(combined: CombinedView, tables: list[TableView], question: str) -> TableView:
    """Like tables are shown only as one, or the model would answer from the first alone."""
    members = [table for table in tables if table.name in combined.tables]
    columns = []
    for column in members[0].columns:
        twins = [twin for table in members for twin in table.columns if twin.name == column.name]
        values = list(dict.fromkeys(value for twin in twins for value in twin.values))
        listed = all(twin.distinct == len(twin.values) for twin in twins)
        best = max(twins, key=lambda twin: twin.match_score)
        columns.append(replace(best, values=values, distinct=len(values) if listed else None, range=_span(twins)))
    labels = combined.labels
    common = set.intersection(*map(stems, labels))
    asked = [label for label in labels if set() < stems(label) - common <= stems(question)]
    dated = any(column.type in ("date", "timestamp") for column in columns) and periods(" ".join(asked), date.max)
    asked = [] if dated else asked  # then the dates themselves tell
    source = ColumnView(combined.source_column, "text", None, "", 0, asked, float(bool(asked)), 1, len(labels), labels)
    return replace(
        members[0],
        name=combined.name,
        columns=[*columns, source],
        row_count=sum(table.row_count for table in members),
        relevance=max(table.relevance for table in members),
    )


def _span(twins: list[ColumnView]) -> list[str] | None:
    """Of dates only, whose text sorts as they do."""
    ends = [end for twin in twins if twin.type in ("date", "timestamp") for end in twin.range or []]
    return [min(ends), max(ends)] if ends else None
