"""The files of one question, and the jobs that workers do on them."""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tablehit.common.notes import Note
from tablehit.common.protocol.job import Empty, JobType, ReplyT, RequestT
from tablehit.common.protocol.query import QUERY, ExportTarget, LabelledTexts, QueryFields, QueryRequest
from tablehit.common.protocol.read import COUNT_FILES
from tablehit.common.protocol.wire import JobFile
from tablehit.common.restriction import Access
from tablehit.common.stages import stage
from tablehit.errors import TablehitError
from tablehit.files import File
from tablehit.pool.pool import Job, Pool
from tablehit.pool.spawn import usable_cores
from tablehit.progress import OnProgress, Progress
from tablehit.results import SqlResult
from tablehit.settings import Settings
from tablehit.storage.cache import Kind
from tablehit.storage.loader import Loader
from tablehit.storage.stale import retry_if_stale

if TYPE_CHECKING:
    from tablehit.access import Asker

MOST_FILES = 10_000
"""For one question, however few series they make. A worker maps each one."""

_ASKER_FILES = Note("This covers only the files that the asker may see.", code="asker_files")
_FETCHES = 16
_MOST_COUNTS = 1000
_SECONDS_A_FILE = 0.02
"""For a worker that has yet to map and stack the files."""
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
    asker: "Asker | None" = None
    """Whose access rule applies, if there is one."""
    _limits: dict[File, Access] = field(default_factory=dict)
    _started: float = field(default_factory=time.monotonic)

    @asynccontextmanager
    async def opened(
        self, files: list[File], *, skip_unreadable: bool = False, may_be_empty: bool = False
    ) -> AsyncIterator[None]:
        """Read the files, and keep their entries, and those that are added, from being evicted until the block ends."""
        if not files and not may_be_empty:
            raise TablehitError("invalid_argument", "No file was given.")
        try:
            await self.add(files)
            if self.asker and not (self.entries or self.unread or may_be_empty):
                raise self.asker.refusal()
            if self.unread and not (skip_unreadable and (self.entries or may_be_empty)):
                raise next(self.unread[file] for file in files if file in self.unread)
            yield
        finally:
            self._let_go(self.entries.values())
            if not ((task := asyncio.current_task()) and task.cancelling()):
                await self.loader.tidy()

    async def add(self, files: list[File]) -> None:
        """Read more files, inside `opened`. One whose name is open is skipped; one that fails goes to `unread`.

        One that is withheld from the asker is dropped, as if it had not been given.

        If that makes too many, none is added. Only their columns can tell that files are a series, so a long list is
        read in growing steps, and refused after the first that shows too many.
        """
        known = {file.name for file in (*self.entries, *self.unread)}
        new = list({file.name: file for file in files if file.name not in known}.values())
        new = await self._allowed(new) if self.asker else new
        try:
            if len(known) + len(new) > MOST_FILES:
                raise TablehitError("limit_exceeded", f"More than {MOST_FILES:,} files were given, series or not.")
            self._check_count(_count_series([*self.entries, *new]))
            for file, entry in self.loader.recent_entries(new, self.settings).items():
                self._hold(file, entry)
            step, unknown = 2 * self.settings.max_files, [file for file in new if file not in self.entries]
            while True:
                with stage("read", {"tablehit.files": len(unknown[:step])}) if unknown else nullcontext():
                    await self._read(unknown[:step])
                unknown, step = unknown[step:], 8 * step
                read = {file: self.entries.pop(file) for file in new if file in self.entries}
                self.entries |= read  # in the caller's order
                await self._check_plain_files()
                if not unknown:
                    break
        except TablehitError:
            self._let_go([self.entries.pop(file) for file in new if file in self.entries])
            raise

    @property
    def access_digest(self) -> str:
        """What tells this asker's view of the files from another's, for the keys of what is cached."""
        return self.asker.key if self.asker else ""

    @property
    def is_partial(self) -> bool:
        """Whether the asker may see only part of some open file."""
        return bool(self._limits)

    def sees_whole(self, file: File) -> bool:
        """Return whether the asker may see all of an open file."""
        return file not in self._limits

    async def refresh(self) -> bool:
        """Take the entries that the open files have now, as after a review, and return whether any has changed."""
        before = dict(self.entries)
        await self._read_again()
        return self.entries != before

    async def run(
        self,
        job_type: JobType[RequestT, ReplyT],
        request: RequestT,
        seconds: float | None = None,
        *,
        sql: str | None = None,
    ) -> ReplyT:
        """Run a job on the files' tables. With no `seconds`, it has the time and the message of a query.

        `sql` is for the audit record.
        """
        late = f"The query was stopped after {self.settings.query_timeout:g} s (query_timeout). Simplify it."
        if seconds:
            late = f"The work was stopped after {seconds:g} s (read_timeout)."
        allowed = (seconds or self.settings.query_timeout + _GRACE) + _SECONDS_A_FILE * len(self.entries)

        async def attempt(missed: str | None) -> ReplyT:
            self._check_not_forgotten()
            if missed:
                await self._read_again(missed)
            files = self._job_files()
            return await self.pool.run(Job(job_type, request, self.settings.worker_memory, allowed, late, files))

        with stage(job_type.name, {"tablehit.files": len(self.entries)}) as running:
            running.content["sql"] = sql
            return await retry_if_stale(attempt, len(self.entries))

    def remember(self, kind: Kind, name: str, record: dict[str, Any], files: Iterable[File] | None = None) -> None:
        """Store what a model said of these files, or of all open ones, until any of them is forgotten.

        If one has been already, by this process or another, nothing is stored: the record may quote its cells. The
        contents that `record["hashes"]` lists count as well.
        """
        cache = self.loader.cache
        entries = list(self.entries.values()) if files is None else [self.entries[file] for file in files]
        if not self.loader.was_forgotten(entries, self._started) and cache.has_all("tables", entries):
            hashes = {*record.get("hashes", ()), *(entry.partition("-")[0] for entry in entries)}
            cache.put(kind, name, {**record, "hashes": sorted(hashes)})

    async def query(
        self,
        sql: str,
        *,
        limit: int,
        offset: int = 0,
        needs_table: bool = False,
        labels: Sequence[LabelledTexts] = (),
        export: ExportTarget | None = None,
    ) -> SqlResult:
        """Run a query, and return a page of its result."""
        settings = self.settings
        seconds = settings.read_timeout if export else None
        query = self.query_fields(sql, labels) | {"limit": limit, "offset": offset, "needs_table": needs_table}
        query["timeout"] = seconds or query["timeout"]
        self.progress(Progress("querying", "Running the query"))
        reply = await self.run(QUERY, QueryRequest(query=query, export=export), seconds and seconds + _GRACE, sql=sql)
        result = SqlResult.model_validate(reply["result"])
        if self._may_lack_files() and any(source.combined for source in result.sources):
            result.notes.append(str(_ASKER_FILES))
            result.note_details.append(_ASKER_FILES)
        return result

    def query_fields(self, sql: str, labels: Sequence[LabelledTexts]) -> QueryFields:
        """Return a query for a worker, under the settings' limits, that asks for no rows."""
        settings = self.settings
        return {
            "sql": sql,
            "limit": 0,
            "offset": 0,
            "timeout": settings.query_timeout,
            "max_result_bytes": settings.max_result_bytes,
            "as_of": settings.as_of.isoformat() if settings.as_of else None,
            "needs_table": False,
            "labels": list(labels),
        }

    def _may_lack_files(self) -> bool:
        """Return whether a series may be short of a file: one that is withheld, or that lacks a column to hide.

        Where rows are withheld, the result says so already.
        """
        return self.asker is not None and (
            self.asker.lacks_files or any(not each.where for each in self._limits.values())
        )

    async def _allowed(self, files: list[File]) -> list[File]:
        """Return the files that the asker may see any of, and note how much."""
        assert self.asker
        decisions = await self.asker.decide(file.access_name for file in files)
        for file in files:
            if isinstance(access := decisions[file.access_name], Access):
                if file.has_outside_options:  # another header row or layout could bring withheld cells into view
                    message = f"{file.label}: this user may see only part of it, and so cannot choose how it is read."
                    raise TablehitError("access_denied", message)
                self._limits[file] = access
        return [file for file in files if decisions[file.access_name] is not False]

    async def _read(self, files: list[File], damaged: str | None = None) -> None:
        """Give each file its entry, or its error in `unread`. Few are read at once, so other questions get a turn."""
        queue = iter(files)

        async def read() -> None:
            for file in queue:
                try:
                    is_damaged = file in self.entries and self.entries[file] == damaged
                    self._hold(file, await self.loader.entry(file, self.settings, self.progress, damaged=is_damaged))
                except TablehitError as error:
                    vague = f"{file.label}: it could not be read. Someone who may see all of it is told why."
                    self.unread[file] = error if self.sees_whole(file) else TablehitError(error.code, vague)

        readers = min(len(files), _FETCHES if any(file.load for file in files) else 2 * usable_cores())
        await (read() if readers < 2 else asyncio.gather(*(read() for _ in range(readers))))

    async def _read_again(self, missed: str = "") -> None:
        """Make the entry at the path `missed` again, and any other that has gone: a cache is seldom lost in part."""
        self._check_not_forgotten()
        await self._read(list(self.entries), damaged=Path(missed).name)
        if error := next((self.unread.pop(file) for file in self.entries if file in self.unread), None):
            raise error

    def _check_not_forgotten(self) -> None:
        if self.loader.was_forgotten(self.entries.values(), self._started):
            raise TablehitError("file_unavailable", "A file was forgotten while this question was being answered.")

    async def _check_plain_files(self) -> None:
        """Have a worker count the files, if there may be too many and no collection has said which are a series."""
        if len(self.entries) + len(self.unread) > self.settings.max_files and not all(
            file.table_names for file in (*self.entries, *self.unread)
        ):
            counts = self.loader.file_counts
            key = hash(tuple((file.location, entry, self._limits.get(file)) for file, entry in self.entries.items()))
            if (count := counts.get(key)) is None:
                count = (await self.run(COUNT_FILES, Empty(), self.settings.read_timeout))["files"]
                if len(counts) > _MOST_COUNTS:
                    counts.clear()
                counts[key] = count
            self._check_count(count + len(self.unread))

    def _check_count(self, count: int) -> None:
        if count > (most := self.settings.max_files):
            message = (
                f"At least {count} files were given, a series counting as one, and the limit is {most} (max_files)."
            )
            raise TablehitError("limit_exceeded", message)

    def _job_files(self) -> list[JobFile]:
        folder = f"{self.loader.cache.root / 'tables'}{os.sep}"
        files: list[JobFile] = [
            {"name": file.name, "entry": folder + entry, "table_names": file.table_names}
            if file.table_names
            else {"name": file.name, "entry": folder + entry, "location": file.location}
            for file, entry in self.entries.items()
        ]
        for file, sent in zip(self.entries, files, strict=True) if self._limits else ():
            if file in self._limits:
                sent["access"] = self._limits[file].to_json()
        return files

    def _hold(self, file: File, entry: str) -> None:
        """Take `entry` as the file's, and keep it from being evicted."""
        if file in self.entries:
            self._let_go([self.entries[file]])
        self.entries[file] = entry
        self.loader.leases.hold(entry)

    def _let_go(self, entries: Iterable[str]) -> None:
        for entry in entries:
            self.loader.leases.release(entry)


def _count_series(files: list[File]) -> int:
    """Return how many of the files are from a collection, if all those of a series count as one."""
    return len(
        {
            next((table.series for table in file.table_names if table.series), file.name)
            for file in files
            if file.table_names
        }
    )
