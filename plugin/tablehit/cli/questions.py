"""The commands `ask`, `sql` and `inspect`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from tablehit.analyst import export_target
from tablehit.cli import display
from tablehit.cli.flags import AsJson, ModelFlags, ReadFlags, SettingFlags
from tablehit.cli.status import Status
from tablehit.errors import TablehitError
from tablehit.results import SqlResult

Paths = Annotated[list[str], typer.Argument(metavar="FILE...", help="CSV, Excel, ODS or Parquet files.")]


@dataclass
class OutputFlags:
    limit: Annotated[int, typer.Option(min=0, help="How many rows to print.")] = 100
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the whole result to a .csv, .xlsx or .parquet file.")
    ] = None
    as_json: AsJson = False

    def finish(self, result: SqlResult) -> None:
        if self.output:
            print(f"Wrote {result.result_rows:,} rows to {self.output}", file=sys.stderr)


def ask_command(
    question: Annotated[str, typer.Argument(help="In any language.")],
    paths: Paths,
    settings: ModelFlags,
    out: OutputFlags,
    reading: ReadFlags,
    hint: Annotated[list[str] | None, typer.Option(help="What a term means. Repeatable.")] = None,
) -> None:
    """Answer a question about files: a model writes the SQL, and tablehit checks and runs it."""
    files = reading.files(paths)
    if out.output:
        export_target(out.output, files)  # before a model call is paid for
    with Status() as status, settings.analyst(status, answer_rows=max(out.limit, 1)) as analyst:
        answer = analyst.ask(question, files, hints=hint)
        if answer.result and out.output:
            analyst.export(answer.result.sql, files, out.output)
    if out.as_json:
        print(answer.model_dump_json())
    elif answer.error:
        raise TablehitError(answer.error.code, answer.error.message)
    elif answer.result:
        display.show_result(answer.result, answer.assumptions)
        display.show_sql(answer.result.sql)
    else:
        print("The model found nothing in this question to compute from the files.")
    if answer.result:
        out.finish(answer.result)
    raise typer.Exit(answer.status == "failed")


def sql_command(
    query: Annotated[str, typer.Argument(help="One DuckDB query. A file's table has its name, without the suffix.")],
    paths: Paths,
    settings: SettingFlags,
    out: OutputFlags,
    reading: ReadFlags,
    offset: Annotated[int, typer.Option(min=0, help="How many rows to skip.")] = 0,
) -> None:
    """Run a read-only query over files. No model is needed."""
    if out.output and offset:
        raise typer.BadParameter("--output writes the whole result, so it takes no --offset.")
    with Status() as status, settings.analyst(status) as analyst:
        if out.output:
            result = analyst.export(query, reading.files(paths), out.output, limit=out.limit)
        else:
            result = analyst.sql(query, reading.files(paths), limit=out.limit, offset=offset)
    if out.as_json:
        print(result.model_dump_json())
    else:
        display.show_result(result)
    out.finish(result)


def inspect_command(paths: Paths, settings: SettingFlags, reading: ReadFlags, as_json: AsJson = False) -> None:
    """Show the tables in files: their columns, and what was decided and set aside in reading them."""
    with Status() as status, settings.analyst(status) as analyst:
        result = analyst.inspect(reading.files(paths))
    if as_json:
        print(result.model_dump_json())
    else:
        display.show_inspection(result)
