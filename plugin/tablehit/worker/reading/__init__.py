"""A file's bytes as typed tables."""

import io

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tablehit.errors import TablehitError
from tablehit.options import ColumnType, ReadLimits, ReadOptions
from tablehit.worker.tables import KIND, ROW, Column, Table


def read_tables(data: bytes, suffix: str, options: ReadOptions, limits: ReadLimits) -> list[Table]:
    if not data.strip():
        raise TablehitError("file_empty", "the file is empty.")
    try:
        if data[:2] in (b"PK", b"\xd0\xcf"):
            from python_calamine import CalamineWorkbook

            book = CalamineWorkbook.from_filelike(io.BytesIO(data))
            sheets = [(name, book.get_sheet_by_name(name).to_python()) for name in book.sheet_names]
        else:
            import csv

            lines = io.StringIO(data.decode("utf-8-sig"), newline="")
            sheets = [(None, [row for row in csv.reader(lines, delimiter="\t" if suffix == ".tsv" else ",") if row])]
        return [_table(name, rows) for name, rows in sheets if rows]
    except Exception as error:
        raise TablehitError("file_unreadable", "the file is damaged. Save it again.") from error


def _table(sheet, rows):
    columns, arrays, cells = [], {}, {ROW: pa.array(range(1, len(rows) + 1), pa.int32())}
    for index, raw in enumerate(zip(*rows, strict=True)):
        texts = [f"{v:.15g}" if isinstance(v, float) else str(v) or None for v in raw]
        letter = chr(65 + index) if index < 26 else chr(64 + index // 26) + chr(65 + index % 26)
        cells[letter] = pa.array(texts, pa.string())
        values, kind = _typed(cells[letter][1:])
        name = texts[0] or f"column_{index + 1}"
        arrays[name] = values
        columns.append(Column(name, texts[0], kind, values.null_count, letter))
    table = pa.table({**arrays, ROW: cells[ROW][1:]})
    return Table(sheet, columns, table, table.slice(0, 0).append_column(KIND, pa.array([], pa.string())), pa.table(cells))


def _typed(text) -> tuple[pa.Array, ColumnType]:
    scale = pc.max(pc.utf8_length(pc.replace_substring_regex(text, r"^[^.]*\.?", ""))).as_py() or 0
    if not pc.any(pc.match_substring_regex(text, r"^0\d")).as_py():
        for kind, to in [("integer", pa.int64()), ("decimal", pa.decimal128(18 if scale < 7 else 38, min(scale, 30))), ("date", pa.date32()), ("timestamp", pa.timestamp("us")), ("boolean", pa.bool_())]:
            try:
                return text.cast(to), kind
            except pa.ArrowInvalid:
                pass
    return text, "text"
