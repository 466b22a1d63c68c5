"""A run from start to end."""

import threading
import time
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from tablehit.analyst import Analyst
from tablehit.batch import offline
from tablehit.batch.exchange import UNNAMED_MODEL
from tablehit.batch.inputs.items import Item
from tablehit.batch.inputs.sources import read_items
from tablehit.batch.options import PathLike, Questions, RunOptions, paths
from tablehit.batch.report import check_report, write_report
from tablehit.batch.runner import Asking, Attempt, attempt_here
from tablehit.batch.state.answers import scan
from tablehit.batch.state.journal import Journal, locked
from tablehit.batch.state.ledger import Ledger
from tablehit.batch.state.outputs import check_target
from tablehit.batch.summary import Summary
from tablehit.errors import TablehitError


def run_batch(analyst: Analyst, questions: Questions, output: PathLike, **options: Any) -> Summary:
    """Answers the questions into `output`, going on from whatever it holds. `options` are those of `RunOptions`.

    A failed question is a line of the output. Only a fault of the whole run, such as a wrong key, is raised.
    """
    chosen = RunOptions(**options)
    with finished_run(analyst, read_items(analyst, questions, chosen), Path(output), chosen) as (summary, _):
        return summary


@contextmanager
def finished_run(
    analyst: Analyst, items: Iterable[Item], output: Path, options: RunOptions
) -> Iterator[tuple[Summary, Ledger]]:
    """Does the run, and keeps its answers open for the block."""
    started = time.monotonic()
    try:
        _check_targets(output, options)
        with locked(output.resolve()) as db, ExitStack() as stack:
            journal, ledger = Journal(db), Ledger(db, output)
            if not (total := ledger.enter(items)):
                raise TablehitError("invalid_argument", "There are no questions in the list.")
            if not output.exists():  # deleting the answers is the way to start afresh
                journal.clear()
            imported = offline.import_responses(paths(options.import_responses), journal)
            venue = _venue(options)
            stack.enter_context(ledger.writing())
            asking = Asking(analyst, ledger, journal, options)
            _to_its_end(analyst, lambda: asking.run(total, venue))
            summary = _wrap_up(ledger, options)
            imported.unmatched = journal.unclaimed()
            summary.imported = imported if options.import_responses else None
            summary.exported_model = (journal.model or UNNAMED_MODEL) if summary.exported else None
            summary.kept, summary.new_calls = asking.kept, asking.new_calls
            summary.seconds = round(time.monotonic() - started, 3)
            yield summary, ledger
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


def _venue(options: RunOptions) -> AbstractAsyncContextManager[Attempt]:
    if not options.scheduler:
        return nullcontext(attempt_here)
    try:
        from tablehit.batch.dask.cluster import connected
    except ModuleNotFoundError:
        raise TablehitError("invalid_argument", 'A scheduler needs the extra "dask": pip install ".[dask]"') from None
    return connected(options.scheduler)


def _to_its_end(analyst: Analyst, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    """On Ctrl-C, waits until the work has let go of the files, which this thread then tidies."""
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


def _wrap_up(ledger: Ledger, options: RunOptions) -> Summary:
    summary = Summary(left_over=ledger.left_over())
    for _, answer in ledger.results():
        summary.count(answer)
    if options.export_requests:
        summary.exported = offline.export(ledger.requests(), Path(options.export_requests))
    if options.report:
        write_report(ledger.results(), Path(options.report))
    return summary
