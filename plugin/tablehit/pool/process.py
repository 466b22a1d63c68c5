"""The host's end of one worker."""

import asyncio
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue

from tablehit.common.event_loop import complete_with
from tablehit.common.protocol.wire import JobMessage, OutcomeMessage, receive, send
from tablehit.pool.spawn import spawn


class WorkerDiedError(Exception):
    """A worker ended, with this exit status, before it answered."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status = status


class WorkerProcess:
    """One worker. A thread does the blocking pipe work, which is the same on every platform and under every loop."""

    def __init__(self) -> None:
        self._process = spawn()
        self._requests: SimpleQueue[tuple[Future[OutcomeMessage], JobMessage, bytes] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._serve, name="tablehit-worker", daemon=True)
        self._thread.start()
        self.since = time.monotonic()
        """When it last took or finished a job."""

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def exchange(self, message: JobMessage, blob: bytes = b"") -> "asyncio.Future[OutcomeMessage]":
        """Send one job, and return the future of its outcome or of a `WorkerDiedError`."""
        future: Future[OutcomeMessage] = Future()
        self._requests.put((future, message, blob))
        return asyncio.wrap_future(future)

    def kill(self) -> None:
        self._process.kill()
        self._requests.put(None)

    def join(self) -> None:
        """Wait, briefly, until a killed worker is reaped."""
        self._thread.join(5)

    def _serve(self) -> None:
        with suppress(OSError), self._process:  # closes the pipes and reaps the process
            while request := self._requests.get():
                complete_with(request[0], partial(self._round_trip, *request[1:]))
                del request  # it may hold a whole file

    def _round_trip(self, message: JobMessage, blob: bytes) -> OutcomeMessage:
        assert self._process.stdin and self._process.stdout
        try:
            send(self._process.stdin, message, blob)
            outcome: OutcomeMessage = receive(self._process.stdout)[0]
        except (OSError, EOFError):
            raise WorkerDiedError(self._process.wait()) from None
        return outcome
