"""What the commands `batch` and `eval` share: their options, progress bar and closing lines."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any

import typer
from rich import progress as bars
from rich.console import Console

from tablehit.analyst import Analyst
from tablehit.batch.relay import UNNAMED_MODEL
from tablehit.batch.summary import Summary
from tablehit.cli.flags import ModelFlags, ReadFlags
from tablehit.common.text import one_line
from tablehit.files import File
from tablehit.progress import Progress

QuestionList = Annotated[Path, typer.Argument(metavar="QUESTIONS", help="A JSONL, CSV or Excel list of questions.")]
MoreFiles = Annotated[list[str] | None, typer.Argument(metavar="[FILE...]", help="The same as --files.")]

_LOG_SECONDS = 10


@dataclass
class RunFlags:
    """The flags of a run, named as the fields of `RunOptions` are."""

    files: Annotated[list[str] | None, typer.Option(metavar="FILE", help="A file for every question.")] = None
    collection: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="A folder or URL to search, for lines that name no files.")
    ] = None
    concurrency: Annotated[
        int | None, typer.Option(min=1, help="How many questions at once. [default: 8; 1 for the local model]")
    ] = None
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="Also ask again where the model declined or its SQL failed.")
    ] = False
    export_requests: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Call no model: write requests in OpenAI's Batch format.")
    ] = None
    import_responses: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Call no model: take its replies from here. Repeatable.")
    ] = None
    report: Annotated[Path | None, typer.Option(metavar="FILE", help="Write an .xlsx or .csv for people.")] = None
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None


@contextmanager
def running(
    settings: ModelFlags, flags: RunFlags, reading: ReadFlags, more_files: list[str] | None
) -> Iterator[tuple[Analyst, dict[str, Any]]]:
    """Provide an Analyst and the options of a run, under a progress bar."""
    bar = _ProgressBar()
    options = {name: value for name, value in vars(flags).items() if value is not None}
    options |= {
        "files": [*(flags.files or ()), *(more_files or ())],
        "reading": lambda path: File(path, options=reading.options(path)).options,
    }
    try:
        with bar.live, settings.analyst(bar.step) as analyst:
            yield analyst, options | {"progress": bar.advance}
    except KeyboardInterrupt:
        print("Interrupted. With the same --output, the next run goes on from here.", file=sys.stderr)
        raise typer.Exit(130) from None


def summary_lines(summary: Summary) -> Iterator[str]:
    """Yield the lines that close a run."""
    causes = ", ".join(f"{code} {number:,}" for code, number in sorted(summary.failed.items(), key=lambda c: -c[1]))
    failed = f"{sum(summary.failed.values()):,} failed" + (f" ({causes})" if causes else "")
    pending = f", {summary.pending:,} pending" if summary.pending else ""
    counts = f"{summary.answered:,} answered, {summary.not_needed:,} not needed, {failed}{pending}"
    yield f"Questions: {summary.questions:,}; {counts}"
    yield from (one_line(f"  first {code}, {failure}") for code, failure in summary.first_failures.items())
    usage = summary.usage
    yield (
        f"Model calls: {usage.model_calls:,}; {usage.prompt_tokens:,} prompt tokens, "
        f"{usage.completion_tokens:,} completion tokens"
    )
    yield f"This run: {summary.seconds:,.1f} s; new calls {summary.new_calls:,}, answers kept {summary.kept:,}"
    if summary.left_over:
        yield f"Answers kept for questions no longer in the list: {summary.left_over:,}"
    yield from _offline_lines(summary)


def _offline_lines(summary: Summary) -> Iterator[str]:
    if imported := summary.imported:
        yield f"Replies imported: {imported.replies:,}"
        if imported.unmatched:
            yield f"Replies not used: {imported.unmatched:,}. Their question, file, model or prompt has changed."
        if imported.errors:
            yield one_line(f"Requests that got an error: {imported.errors:,}. The first: {imported.first_error}")
        if imported.unreadable:
            yield f"Lines that are not responses: {imported.unreadable:,}"
    if summary.exported:
        yield one_line(f"Requests written to {', '.join(map(str, summary.exported))}: {summary.requests:,}")
        if summary.pending and summary.exported_model == UNNAMED_MODEL:
            yield f"No model is set, so they name {UNNAMED_MODEL}. Replace that, or export again with --model."
    elif summary.pending:
        yield "Run again with --export-requests for the pending questions' requests."


class _ProgressBar:
    """Shows a run's progress: live on a terminal, and elsewhere as a line now and then."""

    def __init__(self) -> None:
        text = bars.TextColumn("{task.description}", markup=False)
        self.live = bars.Progress(
            bars.BarColumn(), text, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
        )
        self._task = self.live.add_task("Starting", total=None)
        self._logged = time.monotonic()

    def advance(self, done: int, total: int) -> None:
        """Show how many questions are done, the rate and the time left."""
        self.live.update(self._task, completed=done, total=total)
        task = self.live.tasks[0]
        pace = f", {task.speed:.1f} a second, {timedelta(seconds=task.time_remaining or 0)} left" if task.speed else ""
        self._say(f"{done:,} of {total:,} questions{pace}")

    def step(self, progress: Progress) -> None:
        """Show the steps that may take minutes: a first indexing, and the local model's first start."""
        if progress.stage in ("indexing", "downloading", "converting", "loading"):
            self._say(progress.message + (f" {(progress.done or 0) / progress.total:.0%}" if progress.total else ""))

    def _say(self, text: str) -> None:
        self.live.update(self._task, description=one_line(text))
        if self.live.disable and time.monotonic() - self._logged >= _LOG_SECONDS:
            self._logged = time.monotonic()
            print(one_line(text), file=sys.stderr, flush=True)
