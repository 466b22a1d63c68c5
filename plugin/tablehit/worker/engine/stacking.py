"""Builds the Arrow tables that are made of several others."""

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.worker.catalog import Combined
from tablehit.worker.engine.exact.number_types import MAX_DIGITS
from tablehit.worker.tables import KIND, ROW, Table

MEMBER_STRIDE = 1 << 32
"""A row's place in a combined table is its member's position times this, plus its row in the file."""


def with_aside(table: Table) -> pa.Table:
    """Return the data rows and the rows set aside, in file order."""
    data = table.data.append_column(KIND, _repeated("data", table.data.num_rows))
    if not table.aside.num_rows:
        return data
    pairs = zip(data.columns, table.aside.columns, strict=True)
    return pa.table([_concatenate(list(pair)) for pair in pairs], names=data.column_names).sort_by(ROW)


def stack(combined: Combined) -> pa.Table:
    """Return the members' rows one after another, each with its source's label and its place."""
    tables = [member.table.data for member in combined.members]
    named = [dict(zip(map(str.casefold, table.column_names), table.columns, strict=True)) for table in tables]
    columns = [_concatenate([member[column.name.casefold()] for member in named]) for column in combined.columns[:-1]]
    labels = [_repeated(label, table.num_rows) for label, table in zip(combined.labels, tables, strict=True)]
    places = [pc.add(table[ROW].cast(pa.int64()), index * MEMBER_STRIDE) for index, table in enumerate(tables)]
    names = [column.name for column in combined.columns]
    return pa.table([*columns, pa.chunked_array(labels), _concatenate(places)], names=[*names, ""])


def _repeated(label: str, rows: int) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int8()), rows), pa.array([label]))


def _concatenate(parts: list[pa.ChunkedArray]) -> pa.ChunkedArray:
    """Return one column made of several. Parts that already have the common type are not copied."""
    target = _common_type([part.type for part in parts if part.null_count < len(part)] or [parts[0].type])
    return pa.chunked_array([chunk for part in parts for chunk in _convert(part, target)], target)


def _convert(part: pa.ChunkedArray, target: pa.DataType) -> list[pa.Array]:
    if part.null_count == len(part):
        return [pa.nulls(len(part), target)]
    if part.type != target and pa.types.is_decimal(target):
        part = part.cast(pa.decimal256(2 * MAX_DIGITS, target.scale))  # Arrow judges integers by type, not by value
    return list(part.cast(target).chunks if part.type != target else part.chunks)


def _common_type(types: list[pa.DataType]) -> pa.DataType:
    """Return a type that holds every value of all these."""
    if len(set(types)) == 1:
        return types[0]
    if all(map(pa.types.is_dictionary, types)):
        return pa.dictionary(pa.int32(), pa.string())
    if all(map(pa.types.is_integer, types)):
        return pa.int64()
    if all(pa.types.is_integer(kind) or pa.types.is_decimal(kind) for kind in types):
        return pa.decimal128(MAX_DIGITS, max(getattr(kind, "scale", 0) for kind in types))
    if all(pa.types.is_integer(kind) or pa.types.is_decimal(kind) or pa.types.is_floating(kind) for kind in types):
        return pa.float64()
    if all(pa.types.is_date(kind) or pa.types.is_timestamp(kind) for kind in types):
        return pa.timestamp("us")
    return pa.large_string()
