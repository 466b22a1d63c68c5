"""The commands `ask`, `sql` and `inspect`."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from tablehit.analyst import Analyst
from tablehit.charts.drawing import check_chart_path, save_chart
from tablehit.charts.spec import MOST_POINTS
from tablehit.cli import display
from tablehit.cli.flags import AsJson, ModelFlags, Paths, ReadFlags
from tablehit.cli.process import exit_status
from tablehit.cli.status import StatusLine
from tablehit.collection.collection import Collection
from tablehit.common.text import counted
from tablehit.files import File
from tablehit.operation import export_target


@dataclass
class OutputFlags:
    """Where a result goes, and how much of it."""

    limit: Annotated[int, typer.Option(min=0, help="How many rows to print.")] = 100
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write the whole result to a .csv, .xlsx or .parquet file.")
    ] = None
    chart: Annotated[Path | None, typer.Option(help="Draw the result into an .svg, .png or .html file.")] = None
    as_json: AsJson = False

    def check(self, files: list[File] | Collection) -> None:
        """Refuse a bad output path, before any work is done or paid for."""
        if self.output:
            export_target(self.output, [] if isinstance(files, Collection) else files)
        if self.chart:
            check_chart_path(self.chart)

    def write(self, analyst: Analyst, sql: str, files: list[File] | Collection) -> None:
        """Write the export and the chart. Call it after printing the answer, so that a failure does not lose that."""
        if self.output:
            rows = analyst.export(sql, files, self.output, limit=0).result_rows
            print(f"Wrote {counted(rows, 'row')} to {self.output}", file=sys.stderr)
        if self.chart:
            save_chart(analyst.sql(sql, files, limit=MOST_POINTS), self.chart)
            print(f"Drew {self.chart}", file=sys.stderr)


def ask_command(
    question: Annotated[str, typer.Argument(help="In any language.")],
    paths: Paths,
    settings: ModelFlags,
    out: OutputFlags,
    reading: ReadFlags,
    hint: Annotated[list[str] | None, typer.Option(help="What a term means. Repeatable.")] = None,
    passage: Annotated[list[str] | None, typer.Option(help="Text with a rule or rate to apply. Repeatable.")] = None,
) -> None:
    """Answer a question about files: a model writes the SQL, and tablehit checks and runs it."""
    if not out.limit:
        raise typer.BadParameter("An answer needs a --limit of 1 or more.")
    files = reading.files_or_collection(paths)
    out.check(files)
    status = StatusLine()
    with settings.analyst(status, answer_rows=out.limit) as analyst:
        with status:
            if isinstance(files, Collection) and analyst.settings.model:
                analyst.index(files)  # a first indexing may outlast the question's deadline
            answer = analyst.ask(question, files, hints=hint, passages=passage)
        if out.as_json:
            print(answer.model_dump_json())
        else:
            display.show_answer(answer)
        if answer.parts and (out.output or out.chart):
            print("Only part 1 goes to a file. For another, give its SQL to tablehit sql.", file=sys.stderr)
        if answer.result:
            out.write(analyst, answer.result.sql, files)
    raise typer.Exit(exit_status(answer.error.code) if answer.error else 0)


def sql_command(
    query: Annotated[str, typer.Argument(help="One DuckDB query. A file's table has its name, without the suffix.")],
    paths: Paths,
    settings: ModelFlags,
    out: OutputFlags,
    reading: ReadFlags,
    offset: Annotated[int, typer.Option(min=0, help="How many rows to skip.")] = 0,
) -> None:
    """Run a read-only query over files. It needs a model only to judge free text."""
    files = reading.files_or_collection(paths)
    out.check(files)
    status = StatusLine()
    with settings.analyst(status) as analyst:
        with status:
            result = analyst.sql(query, files, limit=out.limit, offset=offset)
        if out.as_json:
            print(result.model_dump_json())
        else:
            display.show_result(result)
        out.write(analyst, query, files)


def inspect_command(
    paths: Paths,
    settings: ModelFlags,
    reading: ReadFlags,
    review: Annotated[
        bool, typer.Option("--review", help="Have the model check doubtful layouts first. Later commands use that.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show the tables in files: their columns, and what was decided and set aside in reading them."""
    files = reading.files_or_collection(paths)
    with StatusLine() as status, settings.analyst(status) as analyst:
        result = analyst.review(files) if review else analyst.inspect(files)
    if as_json:
        print(result.model_dump_json())
    else:
        display.show_inspection(result)
