"""Parquet, whose schema settles the names and types. Floats still become the decimals that they print as."""

import json

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tablehit.options import ColumnType, ReadLimits
from tablehit.worker.reading.sources.sheet import Document, Sheet, check_size, check_unpacked, row_numbers


def read_parquet(data: bytes, limits: ReadLimits) -> Document:
    file = pq.ParquetFile(pa.BufferReader(data))
    check_size(file.metadata.num_rows, len(file.schema_arrow), limits)
    batches, size = [], 0
    for batch in file.iter_batches(batch_size=8192):
        size += batch.nbytes
        check_unpacked(size, limits)
        batches.append(batch)
    table = pa.Table.from_batches(batches, file.schema_arrow)
    sheet = Sheet(None, row_numbers(len(table)), {})
    for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        sheet.columns[position] = _text(column.cast(kind))
        sheet.declared[position] = name, _declared(kind)
        if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
            sheet.stored[position] = pa.repeat(True, len(table))
    return Document([sheet])


def _declared(kind: pa.DataType) -> ColumnType | None:
    """None leaves the choice to the values, for numbers that may or may not fit a decimal."""
    if kind == pa.uint64() or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return None
    if pa.types.is_integer(kind):
        return "integer"
    names: dict[str, ColumnType] = {"bool": "boolean", "date": "date", "timestamp": "timestamp", "time": "time"}
    return next((name for prefix, name in names.items() if str(kind).startswith(prefix)), "text")


def _text(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, structs and bytes
        values = column.to_pylist()
        return pa.array(
            [v if v is None else json.dumps(v, ensure_ascii=False, default=str) for v in values], pa.string()
        )
