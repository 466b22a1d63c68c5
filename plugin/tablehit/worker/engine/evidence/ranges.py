"""Row numbers as ranges."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Any

from tablehit.worker.engine.relations import Relation
from tablehit.worker.engine.stacking import MEMBER_STRIDE

MOST_RANGES = 20

Run = tuple[int, int]


def runs(places: Sequence[int], most: int = MOST_RANGES) -> list[Run]:
    return _runs(places.__getitem__, len(places), most)


def whole_table(relation: Relation) -> list[Run]:
    places = relation.data.column(len(relation.columns))
    return _runs(lambda index: places[index].as_py(), len(places), MOST_RANGES)


def by_table(relation: Relation, found: list[Run], matched: int | None) -> list[dict[str, Any]]:
    """The runs under the table that each belongs to, saying whether they cover every matching row."""
    complete = sum(last - first + 1 for first, last in found) == matched
    tables: dict[str, list[list[int]]] = {}
    for first, last in found:
        entry = relation.entries[first // MEMBER_STRIDE]
        tables.setdefault(entry.name, []).append([first % MEMBER_STRIDE, last % MEMBER_STRIDE])
    return [{"table": table, "ranges": ranges, "complete": complete} for table, ranges in tables.items()]


def _runs(place: Callable[[int], int], count: int, most: int) -> list[Run]:
    """The first runs among rising numbers. Within a run, a number less its index is constant, so bisect for its end."""
    found: list[Run] = []
    start = 0
    while start < count and len(found) < most:
        end = bisect_right(range(count), place(start) - start, start, key=lambda index: place(index) - index)
        found.append((place(start), place(end - 1)))
        start = end
    return found
