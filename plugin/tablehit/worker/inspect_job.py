"""The inspect job: what was read, decided and set aside."""

from tablehit.common.protocol import Json
from tablehit.worker.catalog import Catalog, Combined, NamedTable


def inspect(catalog: Catalog) -> Json:
    """An `InspectResult` as JSON data."""
    return {
        "tables": [_table(entry) for entry in catalog.entries],
        "combined": [combined_table(combined) for combined in catalog.combined],
    }


def combined_table(combined: Combined) -> Json:
    return {
        "name": combined.name,
        "tables": [member.name for member in combined.members],
        "source_column": combined.source_column,
        "notes": combined.notes,
    }


def _table(entry: NamedTable) -> Json:
    table = entry.table
    return {
        "name": entry.name,
        "file": entry.file,
        "sheet": table.sheet,
        "sha256": entry.sha256,
        "row_count": table.data.num_rows,
        "notes": [str(note) for note in table.notes],
        "columns": [vars(column) for column in table.columns],
        "decisions": table.decisions,
        "set_aside": [vars(rows) for rows in table.set_aside],
    }
