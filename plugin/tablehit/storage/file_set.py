"""The files of one question, and the jobs that workers do on them."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from tablehit.common.protocol.evidence import NearMiss
from tablehit.common.protocol.job import JobType, ReplyT, RequestT
from tablehit.common.protocol.query import QUERY, ExportTarget, QueryFields, QueryRequest
from tablehit.errors import TablehitError
from tablehit.files import File
from tablehit.pool.pool import Job, Pool
from tablehit.progress import OnProgress, Progress
from tablehit.results import SqlResult
from tablehit.settings import Settings
from tablehit.storage.loader import Loader
from tablehit.storage.stale import retry_if_stale

_GRACE = 1.0
"""Seconds for DuckDB to stop a query by itself, which spares the worker."""


@dataclass
class FileSet:
    """Reads some files inside `opened`, and runs jobs on their tables."""

    settings: Settings
    pool: Pool
    loader: Loader
    progress: OnProgress
    entries: dict[File, str] = field(default_factory=dict)
    """The name of the cache entry of each file that was read."""
    unread: dict[File, TablehitError] = field(default_factory=dict)

    @asynccontextmanager
    async def opened(self, files: list[File], *, skip_unreadable: bool = False) -> AsyncIterator[None]:
        """Read the files, and keep their entries from being evicted until the block ends."""
        if not files:
            raise TablehitError("invalid_argument", "No file was given.")
        if len(files) > self.settings.max_files:
            message = f"{len(files)} files were given, and the limit is {self.settings.max_files} (max_files)."
            raise TablehitError("limit_exceeded", message)
        try:
            await (self._add(files[0]) if len(files) == 1 else asyncio.gather(*map(self._add, files)))
            self.entries = {file: self.entries[file] for file in files if file in self.entries}
            if self.unread and not (skip_unreadable and self.entries):
                raise next(self.unread[file] for file in files if file in self.unread)
            yield
        finally:
            self.loader.in_use -= Counter(self.entries.values())
            if not ((task := asyncio.current_task()) and task.cancelling()):
                await self.loader.tidy()

    async def job(self, name: str, arguments: Any, seconds: float | None = None) -> Any:
        return await self.run(JobType[Any, Any](name), arguments.get("wanted", arguments), seconds)

    async def run(self, job_type: JobType[RequestT, ReplyT], request: RequestT, seconds: float | None = None) -> ReplyT:
        """Run a job on the files' tables. With no `seconds`, it has the time and the message of a query."""
        late = f"The query was stopped after {self.settings.query_timeout:g} s (query_timeout). Simplify it."
        if seconds:
            late = f"The work was stopped after {seconds:g} s (read_timeout)."
        allowed = seconds or self.settings.query_timeout + _GRACE

        async def attempt(missed: str | None) -> ReplyT:
            for file in [file for file in self.entries if missed and self._path(file) == missed]:
                self._hold(file, await self.loader.entry(file, self.settings, self.progress, damaged=True))
            files = [(file.name, self._path(file)) for file in self.entries]
            return await self.pool.run(Job(job_type, request, self.settings.worker_memory, allowed, late, files))

        return await retry_if_stale(attempt, len(self.entries))

    async def query(
        self,
        sql: str,
        *,
        limit: int,
        offset: int = 0,
        needs_table: bool = False,
        export: ExportTarget | list[str] | None = None,
    ) -> tuple[SqlResult, list[NearMiss]]:
        """Run a query, and return its result and the text filters that nearly match."""
        if isinstance(export, list):
            export = ExportTarget(path=export[0], format=export[1])  # type: ignore[typeddict-item]
        settings = self.settings
        seconds = settings.read_timeout if export else None
        query: QueryFields = {
            "sql": sql,
            "limit": limit,
            "offset": offset,
            "timeout": seconds or settings.query_timeout,
            "max_result_bytes": settings.max_result_bytes,
            "as_of": settings.as_of.isoformat() if settings.as_of else None,
            "needs_table": needs_table,
        }
        self.progress(Progress("querying", "Running the query"))
        reply = await self.run(QUERY, QueryRequest(query=query, export=export), seconds and seconds + _GRACE)
        return SqlResult.model_validate(reply["result"]), reply["misses"]

    async def _add(self, file: File) -> None:
        try:
            self._hold(file, await self.loader.entry(file, self.settings, self.progress))
        except TablehitError as error:
            self.unread[file] = error

    def _path(self, file: File) -> str:
        return str(self.loader.cache.path("tables", self.entries[file]))

    def _hold(self, file: File, entry: str) -> None:
        """Take `entry` as the file's, and keep it from being evicted."""
        if file in self.entries:
            self.loader.in_use -= Counter([self.entries[file]])
        self.entries[file] = entry
        self.loader.in_use[entry] += 1
