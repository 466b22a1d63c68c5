"""Parquet, whose schema settles the names and types. Floats still become the decimals that they print as."""

import json

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tablehit.options import ColumnType, ReadLimits
from tablehit.worker.reading.formats.sheet import Sheet, Spreadsheet, check_size, check_unpacked, row_numbers

_LEAST_BYTES = {"BOOLEAN": 0, "INT64": 8, "DOUBLE": 8, "INT96": 8}
_INDEX_BYTES = 4


def read_parquet(data: bytes, limits: ReadLimits) -> Spreadsheet:
    """Read a Parquet file as one sheet, with its schema's names and types."""
    file = pq.ParquetFile(pa.BufferReader(data))
    check_size(file.metadata.num_rows, len(file.schema_arrow), limits)
    _check_unpacked(data, file.metadata, limits)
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
    return Spreadsheet([sheet])


def _check_unpacked(data: bytes, metadata: pq.FileMetaData, limits: ReadLimits) -> None:
    """Refuse a file that would unpack to too much. Runs and dictionaries let bytes stand for gigabytes."""
    size, repetitive = 0, []
    for group in range(metadata.num_row_groups):
        for position in range(metadata.num_columns):
            chunk = metadata.row_group(group).column(position)
            size += chunk.num_values * _LEAST_BYTES.get(chunk.physical_type, _INDEX_BYTES)
            if chunk.physical_type != "BYTE_ARRAY":
                continue
            if chunk.has_dictionary_page and chunk.total_compressed_size < chunk.num_values * _INDEX_BYTES:
                repetitive.append((group, position))
            else:
                size += max(chunk.total_uncompressed_size - chunk.num_values * _INDEX_BYTES, 0)
    check_unpacked(size, limits)
    file = pq.ParquetFile(pa.BufferReader(data), metadata=metadata, read_dictionary=[at for _, at in repetitive])
    for group, position in repetitive:
        for batch in file.reader.iter_batches(1 << 16, [group], [position]):
            if isinstance(column := batch.column(0), pa.DictionaryArray):
                size += pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
                check_unpacked(size, limits)


def _declared(kind: pa.DataType) -> ColumnType | None:
    """Return the column type for an Arrow type. None leaves it to the values, which may or may not fit a decimal."""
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
