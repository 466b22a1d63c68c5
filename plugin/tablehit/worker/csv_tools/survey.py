"""The csv_inspect job: what kinds of cell each column holds, over the whole file."""

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.protocol.csv_tools import CellCounts, CsvInspectReply, CsvInspectRequest
from tablehit.worker.arrays import each
from tablehit.worker.csv_tools.decimals import plain_cells
from tablehit.worker.csv_tools.reply import check_size, source_fields
from tablehit.worker.csv_tools.rows import Rows
from tablehit.worker.tables import ROW, Column, Table


def csv_inspect(rows: Rows, file_bytes: int, request: CsvInspectRequest) -> CsvInspectReply:
    """Return a table's headers, its first rows, and how many cells of each column are blank, decimal or other."""
    columns = rows.named.table.columns
    sample = rows.take(pa.arange(0, min(request["sample_rows"], len(rows)))).lists(columns)
    check_size(sample, request["max_result_bytes"])
    return {
        **source_fields(rows.named, []),
        "bytes": file_bytes,
        "headers": _headers(rows.named.table),
        "totalRows": len(rows),
        "columns": each(lambda column: _counts(rows, column), columns, len(rows)),
        "sample": sample,
    }


def _headers(table: Table) -> list[str]:
    """Return the headers as the file spells them, spaces included. Those of several rows are joined."""
    if table.decisions.get("header_rows") != 1:
        return [column.header or "" for column in table.columns]
    at = pc.index(table.cells[ROW], table.decisions["header_row"]).as_py()
    return [(table.cells[c.letter][at].as_py() or c.header) if c.header else "" for c in table.columns]


def _counts(rows: Rows, column: Column) -> CellCounts:
    plain = plain_cells(rows, column)
    return {"name": column.name, "empty": plain.null_count, "decimal": plain.true_count, "other": plain.false_count}
