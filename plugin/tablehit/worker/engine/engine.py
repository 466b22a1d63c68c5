"""The engine's front door."""

import json
from typing import Any, Literal

import duckdb

from tablehit.errors import TablehitError
from tablehit.worker.catalog import Catalog
from tablehit.worker.engine.query import Outcome, Query
from tablehit.worker.tables import ROW

TYPES = {"BIGINT": "integer", "INTEGER": "integer", "HUGEINT": "integer", "DECIMAL": "decimal", "DOUBLE": "float"}


def _nodes(tree: Any) -> Any:
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from _nodes(child)


class Engine:
    def __init__(self, memory_bytes: int) -> None:
        self._database = duckdb.connect()
        self._database.execute(
            f"SET temp_directory=''; SET memory_limit='{memory_bytes}B'; SET python_enable_replacements=false;"
            "SET enable_external_access=false; SET lock_configuration=true"
        )

    def run(self, catalog: Catalog, query: Query) -> Outcome:
        with self._database.cursor() as session:
            tree = json.loads(session.execute("SELECT json_serialize_sql(?)", [query.sql]).fetchall()[0][0])
            if tree["error"] or len(tree["statements"]) != 1:
                raise TablehitError("sql_refused", tree.get("error_message", "Send exactly one SELECT."))
            names = {node["table_name"].lower() for node in _nodes(tree) if node.get("type") == "BASE_TABLE"}
            entries = [entry for entry in catalog.entries if entry.name.lower() in names]
            try:
                for entry in entries:
                    session.register(entry.name, entry.table.data.drop_columns(ROW))
                relation = session.sql(query.sql)
                rows = relation.project("COLUMNS(*)::VARCHAR").fetchall()
            except duckdb.Error as error:
                raise TablehitError("sql_error", str(error), "The query failed.") from error
            page = rows[query.offset : query.offset + query.limit]
            return Outcome(
                {
                    "sql": query.sql,
                    "columns": relation.columns,
                    "types": [TYPES.get(str(kind).split("(")[0], "text") for kind in relation.types],
                    "rows": [list(row) for row in page],
                    "result_rows": len(rows),
                    "returned_rows": len(page),
                    "offset": query.offset,
                    "truncated": len(page) < len(rows),
                    "notes": [],
                    "sources": [
                        {"file": e.file, "sheet": e.table.sheet, "sha256": e.sha256, "table": e.name} for e in entries
                    ],
                    "evidence": {"total_rows": {e.name: e.table.data.num_rows for e in entries}},
                }
            )

    def export(self, catalog: Catalog, query: Query, path: str, format: Literal["csv", "xlsx", "parquet"]) -> Outcome:
        raise TablehitError("write_failed", "Export is not available.")
