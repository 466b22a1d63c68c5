"""The inspect job: what was read, decided and set aside."""

from dataclasses import replace

from tablehit.common.protocol.inspect import CombinedTableData, InspectReply, TableInfoData
from tablehit.worker.catalog import Catalog, Combined, NamedTable


def inspect(catalog: Catalog) -> InspectReply:
    """Return an `InspectResult` as JSON data."""
    return {"tables": list(map(_table, catalog.tables)), "combined": list(map(_combined, catalog.combined))}


def _table(named: NamedTable) -> TableInfoData:
    table = named.table
    return {
        "name": named.name,
        "file": named.file,
        "sheet": table.sheet,
        "sha256": named.sha256,
        "row_count": table.data.num_rows,
        "notes": [str(note) for note in table.notes],
        "note_details": [replace(note, table=named.name).to_json() for note in table.notes],
        "columns": [
            {"name": c.name, "header": c.header, "type": c.type, "null_count": c.null_count, "unit": c.unit}
            for c in table.columns
        ],
        "decisions": table.decisions,
        "set_aside": [
            {"kind": rows.kind, "first_row": rows.first_row, "last_row": rows.last_row, "text": rows.text}
            for rows in table.set_aside
        ],
    }


def _combined(combined: Combined) -> CombinedTableData:
    return {
        "name": combined.name,
        "tables": [member.name for member in combined.members],
        "source_column": combined.source_column,
        "notes": [str(note) for note in combined.notes],
        "note_details": [replace(note, table=combined.name).to_json() for note in combined.notes],
    }
