"""The csv_inspect job: what kinds of cell each column holds, over the whole file."""

import pyarrow as pa

from tablehit.pool.messages import Json
from tablehit.worker.records.decimals import plain_cells
from tablehit.worker.records.query import check_size
from tablehit.worker.records.rows import Rows
from tablehit.worker.tables import Column


def csv_inspect(rows: Rows, file_bytes: int, arguments: Json) -> Json:
    columns = rows.entry.table.columns
    sample = rows.take(pa.arange(0, min(arguments["sample_rows"], len(rows)))).lists(columns)
    check_size(sample, arguments["max_result_bytes"])
    return rows.source() | {
        "bytes": file_bytes,
        "headers": [column.header or "" for column in columns],
        "totalRows": len(rows),
        "columns": [_counts(rows, column) for column in columns],
        "sample": sample,
    }


def _counts(rows: Rows, column: Column) -> Json:
    _, plain = plain_cells(rows, column)
    return {"name": column.name, "empty": plain.null_count, "decimal": plain.true_count, "other": plain.false_count}
