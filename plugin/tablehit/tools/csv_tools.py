"""`csv_inspect` and `csv_query`: one file's rows as their original text, with no SQL and no model."""

from dataclasses import replace
from functools import partial
from typing import Any

from pydantic import Field

from tablehit.analyst import Analyst
from tablehit.common.protocol import csv_tools as jobs
from tablehit.common.protocol.job import JobType
from tablehit.options import ReadOptions
from tablehit.tools.arguments import Delimiter, OneOrMany
from tablehit.tools.csv_clauses import FilterArgument, MetricArgument, SortArgument
from tablehit.tools.scope import FileScope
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
    filters: OneOrMany[FilterArgument] = []
    group_by: OneOrMany[str] = []
    metrics: OneOrMany[MetricArgument] = []
    sort: OneOrMany[SortArgument] = []
    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=0, le=_MOST_ROWS)


async def _run_job(job: JobType[Any, Any], analyst: Analyst, scope: FileScope, given: TableArguments) -> Any:
    """Run a job on the named file. The other arguments have the fields of the job's request."""
    options = replace(given.options or ReadOptions(), delimiter=given.delimiter) if given.delimiter else given.options
    arguments = given.model_dump(by_alias=True, exclude={"path", "delimiter", "options"})
    arguments["max_result_bytes"] = analyst.settings.max_result_bytes
    return await analyst.job_async(job, [await scope.file(given.path, options)], arguments)


CSV_INSPECT = Tool("csv_inspect", CsvInspectArguments, partial(_run_job, jobs.CSV_INSPECT))
CSV_QUERY = Tool("csv_query", CsvQueryArguments, partial(_run_job, jobs.CSV_QUERY))
