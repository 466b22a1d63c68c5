"""Fetches one page of a result, and counts the whole."""

from typing import Any, NamedTuple

from tablehit.errors import TablehitError
from tablehit.worker.engine.binding.scopes import Block
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.evidence.ties import find_cutoff
from tablehit.worker.engine.exact.number_types import Type
from tablehit.worker.engine.output.cell_text import Cell, CellFormatter, as_text, survived_python
from tablehit.worker.engine.query import Query
from tablehit.worker.engine.session import Row, Session
from tablehit.worker.engine.tree import build

SMALL_TABLE = 5000
"""Up to this many rows, a second scan costs less than planning a way round it."""
CHUNK = 2048
MOST_ROWS = 1 << 60


class Page(NamedTuple):
    """The rows of a result that were asked for, as text."""

    columns: list[str]
    types: list[str]
    """DuckDB's names for them."""
    rows: list[list[Cell]]
    hidden_rows: list[Row]
    """The hidden outputs of each row."""
    total: int
    """The rows of the whole result."""
    tied: bool
    """Whether the query's own LIMIT left out rows that sort as its last one does."""

    @property
    def is_whole(self) -> bool:
        return len(self.rows) == self.total

    def hidden_output(self, position: int) -> list[Any]:
        """Return the value of one hidden output in each row."""
        return [row[position] for row in self.hidden_rows]


class Pager:
    """Fetches a page. Make it before the query is rewritten, since it may add hidden outputs."""

    def __init__(self, root: Block, hidden: HiddenColumns, query: Query, *, evidence: bool, large: bool) -> None:
        self._root, self._hidden, self._query = root, hidden, query
        self._limited = root.has("limit") or root.is_single_row
        countable = root.has_groups and not (self._limited or root.has("qualify") or root.unnests)
        self._total = hidden.add_output(build.over_all("count")) if evidence and large and countable else None
        self._cutoff = find_cutoff(root, hidden, query.limit) if evidence and not query.offset else None

    def fetch(self, session: Session, padded: dict[int, Type]) -> Page:
        """Run the query for its page. `padded` holds the columns whose scale is the engine's choice."""
        query, node = self._query, self._root.node
        if self._cutoff:
            node = self._cutoff.with_one_more(node)
        elif not self._limited:
            limit, offset = (build.number(min(rows, MOST_ROWS)) for rows in (query.limit + 1, query.offset))
            node = node.with_clauses(limit=limit, offset=offset if query.offset else None)
        sql = session.compile(node)
        cursor = session.execute(sql)
        described = [(str(column[0]), str(column[1])) for column in cursor.description]
        width = len(described) - self._hidden.output_count
        names, types = [name for name, _ in described[:width]], [kind for _, kind in described[:width]]
        formatter = CellFormatter(types, padded)
        fetched = self._read(cursor, formatter) if formatter.is_native else None
        if fetched is None or not survived_python(fetched[1], types):
            fetched = self._read(session.execute(as_text(sql, types, self._hidden.output_count)), formatter)
        rows, raw, more = fetched
        tied = bool(self._cutoff and self._cutoff.splits_a_tie(raw))
        if self._cutoff:
            del rows[self._cutoff.rows :], raw[self._cutoff.rows :]
        hidden_rows = [row[width:] for row in raw]
        if self._total is not None and rows:
            total = hidden_rows[0][self._total]
        else:
            total = self._count(session) if more or (query.offset and not rows) else query.offset + len(rows)
        return Page(names, types, rows, hidden_rows, total, tied)

    def _read(self, cursor: Any, formatter: CellFormatter) -> tuple[list[list[Cell]], list[Row], bool]:
        """Return the page as text and as it came, and whether rows follow it."""
        query = self._query
        skip = query.offset if self._limited else 0
        while skip and (skipped := len(cursor.fetchmany(min(skip, CHUNK)))):
            skip -= skipped
        rows: list[list[Cell]] = []
        raw: list[Row] = []
        size = 0
        while len(rows) < query.limit and (chunk := cursor.fetchmany(min(query.limit - len(rows), CHUNK))):
            raw += chunk
            for row in map(formatter.row, chunk):
                rows.append(row)
                size += len("".join(filter(None, row)).encode()) + len(row)
                if size > query.max_result_bytes:
                    raise _too_large(query)
        return rows, raw, len(rows) == query.limit and bool(cursor.fetchmany(1))

    def _count(self, session: Session) -> int:
        node = self._root.node if self._limited else self._root.node.with_clauses(order=[])
        return int(session.execute(session.compile(build.select([build.call("count_star")], node))).fetchall()[0][0])


def _too_large(query: Query) -> TablehitError:
    advice = "Select fewer or shorter columns, ask for fewer rows, or export it to a file."
    return TablehitError("limit_exceeded", f"The result is over {query.max_result_bytes:,} bytes. {advice}")
