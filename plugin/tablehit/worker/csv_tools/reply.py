"""What the replies of both jobs have in common."""

import json
from collections import defaultdict

from tablehit.common.protocol.csv_tools import CsvReply
from tablehit.common.text import listing
from tablehit.errors import TablehitError
from tablehit.worker.catalog import NamedTable
from tablehit.worker.currencies import scale_text
from tablehit.worker.tables import Column, Table

_MOST_RUNS = 10


def source_fields(named: NamedTable, computed: list[Column]) -> CsvReply:
    """Return where the rows come from, which are left out, and the caveats on the table and on those columns."""
    names = {column.name for column in computed}
    caveats = [
        str(n) for n in named.table.notes if n.severity != "detail" and (not n.columns or names.intersection(n.columns))
    ]
    notes = _left_out(named.table) + _scales(named.table.columns) + caveats
    return {"path": named.file, "table": named.name, "sha256": named.sha256, "notes": notes}


def check_size(rows: object, most: int) -> None:
    """Refuse rows whose JSON takes more than `most` bytes."""
    if len(json.dumps(rows, ensure_ascii=False).encode()) > most:
        message = f"These rows take more than {most:,} bytes (max_result_bytes). Ask for fewer rows or columns."
        raise TablehitError("limit_exceeded", message)


def _scales(columns: list[Column]) -> list[str]:
    """Say which columns are not in full units, since these tools give figures as the file has them."""
    names = defaultdict(list)
    for column in columns:
        if column.scale != 1:
            names[scale_text(column.scale, column.unit)].append(f'"{column.name}"')
    return [f"The figures of {listing(own, _MOST_RUNS)} are in {scale}." for scale, own in names.items()]


def _left_out(table: Table) -> list[str]:
    runs = defaultdict(list)
    for run in table.set_aside:
        if run.kind != "header":
            runs[run.kind].append("-".join(map(str, dict.fromkeys([run.first_row, run.last_row]))))
    return [
        f"Rows set aside as {kind}, and not counted: {listing(rows, _MOST_RUNS, count_rest=False)}."
        for kind, rows in runs.items()
    ]
