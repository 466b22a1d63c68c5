"""A pool of killable workers that grows with the load and shrinks when it is over."""

import asyncio
import signal
import time
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, cast

from tablehit.common.protocol.job import HELLO, JobType, ReplyT, RequestT, StaleEntryError
from tablehit.common.protocol.memory import MEMORY_EXIT, out_of_memory_message
from tablehit.common.protocol.wire import JobFile, JobMessage, OutcomeMessage
from tablehit.errors import TablehitError
from tablehit.pool.container import container_limits
from tablehit.pool.process import WorkerDiedError, WorkerProcess
from tablehit.pool.spawn import usable_cores

_START_SECONDS = 60
_PATIENCE = 0.02
"""How long a job waits for a busy worker before another is started, which takes far longer."""
_LONG_JOB = 0.5
_ABANDONED_SECONDS = 0.25
_IDLE_SECONDS = 60
_CONTAINER_BYTES_A_WORKER = 512 << 20
"""About twice what a worker holds between jobs."""
_OUT_OF_MEMORY = {MEMORY_EXIT, -signal.SIGABRT, -signal.SIGSEGV, 0xC0000409, 0xC0000005}
"""Exit statuses. Native code that cannot allocate aborts or crashes; the last two are how Windows reports that."""


@dataclass(frozen=True)
class Job(Generic[RequestT, ReplyT]):
    """One piece of work for a worker, and its limits. `JobMessage` explains the fields that are sent."""

    type: JobType[RequestT, ReplyT]
    request: RequestT
    memory: int
    seconds: float
    """After this the worker is killed."""
    timeout_message: str
    files: Sequence[JobFile] = ()
    blob: bytes = b""
    next_memory: int | None = None

    @property
    def message(self) -> JobMessage:
        return {
            "job": self.type.name,
            "request": self.request,
            "memory": self.memory,
            "next_memory": self.next_memory,
            "files": self.files,
        }


