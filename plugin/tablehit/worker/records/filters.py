"""The rows for which every filter holds."""

from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.pool.messages import Json
from tablehit.worker.records.decimals import column_decimals, given_decimals
from tablehit.worker.records.rows import Rows, trimmed

_COMPARISONS = {
    "eq": pc.equal,
    "ne": pc.not_equal,
    "gt": pc.greater,
    "gte": pc.greater_equal,
    "lt": pc.less,
    "lte": pc.less_equal,
}
_SEARCHES = {"contains": pc.match_substring, "starts_with": pc.starts_with, "ends_with": pc.ends_with}


def matching(rows: Rows, filters: list[Json]) -> Rows:
    """Text filters go first, in whatever order they were given, so that one can leave out a row that is no number."""
    for mode in ("text", "decimal"):
        if masks := [_holds(rows, **one) for one in filters if one["mode"] == mode]:
            rows = rows.where(reduce(pc.and_, masks))
    return rows


def _holds(rows: Rows, column: str, op: str, value: list[str], mode: str) -> pa.Array:
    """A blank cell is no number, so no comparison of numbers holds for it."""
    found = rows.column(column)
    if op in ("is_empty", "not_empty"):
        return (pc.is_null if op == "is_empty" else pc.is_valid)(trimmed(rows.text(found)))
    if op in _SEARCHES:
        return _SEARCHES[op](rows.text(found), value[0])
    if op == "not_contains":
        return pc.invert(pc.match_substring(rows.text(found), value[0]))
    if mode == "decimal":
        given, held = given_decimals(value), column_decimals(rows, found)
        cells = held.values(whole=given.whole, scale=given.scale)
        wanted = given.text.cast(cells.type)
    else:
        cells, wanted = rows.text(found), pa.array(value, pa.string())
    if op in _COMPARISONS:
        return _COMPARISONS[op](cells, wanted[0])
    among = pc.is_in(cells, value_set=wanted)
    return among if op == "in" else pc.and_(pc.invert(among), pc.is_valid(cells))
