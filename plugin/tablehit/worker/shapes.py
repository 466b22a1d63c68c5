"""Measuring a table for `common.series`. Only sums look at every row."""

import weakref
import zlib
from bisect import bisect_left, bisect_right
from dataclasses import replace
from datetime import date, timedelta
from math import isfinite

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.series.shapes import ColumnShape, DateRange, TableShape
from tablehit.options import NUMBER_TYPES
from tablehit.worker.tables import Column, ParsedFile, Table

_SAMPLE = 100
_STRAYS = 20
"""One date in so many, at each end, does not count towards a column's range."""
_MARKS = 12
_EPOCH = date(1970, 1, 1)
_USUAL_DAYS = range(-70 * 365, 230 * 365)
"""From about 1900 to 2200, as days since `_EPOCH`. Others, such as 9999-12-31, stand for no date."""

_measured: dict[int, tuple[ColumnShape, ...]] = {}
"""Kept for as long as each table is, so that a change to one file of a series has only that one measured again."""


def shapes_of(parsed: ParsedFile, file: str = "") -> list[TableShape]:
    """Return the shape of each table of a file, in the file's order."""
    return [shape_of(table, parsed.sha256, file) for table in parsed.tables]


def shape_of(table: Table, sha256: str, file: str) -> TableShape:
    """Return the shape of one table of the file with that hash and path."""
    if id(table) not in _measured:
        _measured[id(table)] = tuple(map(_column_shape, table.columns, table.data.columns))
        weakref.finalize(table, _measured.pop, id(table))
    return TableShape(file, table.sheet, table.title, sha256, table.data.num_rows, _measured[id(table)])


def names_of(column: Column) -> tuple[str, ...]:
    """Return a column's name, then whatever else its header calls it."""
    return tuple(dict.fromkeys(filter(None, [column.name, column.header, *column.levels])))


def _column_shape(column: Column, values: pa.ChunkedArray) -> ColumnShape:
    shape = ColumnShape(
        column.name,
        column.type,
        column.unit,
        len(values) - values.null_count,
        headers=names_of(column)[1:],
        is_of_headings=not column.letter,
    )
    if values.null_count == len(values):
        return shape
    if column.type in NUMBER_TYPES:
        total = pc.sum(values.cast(pa.float64(), safe=False)).as_py() * column.scale
        return replace(shape, total=total if isfinite(total) else None)
    if column.type in ("date", "timestamp"):
        return replace(shape, dates=_usual_dates(values))
    if column.type == "text":
        texts = values.slice(0, _SAMPLE).unique().drop_null().to_pylist()
        marks = sorted(zlib.crc32(text.casefold().encode()) for text in texts)
        return replace(shape, marks=tuple(marks[:_MARKS]))
    return shape


def _usual_dates(values: pa.ChunkedArray) -> DateRange | None:
    """Return the range of a column's dates, judged from rows all along it, without those that lie far from the rest."""
    numbers = values.drop_null().cast(pa.date32(), safe=False).cast(pa.int32())
    if len(numbers) > _SAMPLE:
        numbers = numbers.take(pc.divide(pc.multiply(pa.arange(0, _SAMPLE), len(numbers) - 1), _SAMPLE - 1))
    days = sorted(filter(_USUAL_DAYS.__contains__, numbers.to_pylist()))
    if not days:
        return None
    strays = len(days) // _STRAYS
    first, last = days[strays], days[-1 - strays]
    reach = (last - first) // 10
    ends = days[bisect_left(days, first - reach)], days[bisect_right(days, last + reach) - 1]
    return DateRange(*(_EPOCH + timedelta(end) for end in ends))
