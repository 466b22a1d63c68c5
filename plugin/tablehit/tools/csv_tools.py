"""`csv_inspect` and `csv_query`: one file's rows as their original text, with no SQL and no model."""

from dataclasses import replace
from functools import partial

from pydantic import Field

from tablehit.analyst import Analyst
from tablehit.common.protocol import Json
from tablehit.files import Folder
from tablehit.options import ReadOptions
from tablehit.tools.arguments import Delimiter, OneOrMany
from tablehit.tools.csv_clauses import FilterClause, MetricClause, SortKey
from tablehit.tools.tool import Arguments, Tool

_MOST_ROWS = 200


class TableArguments(Arguments):
    path: str
    delimiter: Delimiter | None = None
    table: str | None = None
    options: ReadOptions | None = None


class CsvInspectArguments(TableArguments):
    sample_rows: int = Field(5, ge=0, le=_MOST_ROWS)


class CsvQueryArguments(TableArguments):
    select: OneOrMany[str] = []
    filters: OneOrMany[FilterClause] = []
    group_by: OneOrMany[str] = []
    metrics: OneOrMany[MetricClause] = []
    sort: OneOrMany[SortKey] = []
    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=0, le=_MOST_ROWS)


async def _run_job(name: str, analyst: Analyst, folder: Folder, given: TableArguments) -> Json:
    options = replace(given.options or ReadOptions(), delimiter=given.delimiter) if given.delimiter else given.options
    arguments = given.model_dump(by_alias=True, exclude={"path", "delimiter", "options"})
    arguments["max_result_bytes"] = analyst.settings.max_result_bytes
    return await analyst.job_async(name, [folder.file(given.path, options)], arguments)


CSV_INSPECT = Tool("csv_inspect", CsvInspectArguments, partial(_run_job, "csv_inspect"))
CSV_QUERY = Tool("csv_query", CsvQueryArguments, partial(_run_job, "csv_query"))
