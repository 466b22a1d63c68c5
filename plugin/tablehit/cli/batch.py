"""The command `batch`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from tablehit.batch import run_batch
from tablehit.cli.flags import AsJson, ModelFlags, ReadFlags
from tablehit.cli.runs import MoreFiles, QuestionList, RunFlags, running, summary_lines


def batch_command(
    questions: QuestionList,
    output: Annotated[Path, typer.Option("--output", "-o", help="The JSONL file of answers, to start or go on with.")],
    flags: RunFlags,
    settings: ModelFlags,
    reading: ReadFlags,
    more_files: MoreFiles = None,
    as_json: AsJson = False,
) -> None:
    """Answer a list of questions. Run it again to go on where it stopped."""
    with running(settings, flags, reading, more_files) as (analyst, options):
        summary = run_batch(analyst, questions, output, **options)
    if as_json:
        print(summary.model_dump_json())
    else:
        print(*summary_lines(summary), sep="\n", file=sys.stderr)
    raise typer.Exit(bool(summary.failed))
