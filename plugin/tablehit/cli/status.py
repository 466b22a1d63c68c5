"""Progress on standard error, shown only once the work has turned out to be long."""

import sys
import threading
from typing import TYPE_CHECKING, Self

from tablehit.common.text import one_line
from tablehit.progress import Progress

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 1.0


class StatusLine:
    """A progress callback: a live line on a terminal, and elsewhere a line for each step."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._timer = threading.Timer(_QUIET_SECONDS, self._start_showing)
        self._latest = Progress("loading", "Starting")
        self._showing = False
        self._ended = False
        self._printed = ""
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Self:
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        with self._lock:
            self._ended = True
            if self._bar:
                self._bar.stop()

    def __call__(self, progress: Progress) -> None:
        with self._lock:
            self._latest = progress
            if self._showing and not self._ended:
                (self._draw if sys.stderr.isatty() else self._print)(progress)

    def _start_showing(self) -> None:
        with self._lock:
            self._showing = True
            self(self._latest)

    def _print(self, progress: Progress) -> None:
        share = f" {10 * (progress.done or 0) // progress.total * 10}%" if progress.total else ""
        if (line := one_line(progress.message) + share) != self._printed:
            self._printed = line
            print(line, file=sys.stderr, flush=True)

    def _draw(self, progress: Progress) -> None:
        from rich import progress as bars
        from rich.console import Console

        if self._bar is None:
            text = bars.TextColumn("{task.description}", markup=False)
            columns = bars.SpinnerColumn(), text, bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeElapsedColumn()
            self._bar = bars.Progress(*columns, console=Console(stderr=True), transient=True)
            self._bar.start()
        if progress.message != self._printed:
            self._printed = progress.message
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(one_line(progress.message), total=progress.total)
        self._bar.update(self._bar.task_ids[0], completed=progress.done or 0, total=progress.total)
