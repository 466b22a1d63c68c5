"""`csv`: small CSV text that the caller already holds. It touches no file and starts no worker."""

import json
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictInt, model_validator

from tablehit.analyst import Analyst
from tablehit.errors import TablehitError
from tablehit.render.templates import render
from tablehit.settings import Settings
from tablehit.tools.arguments import CellText, Delimiter, argument_error, with_synonyms
from tablehit.tools.csv_parsing import ParsedCsv, parse
from tablehit.tools.scope import FileScope
from tablehit.tools.tool import Arguments, Tool


class CsvArguments(Arguments):
    action: Annotated[Literal["parse", "to_json", "query", "stats"], with_synonyms({"to_json": ""})]
    csv: str
    column: str | StrictInt | None = None
    value: CellText | None = None
    delimiter: Delimiter = ","
    header: bool = True
    limit: int = Field(100, ge=0)

    @model_validator(mode="after")
    def _check_query(self) -> Self:
        if self.action == "query" and (self.column is None or self.value is None):
            raise argument_error("query needs a column and a value")
        return self


def _column_index(table: ParsedCsv, column: str | int | None) -> int:
    """Find a column by its name or else its position, so that a header such as 2024 can be named."""
    if isinstance(column, str) and column in table.names:
        return table.names.index(column)
    positions = {str(index + 1): index for index in range(table.width)}
    if str(column) not in positions:
        names = "".join(f'"{name[:80]}", ' for name in table.names[:50])
        choices = f"Give {names}{'or ' if names else ''}a position from 1 to {table.width}."
        reason = choices if table.width else "The text has no rows."
        raise TablehitError("invalid_argument", f'There is no column "{column}". {reason}')
    return positions[str(column)]


async def _csv(analyst: Analyst, _: FileScope, given: CsvArguments) -> Any:
    table = parse(given.csv, given.delimiter, header=given.header)
    if given.action == "stats":
        return {
            "rows": len(table.rows),
            "columns": table.width,
            "columnNames": table.names,
            "emptyRows": table.blank_lines,
            "warnings": table.warnings,
        }
    rows = table.rows
    if given.action == "query":
        index = _column_index(table, given.column)
        rows = [row for row in rows if index < len(row) and row[index] == given.value]
    rows, most = rows[: given.limit], analyst.settings.max_result_bytes
    if len(rows) * (4 * table.width + sum(map(len, table.names))) > most:  # padding and names are repeated in each row
        raise TablehitError("limit_exceeded", f"These rows take more than {most:,} bytes. Lower limit.")
    padded = map(table.padded, rows)
    if not table.names:
        return list(padded)
    if given.action == "query":
        return [table.names, *padded]
    return [dict(zip(table.names, row, strict=True)) for row in padded]


def _text(settings: Settings, data: Any) -> str:
    as_json = json.dumps(data, ensure_ascii=False)
    return render(settings.prompts_dir, "tools/results/csv.j2", data=data, json=as_json)


CSV = Tool("csv", CsvArguments, _csv, _text)
