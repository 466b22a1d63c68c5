"""The files of one question, and the jobs that workers do on them."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from tablehit.common.protocol import Json, StaleEntryError
from tablehit.errors import TablehitError
from tablehit.files import File
from tablehit.pool.pool import Job, Pool
from tablehit.progress import OnProgress, Progress
from tablehit.results import SqlResult
from tablehit.settings import Settings
from tablehit.storage.loader import Loader

_GRACE = 1.0
"""Seconds for DuckDB to stop a query by itself, which spares the worker."""


@dataclass
class FileSet:
    settings: Settings
    pool: Pool
    loader: Loader
    progress: OnProgress
    entries: dict[File, str] = field(default_factory=dict)
    unread: dict[File, TablehitError] = field(default_factory=dict)

    @asynccontextmanager
    async def opened(self, files: list[File], *, skip_unreadable: bool = False) -> AsyncIterator[None]:
        """Reads the files, and keeps their entries from being evicted until the block ends."""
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

    async def job(self, name: str, arguments: Json, seconds: float | None = None) -> Json:
        """Runs a job on the files' tables. With no `seconds`, it has the time and the message of a query."""
        late = f"The query was stopped after {self.settings.query_timeout:g} s (query_timeout). Simplify it."
        if seconds:
            late = f"The work was stopped after {seconds:g} s (read_timeout)."
        memory = self.settings.worker_memory
        for _ in range(len(self.entries) + 2):
            paths = {file: str(self.loader.cache.path("tables", entry)) for file, entry in self.entries.items()}
            full = {**arguments, "files": [[file.name, path] for file, path in paths.items()], "memory": memory}
            try:
                return await self.pool.run(
                    Job(name, full, memory, seconds or self.settings.query_timeout + _GRACE, late)
                )
            except StaleEntryError as stale:
                for file in (file for file, path in paths.items() if path == stale.args[0]):
                    self._hold(file, await self.loader.entry(file, self.settings, self.progress, damaged=True))
        raise TablehitError("write_failed", "The cache keeps losing these files' tables. Check cache_dir's disk.")

    async def query(
        self, sql: str, *, limit: int, offset: int = 0, needs_table: bool = False, export: list[str] | None = None
    ) -> tuple[SqlResult, list[Json]]:
        """The result, and each text filter on a value that its column lacks while it holds a near one."""
        settings = self.settings
        seconds = settings.read_timeout if export else None
        query = {
            "sql": sql,
            "limit": limit,
            "offset": offset,
            "timeout": seconds or settings.query_timeout,
            "max_result_bytes": settings.max_result_bytes,
            "as_of": settings.as_of and settings.as_of.isoformat(),
            "needs_table": needs_table,
        }
        self.progress(Progress("querying", "Running the query"))
        reply = await self.job("query", {"query": query, "export": export}, seconds and seconds + _GRACE)
        return SqlResult.model_validate(reply["result"]), reply["misses"]

    async def _add(self, file: File) -> None:
        try:
            self._hold(file, await self.loader.entry(file, self.settings, self.progress))
        except TablehitError as error:
            self.unread[file] = error

    def _hold(self, file: File, entry: str) -> None:
        if file in self.entries:
            self.loader.in_use -= Counter([self.entries[file]])
        self.entries[file] = entry
        self.loader.in_use[entry] += 1
