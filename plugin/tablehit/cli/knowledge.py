"""The commands `define` and `confirm`."""

from typing import Annotated

import typer

from tablehit.cli.flags import ModelFlags, Paths, ReadFlags, SettingFlags
from tablehit.cli.status import StatusLine
from tablehit.common.text import one_line


def define_command(
    term: Annotated[str, typer.Argument(help="A word or a metric, as people say it.")],
    meaning: Annotated[str, typer.Argument(help="What it means here.")],
    settings: SettingFlags,
    sql: Annotated[str | None, typer.Option(help="An expression, condition or query that computes it.")] = None,
    table: Annotated[str | None, typer.Option(help="The table that it applies to.")] = None,
    also: Annotated[list[str] | None, typer.Option(help="Another name for it. Repeatable.")] = None,
) -> None:
    """Save what a term means in the knowledge file, for every later question."""
    with settings.analyst() as analyst:
        analyst.define(term, meaning, sql=sql, table=table, also=also or ())
        print(one_line(f'Defined "{term}" in {analyst.settings.knowledge_file}.'))


def confirm_command(
    question: Annotated[str, typer.Argument(help="As people ask it.")],
    query: Annotated[str, typer.Argument(help="The SQL that answers it.")],
    paths: Paths,
    settings: ModelFlags,
    reading: ReadFlags,
) -> None:
    """Run a query, and save it in the knowledge file as the answer to a question."""
    files = reading.files_or_collection(paths)
    with StatusLine() as status, settings.analyst(status) as analyst:
        saved = analyst.confirm(question, query, files)
    print(one_line(f"Confirmed in {analyst.settings.knowledge_file}."))
    if saved.example_only:
        print(one_line(f"It will only be an example for the model: {saved.example_only.rstrip('.')}."))
