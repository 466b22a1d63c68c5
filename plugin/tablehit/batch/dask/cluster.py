"""Tries questions on a Dask cluster, while the journal and the answers stay with the caller."""

import asyncio
import hashlib
import sqlite3
import time
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import distributed

from tablehit.analyst import Analyst
from tablehit.batch.dask.placement import Placement
from tablehit.batch.dask.remote import RemoteTask, portable_settings, run_task
from tablehit.batch.inputs.items import QuestionFields
from tablehit.batch.relay import Pending, RecordingRelay, UsedReply, failed
from tablehit.collection.collection import Collection, FilesOrCollection
from tablehit.common.event_loop import in_thread
from tablehit.common.file_stamp import stamp
from tablehit.errors import TablehitError
from tablehit.files import File, as_files
from tablehit.results import AskResult, Failure

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 120.0

_LIST_SECONDS = 2.0
_LAST_BATCH_SECONDS = 0.05
"""Dask's sender outlives its client by one 10 ms interval, and logs an error if the loop stops first."""
_TRIES = 4
_MOST_FILES = 256
_MOST_BYTES = 1 << 30

_dask: Any = distributed  # its client has no type annotations


class _WorkerLostError(Exception):
    """A worker went away while a file was being sent to it."""


@dataclass(frozen=True)
class _SentFile:
    """A file's bytes on the cluster."""

    sha256: str
    size: int
    future: Any


@asynccontextmanager
async def connected(address: str) -> AsyncIterator["Cluster"]:
    """Connect to the scheduler at `address` for the length of the block."""
    try:
        client = await _dask.Client(address, asynchronous=True, set_as_default=False, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        message = f"The Dask scheduler at {address} cannot be reached. Check its address, such as tcp://host:8786."
        raise TablehitError("worker_failed", message) from error
    try:
        yield Cluster(client)
    finally:
        await client.close()
        await asyncio.sleep(_LAST_BATCH_SECONDS)


class Cluster:
    """The `Executor` for a cluster. A task makes one round of model calls, so that it is journalled at once."""

    def __init__(self, client: Any) -> None:
        self._client, self._placement = client, Placement()
        self._sent: OrderedDict[object, _SentFile] = OrderedDict()
        self._sending = asyncio.Lock()
        self._pickled: dict[Collection, bytes] = {}
        self._workers: list[str] = []
        self._listed = 0.0

    async def __call__(
        self, analyst: Analyst, asked: QuestionFields, files: FilesOrCollection, relay: RecordingRelay
    ) -> AskResult | Pending:
        started = time.monotonic()
        for _ in range(_TRIES):
            try:
                outcome = await self._rounds(analyst, asked, files, relay)
            except (_dask.client.FutureCancelledError, _WorkerLostError):  # it held a file's only copy
                self._listed = 0
            except _dask.KilledWorker:
                break
            except sqlite3.Error:
                raise
            except TablehitError as error:
                if error.code == "worker_failed":
                    raise
                return failed(asked.question, Failure(code=error.code, message=error.message))
            except Exception as error:
                message = f"The cluster failed ({type(error).__name__}: {error}). Is tablehit installed throughout it?"
                raise TablehitError("worker_failed", message) from error
            else:
                if isinstance(outcome, AskResult):
                    outcome.usage.seconds = round(time.monotonic() - started, 4)
                return outcome
        return failed(asked.question, Failure(code="worker_failed", message="Each worker that took it was lost."))

    async def _rounds(
        self, analyst: Analyst, asked: QuestionFields, files: FilesOrCollection, relay: RecordingRelay
    ) -> AskResult | Pending:
        """Send the question's files to a worker, and run tasks there until it has a result or must wait."""
        if analyst.settings.knowledge_file and not isinstance(files, Collection):  # a worker will not know their paths
            files = (await in_thread(analyst.knowledge_file.load)).apply(files)
        collection, listed = (self._pickle(files), []) if isinstance(files, Collection) else (None, as_files(files))
        with self._placement.placed(
            asked.collection or [file.path for file in listed], await self._list_workers()
        ) as worker:
            sent_files = [await self._send_file(analyst, file, worker) for file in listed]
            named = [(file.name, sent.sha256, file.options) for file, sent in zip(listed, sent_files, strict=True)]
            settings, pathless = (
                portable_settings(analyst.settings),
                asked.model_copy(update={"files": [], "user": asked.user or analyst.user}),
            )
            calls = int(relay.calls > 0)
            while True:
                task = RemoteTask(settings, pathless, named, collection, dict(relay.replies), calls)
                outcome, used = await self._run(task, sent_files, worker)
                relay.start_over()
                for reply in used:
                    relay.note(reply)
                if isinstance(outcome, AskResult) or not calls:
                    return outcome
                calls = len(outcome)

    def _pickle(self, collection: Collection) -> bytes:
        """Return a collection as it travels. Workers reach its files themselves, with their own credentials."""
        if collection.location is None:
            message = (
                "On a cluster, a collection is a folder or URL that every worker can open with no storage_options."
            )
            raise TablehitError("invalid_argument", message)
        if collection not in self._pickled:
            self._pickled[collection] = _dask.protocol.pickle.dumps(collection)
        return self._pickled[collection]

    async def _run(
        self, task: RemoteTask, sent_files: list[_SentFile], worker: str
    ) -> tuple[AskResult | Pending, list[UsedReply]]:
        contents = [sent.future for sent in sent_files]
        future = self._client.submit(run_task, task, *contents, workers=worker, allow_other_workers=True, pure=False)
        result: tuple[AskResult | Pending, list[UsedReply]] = await future
        return result

    async def _list_workers(self) -> list[str]:
        """Return the workers' addresses, waiting a while if there are none."""
        waited_from = time.monotonic()
        while not self._workers or time.monotonic() - self._listed > _LIST_SECONDS:
            if self._client.status != "running":
                raise TablehitError("worker_failed", "The Dask scheduler was lost. Run again to go on.")
            self._workers, self._listed = list(await self._client.nthreads()), time.monotonic()
            if not self._workers:
                if self._listed - waited_from > WORKER_SECONDS:
                    raise TablehitError("worker_failed", f"The cluster has had no workers for {WORKER_SECONDS:g} s.")
                await asyncio.sleep(0.25)
        return self._workers

    async def _send_file(self, analyst: Analyst, file: File, worker: str) -> _SentFile:
        """Send a file to the cluster: once, and again only if it changed, was lost, or was long out of use."""
        async with self._sending:
            try:
                assert file.path
                status = file.path.stat()
                key = (file.path, *stamp(status))
                if key in self._sent and self._sent[key].future.status == "finished":
                    self._sent.move_to_end(key)
                    return self._sent[key]
                fits = file.path.is_file() and status.st_size <= analyst.settings.max_file_bytes
                data = await in_thread(file.path.read_bytes) if fits else None
            except (OSError, ValueError):
                data = None
            if data is None:
                await analyst.inspect_async(file)  # refuses it in the usual words
                raise TablehitError("file_unavailable", f"{file.label}: it changed while it was being sent.")
            try:
                [future] = await self._client.scatter([data], workers=[worker], hash=False, timeout=2)
            except (KeyError, OSError) as error:
                raise _WorkerLostError from error
            sent = self._sent[key] = _SentFile((await in_thread(hashlib.sha256, data)).hexdigest(), len(data), future)
            self._release_oldest()
            return sent

    def _release_oldest(self) -> None:
        held = self._sent
        while len(held) > _MOST_FILES or (len(held) > 1 and sum(sent.size for sent in held.values()) > _MOST_BYTES):
            held.popitem(last=False)
