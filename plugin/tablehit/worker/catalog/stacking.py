"""Builds Arrow columns out of several others."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.options import ColumnType
from tablehit.worker.arrays import by_frequency, index_type
from tablehit.worker.tables import Column

MEMBER_STRIDE = 1 << 32
"""A row's place in a combined table is its member's position times this, plus its row in the file."""

_DIGITS = 38
_SHORT_CHUNK = 20_000
"""Below this many rows, DuckDB spends more on starting a chunk than on reading it."""
_MOST_COPIED = 64 << 20

Values: TypeAlias = pa.Array | pa.ChunkedArray


def concatenate(parts: Sequence[Values], *, as_text: bool = False) -> pa.ChunkedArray:
    """Return one column made of several. Long parts that have the common type are not copied; short ones are merged."""
    parts = [part for part in parts if len(part)] or parts[:1]
    types = {part.type for part in parts if part.null_count < len(part)} or {parts[0].type}
    rows = sum(map(len, parts))
    is_merged = len(parts) > 1 and rows < _SHORT_CHUNK * len(parts)
    is_merged = is_merged and sum(part.nbytes for part in parts) <= _MOST_COPIED
    target = _common_type(types)
    if len(types) > 1 and all(getattr(kind, "tz", None) for kind in types):
        target = pa.timestamp("us", _common_zone([part for part in parts if part.type in types]))
    if pa.types.is_null(target) or (is_merged and (as_text or pa.types.is_dictionary(target))):
        target = pa.large_string()
    column = pa.chunked_array([chunk for part in parts for chunk in _converted(part, target)], target)
    if not is_merged:
        return column
    merged = column.combine_chunks()
    return pa.chunked_array([_encoded_if_repeated(merged) if target == pa.large_string() else merged])


def stacked(column: Column, parts: Sequence[Column | None], tables: Sequence[pa.Table]) -> pa.ChunkedArray:
    """Return the values of `column`, which is each of `parts` in turn in its table, or blank where that is None."""
    pieces = [
        _scaled(table[part.name], part.scale // column.scale) if part else pa.nulls(table.num_rows)
        for table, part in zip(tables, parts, strict=True)
    ]
    return concatenate(pieces, as_text=column.type == "text")


def _scaled(values: Values, factor: int) -> Values:
    """Return numbers multiplied by `factor`, exactly unless they are floats."""
    if factor <= 1 or values.null_count == len(values):
        return values
    if pa.types.is_floating(values.type):
        return pc.multiply(values, factor)
    if pa.types.is_integer(values.type) and max(map(abs, pc.min_max(values).as_py().values())) * factor < 1 << 63:
        return pc.multiply(values.cast(pa.int64()), factor)
    places = getattr(values.type, "scale", 0)
    product = pc.multiply(values.cast(pa.decimal256(_DIGITS + 20, places)), pa.scalar(Decimal(factor)))
    return product.cast(pa.decimal128(_DIGITS, places))


def repeated(values: Sequence[object], counts: Sequence[int], kind: ColumnType = "text") -> pa.Array:
    """Return a column of texts, dates or integers in which each of `values` comes as often as its count says."""
    if kind != "text":
        return _runs(pa.array(values, pa.date32() if kind == "date" else pa.int64()), counts)
    distinct = list(dict.fromkeys(value for value, count in zip(values, counts, strict=True) if value and count))
    numbers = {value: number for number, value in enumerate(distinct)}
    indices = pa.array([numbers.get(value) for value in values], index_type(len(distinct)))
    return pa.DictionaryArray.from_arrays(_runs(indices, counts), pa.array(distinct, pa.string()), safe=False)


def places(rows: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Return the place of each row of a combined table, given the `_row` of each member."""
    starts = _runs(pa.array(range(0, len(rows) * MEMBER_STRIDE, MEMBER_STRIDE), pa.int64()), list(map(len, rows)))
    return pc.add(concatenate(rows), starts)


def _runs(values: pa.Array, counts: Sequence[int]) -> pa.Array:
    ends = pa.array(accumulate(filter(None, counts)), pa.int64())
    held = values.filter(pa.array(map(bool, counts), pa.bool_()))
    return pc.run_end_decode(pa.RunEndEncodedArray.from_arrays(ends, held)) if len(held) else held


def _encoded_if_repeated(texts: pa.Array) -> pa.Array:
    """Encode text as the reader does: with a dictionary, the most frequent value first, if values recur."""
    distinct = by_frequency(texts)
    if 2 * len(distinct) > len(texts) or not len(distinct):
        return texts
    indices = pc.index_in(texts, distinct).cast(index_type(len(distinct)))
    return pa.DictionaryArray.from_arrays(indices, distinct.cast(pa.string()), safe=False)


def _converted(part: Values, target: pa.DataType) -> list[pa.Array]:
    if part.null_count == len(part):
        return [pa.nulls(len(part), target)]
    if part.type != target:
        if pa.types.is_decimal(target):
            part = part.cast(pa.decimal256(2 * _DIGITS, target.scale))  # Arrow judges integers by type, not by value
        elif getattr(part.type, "tz", None) and not getattr(target, "tz", None):
            part = pc.local_timestamp(part)  # so that each time stays on the day that its file says
        part = part.cast(target)
    return list(part.chunks) if isinstance(part, pa.ChunkedArray) else [part]


def _common_zone(parts: Sequence[Values]) -> str | None:
    """Return a zone in which all these timestamps show the time that they do in their own, if there is one."""
    from tablehit.worker.reading.values.time_zones import zone_of  # it loads the reader, which few series need

    def microseconds(arrays: Iterable[Values]) -> pa.Array:
        exact = (array.cast(pa.timestamp("us", array.type.tz)).cast(pa.int64()) for array in arrays)
        return concatenate(list(exact)).combine_chunks().drop_null()

    instants = microseconds(parts)
    return zone_of(instants, pc.subtract(microseconds(map(pc.local_timestamp, parts)), instants))


def _common_type(types: set[pa.DataType]) -> pa.DataType:
    """Return a type that holds every value of all these."""
    if all(map(pa.types.is_dictionary, types)):
        return pa.dictionary(pa.int32(), pa.string())
    if len(types) == 1:
        return next(iter(types))
    if all(map(pa.types.is_integer, types)):
        return pa.int64()
    if all(pa.types.is_integer(kind) or pa.types.is_decimal(kind) for kind in types):
        return pa.decimal128(_DIGITS, max(getattr(kind, "scale", 0) for kind in types))
    if all(pa.types.is_integer(kind) or pa.types.is_decimal(kind) or pa.types.is_floating(kind) for kind in types):
        return pa.float64()
    if all(pa.types.is_date(kind) or pa.types.is_timestamp(kind) for kind in types):
        return pa.timestamp("us")
    return pa.large_string()
