"""Turns row numbers into ranges."""

from bisect import bisect_right
from collections.abc import Callable, Sequence

from tablehit.common.protocol.evidence import RowRangesData
from tablehit.worker.catalog.stacking import MEMBER_STRIDE
from tablehit.worker.engine.relations import Relation

MOST_RANGES = 20

Run = tuple[int, int]
"""The first and last of some consecutive rows."""


def runs(row_ids: Sequence[int], most: int = MOST_RANGES) -> list[Run]:
    """Return the first runs among rising numbers.

    >>> runs([2, 3, 4, 7])
    [(2, 4), (7, 7)]
    """
    return _runs(row_ids.__getitem__, len(row_ids), most)


def table_runs(relation: Relation) -> list[Run]:
    """Return the first runs among all the rows of a table."""
    row_ids = relation.data.column(len(relation.columns))
    return _runs(lambda index: row_ids[index].as_py(), len(row_ids), MOST_RANGES)


def ranges_by_table(relation: Relation, found: list[Run], matched: int | None) -> list[RowRangesData]:
    """Return the runs as `RowRanges`, under the table that each belongs to."""
    complete = sum(last - first + 1 for first, last in found) == matched
    tables: dict[str, list[Run]] = {}
    for first, last in found:
        member = relation.members[first // MEMBER_STRIDE]
        tables.setdefault(member.name, []).append((first % MEMBER_STRIDE, last % MEMBER_STRIDE))
    return [{"table": table, "ranges": ranges, "complete": complete} for table, ranges in tables.items()]


def _runs(row_id: Callable[[int], int], count: int, most: int) -> list[Run]:
    """Find each run's end by bisection: within a run, a number less its index is constant."""
    found: list[Run] = []
    start = 0
    while start < count and len(found) < most:
        end = bisect_right(range(count), row_id(start) - start, start, key=lambda index: row_id(index) - index)
        found.append((row_id(start), row_id(end - 1)))
        start = end
    return found
