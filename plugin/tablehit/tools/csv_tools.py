"""`csv_inspect` and `csv_query`: one file's rows as their original text, with no SQL and no model."""

from dataclasses import replace
from functools import partial

from pydantic import Field

from tablehit.analyst import Analyst
from tablehit.common.protocol import Json
from tablehit.files import Folder
from tablehit.options import ReadOptions
from tablehit.tools.arguments import Delimiter, Several
from tablehit.tools.csv_clauses import Filter, Metric, SortKey
from tablehit.tools.tool import Arguments, Tool

_PAGE = 200


class TableArguments(Arguments):
    path: str
    delimiter: Delimiter | None = None
    table: str | None = None
    options: ReadOptions | None = None


class CsvInspectArguments(TableArguments):
    sample_rows: int = Field(5, ge=0, le=_PAGE)


class CsvQueryArguments(TableArguments):
    select: Several[str] = []
    filters: Several[Filter] = []
    group_by: Several[str] = []
    metrics: Several[Metric] = []
    sort: Several[SortKey] = []
    offset: int = Field(0, ge=0)
    limit: int = Field(100, ge=0, le=_PAGE)


async def _job(name: str, analyst: Analyst, folder: Folder, given: TableArguments) -> Json:
    options = replace(given.options or ReadOptions(), delimiter=given.delimiter) if given.delimiter else given.options
    arguments = given.model_dump(by_alias=True, exclude={"path", "delimiter", "options"})
    arguments["max_result_bytes"] = analyst.settings.max_result_bytes
    return await analyst.job_async(name, [folder.file(given.path, options)], arguments)


CSV_INSPECT = Tool("csv_inspect", CsvInspectArguments, partial(_job, "csv_inspect"))
CSV_QUERY = Tool("csv_query", CsvQueryArguments, partial(_job, "csv_query"))
