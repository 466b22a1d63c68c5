"""Finds a LIMIT that cuts between rows which tie: "the best seller" may be one of several."""

from typing import NamedTuple

from tablehit.common.notes import Note
from tablehit.worker.engine.binding.scopes import Block, field_of
from tablehit.worker.engine.evidence.hidden_columns import HiddenColumns
from tablehit.worker.engine.session import Row
from tablehit.worker.engine.tree import Expression, QueryNode, build

TIED = Note("Further rows tie with the last one under ORDER BY, and LIMIT leaves them out.", code="tie_at_limit")


class Cutoff(NamedTuple):
    """A query's own limit. One more row is fetched, to compare its sort keys with the last one's.

    >>> print_notes("SELECT name FROM t ORDER BY n DESC LIMIT 1", t={"name": ["a", "b"], "n": [5, 5]})
    Further rows tie with the last one under ORDER BY, and LIMIT leaves them out.
    """

    rows: int
    keys: list[int]
    """Their positions among the result's columns, hidden ones included."""

    def with_one_more(self, query: QueryNode) -> QueryNode:
        """Return the query with its limit raised by one."""
        return query.with_clauses(limit=build.number(self.rows + 1))

    def splits_a_tie(self, rows: list[Row]) -> bool:
        """Return whether the row after the limit sorts as the one before it does."""
        return len(rows) > self.rows and all(rows[-2][key] == rows[-1][key] for key in self.keys)


def find_cutoff(root: Block, hidden: HiddenColumns, page_size: int) -> Cutoff | None:
    """Find the query's ORDER BY ... LIMIT, if it ends within the page and its sort keys can be fetched."""
    order, rows = root.node.order, root.node.row_limit
    if not (order and root.complete and rows and 0 < rows < page_size):
        return None
    keys = [_position(key.expression, root, hidden) for key in order]
    return None if None in keys else Cutoff(rows, [key for key in keys if key is not None])


def _position(key: Expression, root: Block, hidden: HiddenColumns) -> int | None:
    """Return where a sort key is among the result's columns, adding a hidden one if it is not selected."""
    if position := key.integer:
        return position - 1
    for index, output in enumerate(root.fields):
        if (field := field_of(key)) and field in (output, output.passed):
            return index
    names = [part for part in key.walk() if part.kind in ("column", "star", "position")]
    hidden_at = hidden.add_output(build.call("hash", key)) if all(map(field_of, names)) else None
    return None if hidden_at is None else len(root.fields) + hidden_at
