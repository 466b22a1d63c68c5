"""The csv_query job: filter, group, sort, then cut one page."""

import pyarrow as pa
import pyarrow.compute as pc

from tablehit.common.protocol.csv_tools import CsvQueryReply, CsvQueryRequest, CsvSortKey
from tablehit.errors import TablehitError
from tablehit.options import NUMBER_TYPES
from tablehit.worker.csv_tools.decimals import column_decimals
from tablehit.worker.csv_tools.filters import filter_rows
from tablehit.worker.csv_tools.groups import Groups
from tablehit.worker.csv_tools.metrics import GroupMetric, compute_metrics
from tablehit.worker.csv_tools.reply import check_size, source_fields
from tablehit.worker.csv_tools.rows import Rows, trimmed
from tablehit.worker.tables import Column


def csv_query(everything: Rows, query: CsvQueryRequest) -> CsvQueryReply:
    """Return one page of the rows or groups that a query selects."""
    matched = filter_rows(everything, query["filters"])
    result, size = matched, len(matched)
    columns = [matched.column(name) for name in query["select"]] or matched.named.table.columns
    metrics: dict[str, GroupMetric] = {}
    if query["group_by"] or query["metrics"]:
        columns = _group_columns(matched, query)
        groups = Groups(matched, columns)
        metrics = compute_metrics(groups, query["metrics"])
        result, size = groups.first_rows(), groups.count

    computed = [*query["group_by"], *(one["column"] for one in query["metrics"] if one["column"] is not None)]
    offset, reply = query["offset"], source_fields(matched.named, [matched.column(name) for name in computed])
    page = _order(result, size, metrics, query["sort"], reply["notes"]).slice(min(offset, size), query["limit"])
    cells = result.take(page).lists(columns) if columns else [[] for _ in page]
    rows = [[*row, *(m.text(at) for m in metrics.values())] for row, at in zip(cells, page.to_pylist(), strict=True)]
    check_size(rows, query["max_result_bytes"])
    return {
        **reply,
        "columns": [*(column.name for column in columns), *metrics],
        "rows": rows,
        "totalRows": len(everything),
        "matchedRows": len(matched),
        "resultRows": size,
        "returnedRows": len(rows),
        "offset": offset,
        "truncated": len(rows) < size,
        "contributingRows": {name: one.contributing.take(page).to_pylist() for name, one in metrics.items()},
    }


def _group_columns(rows: Rows, query: CsvQueryRequest) -> list[Column]:
    """Return the columns to group by, and refuse to select or sort by anything but those and the metrics."""
    columns = list(dict.fromkeys(rows.column(name) for name in query["group_by"]))
    metrics = [one["as"] for one in query["metrics"]]
    names = [*(column.name for column in columns), *metrics]
    if repeated := next((name for name in metrics if names.count(name) > 1), None):
        raise TablehitError("invalid_argument", f'Two result columns are called "{repeated}". Give one another "as".')
    for name in [*query["select"], *(key["column"] for key in query["sort"])]:
        if name not in metrics and rows.column(name) not in columns:
            message = f'"{name}" is neither in group_by nor a metric, so the result does not have it.'
            raise TablehitError("invalid_argument", message)
    return columns


def _order(
    rows: Rows, size: int, metrics: dict[str, GroupMetric], sort: list[CsvSortKey], notes: list[str]
) -> pa.Array:
    """Return the result's sorted indices. Blanks go last in both directions, and ties keep the file's order."""
    if not sort:
        return pa.arange(0, size)
    keys = [metrics[key["column"]].order() if key["column"] in metrics else _key(rows, key, notes) for key in sort]
    directions = [(str(n), "descending" if key["direction"] == "desc" else "ascending") for n, key in enumerate(sort)]
    return pc.sort_indices(pa.record_batch(keys, names=[name for name, _ in directions]), sort_keys=directions)


def _key(rows: Rows, key: CsvSortKey, notes: list[str]) -> pa.Array:
    column = rows.column(key["column"])
    if key["mode"] == "decimal":
        return column_decimals(rows, column).values()
    if key["mode"] is None and column.type in NUMBER_TYPES:
        notes.append(f'"{column.name}" was sorted as text, where 10 comes before 9. For numbers, set mode "decimal".')
    text = rows.text(column)
    return pc.if_else(pc.is_null(trimmed(text)), None, text)
