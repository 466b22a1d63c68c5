"""Parquet, whose schema settles the names and types. Floats still become the decimals that they print as."""

import json
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tablehit.options import ColumnType, ReadLimits
from tablehit.worker.arrays import whole
from tablehit.worker.reading.formats.cell_text import duration_text
from tablehit.worker.reading.formats.sheet import Sheet, Spreadsheet, check_size, check_unpacked, row_numbers

_LEAST_BYTES = {"BOOLEAN": 0, "INT64": 8, "DOUBLE": 8, "INT96": 8}
_INDEX_BYTES = 4
_SECONDS_A_PERIOD = {"D": 86_400, "h": 3600, "H": 3600, "min": 60, "T": 60, "s": 1, "S": 1}
_WEEKDAYS = ("MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN")
_json = partial(json.dumps, ensure_ascii=False, default=str)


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
    for position, (field, column) in enumerate(zip(table.schema, table.columns, strict=True)):
        name, column = field.name, _plain(field, column)
        kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
        sheet.columns[position] = _text(column.cast(kind))
        sheet.declared[position] = name, _declared(kind)
        if pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_duration(kind):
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
    if kind == pa.uint64() or pa.types.is_floating(kind) or pa.types.is_decimal(kind) or pa.types.is_duration(kind):
        return None
    if pa.types.is_integer(kind):
        return "integer"
    names: dict[str, ColumnType] = {"bool": "boolean", "date": "date", "timestamp": "timestamp", "time": "time"}
    return next((name for prefix, name in names.items() if str(kind).startswith(prefix)), "text")


def _plain(field: pa.Field, column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Return the values of an extension type in a plain type. Arrow knows those of pandas only once it is imported."""
    kind, metadata = field.type, field.metadata or {}
    name, details = metadata.get(b"ARROW:extension:name", b"").decode(), metadata.get(b"ARROW:extension:metadata")
    if isinstance(kind, pa.BaseExtensionType):
        name, column = kind.extension_name, whole(column).storage
        details = kind.__arrow_ext_serialize__() if isinstance(kind, pa.ExtensionType) else None
    if name == "pandas.period" and details:
        return _periods(whole(column), json.loads(details)["freq"])
    if name == "arrow.bool8":
        return column.cast(pa.bool_())
    return _each_value(column, lambda value: str(UUID(bytes=value))) if column.type == pa.binary(16) else column


def _periods(ordinals: pa.Array, frequency: str) -> pa.Array:
    """Return pandas periods, which count from 1970: as months, quarters and years in text, or else by their start."""
    unit, _, anchor = frequency.lstrip("0123456789").partition("-")
    if unit in _SECONDS_A_PERIOD:
        starts = pc.multiply(ordinals, _SECONDS_A_PERIOD[unit]).view(pa.timestamp("s"))
        return starts.cast(pa.date32()) if unit == "D" else starts
    if unit in ("ms", "us", "ns"):
        return ordinals.view(pa.timestamp(unit))
    if unit == "W":
        first_day = _WEEKDAYS.index(anchor or "SUN") - 16
        return pc.add(pc.multiply(ordinals, 7), first_day).cast(pa.int32()).view(pa.date32())
    if unit == "B":
        return _each_value(ordinals, lambda n: str(date(1969, 12, 29) + timedelta((n + 3) // 5 * 7 + (n + 3) % 5)))
    parts, form = {"M": (12, "{}-{:02}"), "Q": (4, "{}Q{}")}.get(unit[:1], (1, "{}"))
    return _each_value(ordinals, lambda ordinal: form.format(1970 + ordinal // parts, ordinal % parts + 1))


def _text(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_duration(column.type):
        per_second = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}[column.type.unit]
        return _each_value(column.cast(pa.int64()), lambda ticks: duration_text(ticks / per_second))
    if pa.types.is_floating(column.type):
        column = column.cast(pa.float32()) if column.type == pa.float16() else column
        column = pc.if_else(pc.is_nan(column), None, column)
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, structs and bytes
        texts = (
            value.hex() if isinstance(value, bytes) else None if value is None else _json(value)
            for value in column.to_pylist()
        )
        return pa.array(texts, pa.string())


def _each_value(column: pa.Array | pa.ChunkedArray, text_of: Callable[[Any], str]) -> pa.Array:
    """Return the text of each row, computed once for each distinct value."""
    values = whole(column).dictionary_encode()
    return pa.array(map(text_of, values.dictionary.to_pylist()), pa.string()).take(values.indices)
