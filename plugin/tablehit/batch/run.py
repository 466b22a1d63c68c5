"""Does a batch run from start to end: checks its outputs, imports, asks, exports and reports."""

import threading
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from tablehit.analyst import Analyst
from tablehit.batch import offline
from tablehit.batch.inputs.items import Item
from tablehit.batch.inputs.sources import read_items
from tablehit.batch.options import PathLike, Questions, RunOptions, paths
from tablehit.batch.relay import UNNAMED_MODEL, try_question
from tablehit.batch.report import check_report, write_report
from tablehit.batch.runner import Executor, Runner
from tablehit.batch.state.answers import scan
from tablehit.batch.state.journal import Journal, locked
from tablehit.batch.state.outputs import check_target
from tablehit.batch.state.run_state import RunState
from tablehit.batch.summary import Summary
from tablehit.errors import TablehitError


def run_batch(analyst: Analyst, questions: Questions, output: PathLike, **options: Any) -> Summary:
    """Answer the questions into `output`, going on from whatever it holds. `options` are those of `RunOptions`.

    A failed question is a line of the output. Only a fault of the whole run, such as a wrong key, is raised.
    """
    chosen = RunOptions(**options)
    with finished_run(analyst, read_items(analyst, questions, chosen), Path(output), chosen) as (summary, _):
        return summary


@contextmanager
def finished_run(
    analyst: Analyst, items: Iterable[Item], output: Path, options: RunOptions
) -> Iterator[tuple[Summary, RunState]]:
    """Do the run, and keep its answers open for the block."""
    started = time.monotonic()
    try:
        _check_targets(output, options)
        if options.scheduler and analyst.has_access_rule:
            raise TablehitError("invalid_argument", "A run under an access rule cannot go to a cluster.")
        with locked(output.resolve()) as db, ExitStack() as stack:
            journal, state = Journal(db), RunState(db, output)
            if not (total := state.add_questions(items)):
                raise TablehitError("invalid_argument", "There are no questions in the list.")
            if not output.exists():  # deleting the answers is the way to start afresh
                journal.clear()
            imported = offline.import_responses(paths(options.import_responses), journal)
            executor = _executor(options)
            stack.enter_context(state.writing())
            runner = Runner(analyst, state, journal, options)
            _run_to_end(analyst, lambda: runner.run(total, executor))
            summary = _write_outputs(state, options)
            imported.unmatched = journal.count_unused()
            summary.imported = imported if options.import_responses else None
            summary.exported_model = (journal.model or UNNAMED_MODEL) if summary.exported else None
            summary.kept, summary.new_calls = runner.kept, runner.new_calls
            summary.seconds = round(time.monotonic() - started, 3)
            yield summary, state
    except OSError as error:
        raise TablehitError("write_failed", f"{error.filename or output}: {error.strerror}.") from error


def _check_targets(output: Path, options: RunOptions) -> None:
    targets = [Path(path).resolve() for path in (output, options.export_requests, options.report) if path]
    if len(set(targets)) < len(targets):
        raise TablehitError("invalid_argument", "The answers, the requests and the report each need their own file.")
    check_target(output, "a file of answers", lambda stream: next(scan(stream, output), True))
    if options.export_requests:
        offline.check_export(Path(options.export_requests))
    if options.report:
        check_report(Path(options.report))


def _executor(options: RunOptions) -> AbstractAsyncContextManager[Executor]:
    """Return what tries the questions: this process, or a Dask cluster."""
    if not options.scheduler:
        return nullcontext(try_question)
    try:
        from tablehit.batch.dask.cluster import connected
    except ModuleNotFoundError:
        raise TablehitError("invalid_argument", 'A scheduler needs the extra "dask": pip install ".[dask]"') from None
    return connected(options.scheduler)


def _run_to_end(analyst: Analyst, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """Run `work` on the Analyst's loop. On Ctrl-C, wait until it has let go of the files, which are tidied next."""
    in_use, abandoned = threading.Lock(), threading.Event()

    async def holding() -> None:
        with in_use:
            if not abandoned.is_set():
                await work()

    try:
        analyst.run(holding())
    finally:
        abandoned.set()
        with in_use:
            pass


def _write_outputs(state: RunState, options: RunOptions) -> Summary:
    """Write the requests and the report, if they are wanted, and return the counts of the answers."""
    summary = Summary(left_over=state.left_over(), requests=state.count_requests())
    for _, answer in state.results():
        summary.count(answer)
    if options.export_requests:
        summary.exported = offline.export(state.requests(), Path(options.export_requests))
    if options.report:
        write_report(state.results(), Path(options.report))
    return summary
