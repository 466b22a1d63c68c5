"""Trying questions on a Dask cluster, while the journal and the answers stay with the caller."""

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
from tablehit.batch.dask.remote import Errand, portable, run_errand
from tablehit.batch.exchange import Exchange, Turn, failed
from tablehit.batch.inputs.items import Asked
from tablehit.common.event_loop import in_thread
from tablehit.common.file_stamp import stamp
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.files import File
from tablehit.results import AskResult, Failure

CONNECT_SECONDS = 10.0
WORKER_SECONDS = 120.0

_ROSTER_SECONDS = 2.0
_LAST_BATCH_SECONDS = 0.05
"""Dask's sender outlives its client by one 10 ms interval, and logs an error if the loop stops first."""
_TRIES = 4
_MOST_FILES = 256
_MOST_BYTES = 1 << 30

_dask: Any = distributed  # its client has no type annotations


class _WorkerLostError(Exception):
    pass


@dataclass(frozen=True)
class _Shipment:
    sha256: str
    size: int
    future: Any


@asynccontextmanager
async def connected(address: str) -> AsyncIterator["Cluster"]:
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
    """An `Attempt`. A task makes at most one model call, so that each reply is journalled before the next is bought."""

    def __init__(self, client: Any) -> None:
        self._client, self._placement = client, Placement()
        self._shipments: OrderedDict[object, _Shipment] = OrderedDict()
        self._shipping = asyncio.Lock()
        self._workers: list[str] = []
        self._listed = 0.0

    async def __call__(self, analyst: Analyst, asked: Asked, exchange: Exchange) -> AskResult | Json:
        started = time.monotonic()
        for _ in range(_TRIES):
            try:
                outcome = await self._rounds(analyst, asked, exchange)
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

    async def _rounds(self, analyst: Analyst, asked: Asked, exchange: Exchange) -> AskResult | Json:
        files = asked.data_files()
        home = [file.path for file in files]
        with self._placement.placed(home, await self._roster()) as worker:
            shipped = [await self._shipped(analyst, file, worker) for file in files]
            named = [(file.name, sent.sha256, file.options) for file, sent in zip(files, shipped, strict=True)]
            settings, pathless = portable(analyst.settings), asked.model_copy(update={"files": []})
            while True:
                errand = Errand(settings, pathless, named, dict(exchange.replies), int(exchange.calls > 0))
                outcome, turns = await self._run(errand, shipped, worker)
                for turn in turns:
                    exchange.hear(turn)
                if isinstance(outcome, AskResult) or not errand.calls:
                    return outcome

    async def _run(self, errand: Errand, shipped: list[_Shipment], worker: str) -> tuple[AskResult | Json, list[Turn]]:
        contents = [sent.future for sent in shipped]
        task = self._client.submit(run_errand, errand, *contents, workers=worker, allow_other_workers=True, pure=False)
        result: tuple[AskResult | Json, list[Turn]] = await task
        return result

    async def _roster(self) -> list[str]:
        waited_from = time.monotonic()
        while not self._workers or time.monotonic() - self._listed > _ROSTER_SECONDS:
            if self._client.status != "running":
                raise TablehitError("worker_failed", "The Dask scheduler was lost. Run again to go on.")
            self._workers, self._listed = list(await self._client.nthreads()), time.monotonic()
            if not self._workers:
                if self._listed - waited_from > WORKER_SECONDS:
                    raise TablehitError("worker_failed", f"The cluster has had no workers for {WORKER_SECONDS:g} s.")
                await asyncio.sleep(0.25)
        return self._workers

    async def _shipped(self, analyst: Analyst, file: File, worker: str) -> _Shipment:
        """A file goes to the cluster once, and again only if it changed, was lost, or was long out of use."""
        async with self._shipping:
            try:
                assert file.path
                status = file.path.stat()
                key = (file.path, *stamp(status))
                if key in self._shipments and self._shipments[key].future.status == "finished":
                    self._shipments.move_to_end(key)
                    return self._shipments[key]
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
            sent = self._shipments[key] = _Shipment(
                (await in_thread(hashlib.sha256, data)).hexdigest(), len(data), future
            )
            self._release_oldest()
            return sent

    def _release_oldest(self) -> None:
        held = self._shipments
        while len(held) > _MOST_FILES or (len(held) > 1 and sum(sent.size for sent in held.values()) > _MOST_BYTES):
            held.popitem(last=False)
