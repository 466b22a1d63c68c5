"""A collection as tablehit understands it, for people to look through."""

from collections.abc import Callable, Sequence
from datetime import date

from tablehit.collection.records import IndexedTable
from tablehit.common.series import TableGroup, TableShape
from tablehit.common.series.summary import gap_labels, stated_period
from tablehit.errors import ErrorCode
from tablehit.options import ColumnType
from tablehit.results import Result

_MOST_PARTS = 1000


class ColumnOverview(Result):
    name: str
    type: ColumnType
    unit: str | None = None


class TablePart(Result):
    """One table of one file."""

    file: str
    sheet: str | None
    table: str
    period: str | None = None
    site: str | None = None
    left_out: str | None = None
    """Why its series does not count it: `copy`, `version`, `roll_up`, `part` or `template`."""
    doubts: list[str] = []


class TableOverview(Result):
    """A table, or a series with its parts. Of one that the asker sees in part, nothing here comes from a cell."""

    name: str
    title: str | None
    rows: int | None
    period: str | None
    columns: list[ColumnOverview]
    is_series: bool
    missing: list[str] = []
    """The periods for which a series has no file."""
    snapshots: bool = False
    """Whether each part is a state at one moment, so that they are not added up."""
    doubts: list[str] = []
    """What the reader is unsure of, in any of its parts."""
    part_count: int
    parts: list[TablePart]
    """The first 1,000."""


class UnreadPath(Result):
    path: str
    code: ErrorCode
    message: str


class IndexingState(Result):
    """How many of the new and changed files are read. Both are 0 while the files are being listed."""

    done: int
    total: int


class Overview(Result):
    """One page of a collection's tables. While it is `indexing`, the rest is empty."""

    indexing: IndexingState | None = None
    files: int = 0
    count: int = 0
    """How many tables there are, or match the query."""
    tables: list[TableOverview] = []
    unread: list[UnreadPath] = []


def table_overview(
    group: TableGroup, members: Sequence[IndexedTable], may_quote: bool, is_reviewed: Callable[[TableShape], bool]
) -> TableOverview:
    """Describe a table or series. Unless it `may_quote` cells, it has no title, rows, or periods that they gave."""
    series, first = group.series, group.shapes[0]
    parts = [
        TablePart(
            file=table.shape.file,
            sheet=table.shape.sheet,
            table=name,
            doubts=[] if not table.doubts or is_reviewed(table.shape) else list(table.doubts),
        )
        for table, name in zip(members, group.table_names, strict=True)
    ]
    overview = TableOverview(
        name=group.name,
        title=first.title if may_quote and all(shape.title == first.title for shape in group.shapes) else None,
        rows=None if any(table.own_terms for table in members) else group.rows,
        period=None if series else _period_of(first, may_quote),
        columns=_columns(group),
        is_series=bool(series),
        doubts=list(dict.fromkeys(doubt for part in parts for doubt in part.doubts)),
        part_count=len(parts),
        parts=parts[:_MOST_PARTS],
    )
    if series:
        for duplicate in series.duplicates:
            parts[duplicate.at].left_out = None if duplicate.is_counted else duplicate.kind
        overview.snapshots = bool(series.snapshots and series.snapshots.rows)
    if series and (may_quote or not series.quotes_cells):
        for part, member in zip(parts, series.tables, strict=True):
            part.period, part.site = member.period.label if member.period else None, member.site
        overview.period = " to ".join(dict.fromkeys(period.label for period in series.span or ())) or None
        overview.missing = gap_labels([gap for gap in series.gaps if gap.certain])
        order = sorted(series.tables, key=lambda member: (member.period and member.period.first_day) or date.max)
        overview.parts = [parts[member.at] for member in order[:_MOST_PARTS]]
    return overview


def _period_of(shape: TableShape, may_quote: bool) -> str | None:
    """Return the period that a table's name or title gives, or else the years of its dates."""
    dates = next((column.dates for column in shape.columns if column.dates), None) if may_quote else None
    years = " to ".join(dict.fromkeys(str(day.year) for day in dates or ()))
    return stated_period(shape.file, shape.sheet, shape.title if may_quote else None) or years or None


def _columns(group: TableGroup) -> list[ColumnOverview]:
    """Return the files' own columns, each with the type and unit that it has in the last file to have it."""
    if group.series:
        latest = [(c.name, next(filter(None, reversed(c.sources)))) for c in group.series.columns]
    else:
        latest = [(column.name, column) for column in group.shapes[0].columns]
    return [ColumnOverview(name=name, type=column.type, unit=column.unit) for name, column in latest]
