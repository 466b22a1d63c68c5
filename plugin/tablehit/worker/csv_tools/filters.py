"""The rows for which every filter holds."""

from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.protocol.csv_tools import CsvFilter
from tablehit.worker.csv_tools.decimals import column_decimals, given_decimals
from tablehit.worker.csv_tools.rows import Rows, trimmed

_COMPARISONS = {
    "eq": pc.equal,
    "ne": pc.not_equal,
    "gt": pc.greater,
    "gte": pc.greater_equal,
    "lt": pc.less,
    "lte": pc.less_equal,
}
_SEARCHES = {"contains": pc.match_substring, "starts_with": pc.starts_with, "ends_with": pc.ends_with}


def filter_rows(rows: Rows, filters: list[CsvFilter]) -> Rows:
    """Return the rows that pass every filter. Text filters go first, so one can leave out a row that is no number."""
    for mode in ("text", "decimal"):
        if masks := [_holds(rows, **one) for one in filters if one["mode"] == mode]:
            rows = rows.where(reduce(pc.and_, masks))
    return rows


def _holds(rows: Rows, column: str, op: str, value: list[str], mode: str) -> pa.Array:
    """Return a mask of the rows that pass one filter. No comparison of numbers holds for a blank cell."""
    found = rows.column(column)
    if op in ("is_empty", "not_empty"):
        return (pc.is_null if op == "is_empty" else pc.is_valid)(rows.map_text(found, trimmed))
    if op == "not_contains":
        return pc.invert(_holds(rows, column, "contains", value, mode))
    if op in _SEARCHES:
        return rows.map_text(found, lambda text: _SEARCHES[op](text, value[0]))
    if mode == "text":
        return rows.map_text(found, lambda text: _compare(text, op, pa.array(value, pa.string())))
    given = given_decimals(value)
    cells = column_decimals(rows, found).values(whole=given.whole, scale=given.scale)
    return _compare(cells, op, given.text.cast(cells.type))


def _compare(cells: pa.Array, op: str, wanted: pa.Array) -> pa.Array:
    if op in _COMPARISONS:
        return _COMPARISONS[op](cells, wanted[0])
    among = pc.is_in(cells, value_set=wanted)
    return among if op == "in" else pc.and_(pc.invert(among), pc.is_valid(cells))
