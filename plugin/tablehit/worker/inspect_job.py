"""The inspect job: what was read, decided and set aside."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from tablehit.common.protocol.inspect import ColumnInfoData, CombinedTableData, InspectReply, TableInfoData
from tablehit.worker.catalog import Catalog, NamedTable
from tablehit.worker.tables import Column

if TYPE_CHECKING:
    from tablehit.worker.catalog.combined import Combined


def inspect(catalog: Catalog) -> InspectReply:
    """Return an `InspectResult` as JSON data."""
    in_series = {
        combined.tables[table.at]: table.period.label
        for combined in reversed(catalog.combined)
        for table in combined.series.tables
        if table.period
    }
    tables = [_table(named, in_series.get(named) or named.period) for named in catalog.tables]
    return {"tables": tables, "combined": list(map(_combined, catalog.combined))}


def _table(named: NamedTable, period: str | None) -> TableInfoData:
    table = named.table
    return {
        "name": named.name,
        "file": named.file,
        "sheet": table.sheet,
        "sha256": named.sha256,
        "title": table.title,
        "period": period,
        "row_count": table.data.num_rows,
        "notes": [str(note) for note in table.notes],
        "note_details": [replace(note, table=named.name).to_json() for note in table.notes],
        "columns": list(map(_column, table.columns)),
        "decisions": table.decisions,
        "set_aside": [
            {"kind": rows.kind, "first_row": rows.first_row, "last_row": rows.last_row, "text": rows.text}
            for rows in table.set_aside
        ],
        "layout": asdict(table.layout),
    }


def _column(column: Column) -> ColumnInfoData:
    return {
        "name": column.name,
        "header": column.header,
        "type": column.type,
        "null_count": column.null_count,
        "unit": column.unit,
        "scale": column.scale,
    }


def _combined(combined: "Combined") -> CombinedTableData:
    series = combined.series
    left_out = {duplicate.at: duplicate.kind for duplicate in series.duplicates if not duplicate.is_counted}
    return {
        "name": combined.name,
        "tables": [member.name for member in combined.members],
        "source_column": combined.source_column,
        "columns": list(map(_column, combined.columns)),
        "row_count": sum(member.table.data.num_rows for member in combined.members),
        "summary": combined.summary(share_values=True),
        "members": [
            {
                "table": named.name,
                "period": table.period.label if table.period else None,
                "site": table.site,
                "left_out": left_out.get(table.at),
            }
            for named, table in zip(combined.tables, series.tables, strict=True)
        ],
        "missing": combined.missing,
        "notes": [str(note) for note in combined.notes],
        "note_details": [replace(note, table=combined.name).to_json() for note in combined.notes],
    }