class Pool:
    """Gives jobs to at most `most` workers, or as many as a container has room for, from one event loop.

    Short jobs share a worker for each core; long ones do not count against that.
    """

    def __init__(self, most: int) -> None:
        memory = container_limits().memory
        self._most = most if memory is None else min(most, max(1, memory // _CONTAINER_BYTES_A_WORKER))
        self._cores = usable_cores()
        self._idle: list[WorkerProcess] = []
        self._busy: set[WorkerProcess] = set()
        self._starting: dict[WorkerProcess, asyncio.Task[None]] = {}
        self._waiting: deque[asyncio.Future[WorkerProcess]] = deque()
        self._abandoned: set[asyncio.Future[OutcomeMessage]] = set()
        self._next_resize: asyncio.TimerHandle | None = None

    async def run(self, job: Job[RequestT, ReplyT]) -> ReplyT:
        """Run a job and return its reply. If its worker is killed from outside, it is sent once more."""
        for _ in range(2):
            try:
                return cast("ReplyT", _reply(await self._run_on(await self._acquire(), job)))
            except WorkerDiedError as death:
                if death.status in _OUT_OF_MEMORY:
                    raise TablehitError("limit_exceeded", out_of_memory_message(job.memory)) from None
        raise TablehitError("worker_failed", "The worker process was killed twice. The machine may be out of memory.")

    def start_spare(self) -> None:
        """Start a second worker ahead of a long job that may use up the only one, so that the next need not wait."""
        ready = len(self._idle) + len(self._starting)
        if ready == 1 and ready + len(self._busy) < self._most:
            self._start()

    async def run_on_idle(self, job: Job[Any, Any]) -> None:
        """Run a job on each idle worker, ignoring failures."""
        workers, self._idle = self._idle, []
        self._busy.update(workers)
        await asyncio.gather(*(self._run_on(worker, job) for worker in workers), return_exceptions=True)

    def close(self) -> None:
        """Kill every worker."""
        for exchange in self._abandoned:
            exchange.cancel()
        workers = [*self._idle, *self._busy, *self._starting]
        for worker in workers:
            worker.kill()
        for worker in workers:
            worker.join()

    async def _run_on(self, worker: WorkerProcess, job: Job[Any, Any]) -> OutcomeMessage:
        worker.since = time.monotonic()
        exchange = worker.exchange(job.message, job.blob)
        try:
            await asyncio.wait([exchange], timeout=job.seconds)
        except asyncio.CancelledError:
            self._abandon(worker, exchange)
            raise
        is_late = not exchange.done()
        self._settle(worker, exchange)
        if is_late:
            raise TablehitError("timeout", job.timeout_message)
        return exchange.result()

    def _abandon(self, worker: WorkerProcess, exchange: "asyncio.Future[OutcomeMessage]") -> None:
        """Give a job that nobody waits for a moment to end, which costs less than starting another worker."""
        asyncio.get_running_loop().call_later(_ABANDONED_SECONDS, exchange.cancel)
        self._abandoned.add(exchange)
        exchange.add_done_callback(self._abandoned.discard)
        exchange.add_done_callback(lambda _: self._settle(worker, exchange))

    def _settle(self, worker: WorkerProcess, exchange: "asyncio.Future[OutcomeMessage]") -> None:
        """Take back a worker whose job ended well enough, and kill any other."""
        exchange.cancel()
        if not exchange.cancelled() and not exchange.exception() and not exchange.result().get("spent"):
            self._release(worker)
        else:
            self._busy.discard(worker)
            worker.kill()
            self._resize_in(0)

    async def _acquire(self) -> WorkerProcess:
        """Take an idle worker, or wait in line for one."""
        while self._idle:
            worker = self._idle.pop()  # the most recent one has the tables mapped
            if worker.alive:
                self._busy.add(worker)
                return worker
            worker.kill()
        turn: asyncio.Future[WorkerProcess] = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        self._resize_in(_PATIENCE if self._busy else 0)
        try:
            return await turn
        except asyncio.CancelledError:
            if turn.done() and not turn.cancelled() and not turn.exception():
                self._release(turn.result())
            with suppress(ValueError):
                self._waiting.remove(turn)
            raise

    def _release(self, worker: WorkerProcess, *, is_new: bool = False) -> None:
        """Hand a worker to the next job in line, or leave it idle.

        One that was started because the others are busy takes the latest job. The line may be a burst of slow
        queries, and a quick one behind it would otherwise wait for a worker to start for each of them.
        """
        worker.since = time.monotonic()
        while self._waiting:
            turn = self._waiting.pop() if is_new and self._busy else self._waiting.popleft()
            if not turn.done():
                self._busy.add(worker)
                turn.set_result(worker)
                return
        self._busy.discard(worker)
        self._idle.append(worker)
        if len(self._idle) > 1:
            self._resize_in(_IDLE_SECONDS)

    def _resize_in(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if self._next_resize:
            if self._next_resize.when() <= loop.time() + seconds:
                return
            self._next_resize.cancel()
        self._next_resize = loop.call_later(seconds, self._resize)

    def _resize(self) -> None:
        """Retire workers that have long been idle, and start one if jobs are waiting."""
        self._next_resize, now = None, time.monotonic()
        while len(self._idle) > 1 and now - self._idle[0].since >= _IDLE_SECONDS:
            self._idle.pop(0).kill()
        size = len(self._idle) + len(self._busy) + len(self._starting)
        soon_free = len(self._starting) + sum(now - worker.since < _LONG_JOB for worker in self._busy)
        if len(self._waiting) > len(self._starting) and soon_free < self._cores and size < self._most:
            self._start()
        if self._waiting or len(self._idle) > 1:
            self._resize_in(_PATIENCE if self._waiting else _IDLE_SECONDS)

    def _start(self) -> None:
        try:
            worker = WorkerProcess()
        except OSError as error:
            self._start_failed(error.strerror or "no process")
        else:
            self._starting[worker] = asyncio.create_task(self._greet(worker))

    async def _greet(self, worker: WorkerProcess) -> None:
        """Wait until a new worker is ready, so that its start counts against no job's time."""
        try:
            async with asyncio.timeout(_START_SECONDS):
                _reply(await worker.exchange({"job": HELLO.name, "request": {}}))
        except (WorkerDiedError, TimeoutError, TablehitError) as error:
            worker.kill()
            self._start_failed(f"exit status {error}" if isinstance(error, WorkerDiedError) else str(error) or "slow")
        else:
            self._release(worker, is_new=True)
        del self._starting[worker]

    def _start_failed(self, cause: str) -> None:
        message = f"A worker process could not start: {str(cause).rstrip('.')}."
        while self._waiting and not self._busy:
            turn = self._waiting.popleft()
            if not turn.done():
                turn.set_exception(TablehitError("worker_failed", message))


def _reply(outcome: OutcomeMessage) -> Mapping[str, object]:
    """Return the job's reply, or raise the error that it ended with."""
    if "stale" in outcome:
        raise StaleEntryError(outcome["stale"])
    if "error" in outcome:
        raise TablehitError(*outcome["error"])
    return outcome["reply"]
