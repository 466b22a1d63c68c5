"""Has workers read a collection's new and changed files, and stores what they find."""

import asyncio
import posixpath
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from random import shuffle

from tablehit.collection.collection import Collection
from tablehit.collection.records import IndexedFile
from tablehit.collection.sources import FileVersion
from tablehit.collection.store import IndexStore, NewFile
from tablehit.common.event_loop import in_thread
from tablehit.common.protocol.index import (
    SUMMARIZE_ENTRY,
    SUMMARIZE_FILES,
    FileSummary,
    SmallFile,
    SummarizeEntryRequest,
    SummarizeFilesRequest,
)
from tablehit.errors import TablehitError
from tablehit.files import File
from tablehit.pool.pool import Job, Pool
from tablehit.pool.spawn import usable_cores
from tablehit.results import Failure
from tablehit.settings import Settings
from tablehit.storage.loader import Loader
from tablehit.storage.sources import places_of, read_method
from tablehit.storage.stale import retry_if_stale

_BATCH_FILES = 16
_BATCH_BYTES = 256 << 10
"""A batch takes about a quarter of a second, which is as long as a question may have to wait for its worker."""
_BATCH_SECONDS = 30
_DOWNLOADS = 8
_MOST_NAMESAKES = 8


@dataclass(frozen=True)
class Indexer:
    """Reads the files of one update.

    Small local files go to a worker several at a time. Any other file goes through the loader, so that it is fetched
    and parsed once for the index and the questions, and so does one that failed, which gives it the usual message.
    """

    collection: Collection
    settings: Settings
    pool: Pool
    loader: Loader
    store: IndexStore
    stored: Mapping[str, IndexedFile]

    async def index(self, wanted: Mapping[str, FileVersion], on_done: Callable[[list[str]], object]) -> int:
        """Read and store the `wanted` files, and return how many had new content. `on_done` gets each batch's paths."""
        is_local = self.collection.source.is_local
        batches = deque(_batches(wanted) if is_local else ([path] for path in wanted))
        shuffle(batches)  # processes that index one collection together then seldom read the same file
        namesakes: dict[str, list[IndexedFile]] = {}
        for file in self.stored.values():
            namesakes.setdefault(posixpath.basename(file.path), []).append(file)

        updated = 0

        async def work() -> None:
            nonlocal updated
            while batches:
                paths = batches.pop()
                done = await in_thread(self.store.versions, paths)
                if left := {path: wanted[path] for path in paths if done.get(path) != wanted[path].stamp}:
                    read = await self._read_batch(left, namesakes)
                    stored = await in_thread(self.store.put, read)
                    updated += stored
                    await self.loader.tidy()
                on_done(paths)

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(min(usable_cores() if is_local else _DOWNLOADS, self.settings.workers)):
                    group.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return updated

    async def _read_batch(
        self, versions: Mapping[str, FileVersion], namesakes: Mapping[str, list[IndexedFile]]
    ) -> list[NewFile]:
        read, files = list[NewFile](), list[File]()
        for path, version in versions.items():
            try:
                files.append(self.collection.with_options(self.collection.source.file(path, version)))
            except TablehitError as error:
                read.append(NewFile(path, version.stamp, [], failure=Failure(code=error.code, message=error.message)))
        small = [file for file in files if file.path and self._is_small(versions[file.name].size)]
        copies = {file: self._possible_copies(file, namesakes) for file in small}
        summaries = await self._summarize_small(copies)
        for file in files:
            version = versions[file.name]
            try:
                summary = summaries.get(file) or await self._summarize_through_loader(file, version.size)
            except TablehitError as error:
                cause, prefix = error.message if self.settings.share_values else error.redacted, f"{file.label}: "
                failure = Failure(code=error.code, message=prefix + cause.removeprefix(prefix))
                read.append(NewFile(file.name, version.stamp, places_of(file), failure=failure))
            else:
                content = f"{summary['sha256']}-{read_method(file, self.settings)[1]}"
                same_as = copies[file][summary["sha256"]] if summary["tables"] is None else None
                tables = summary["tables"] or ()
                read.append(NewFile(file.name, version.stamp, places_of(file), content, tables, same_as=same_as))
        return read

    def _is_small(self, size: int | None) -> bool:
        return size is not None and size <= min(_BATCH_BYTES, self.settings.max_file_bytes)

    def _possible_copies(self, file: File, namesakes: Mapping[str, list[IndexedFile]]) -> dict[str, str]:
        """Return stored files, by hash, that this one may equal because it was only touched, moved or copied."""
        variant = read_method(file, self.settings)[1]
        others = namesakes.get(posixpath.basename(file.name), [])[:_MOST_NAMESAKES]
        candidates = [*others, *filter(None, [self.stored.get(file.name)])]
        return {other.content[:64]: other.path for other in candidates if other.content.endswith(variant)}

    async def _summarize_small(self, copies: Mapping[File, Mapping[str, str]]) -> dict[File, FileSummary | None]:
        """Return the summaries of small files. If one of them ends the job there are none, and each is tried alone."""
        if not copies:
            return {}
        settings = self.settings
        files = [
            SmallFile(path=str(file.path), method=read_method(file, settings)[0], known=list(known))
            for file, known in copies.items()
        ]
        request = SummarizeFilesRequest(files=files, share_values=settings.share_values)
        seconds = min(settings.read_timeout, _BATCH_SECONDS)
        try:
            reply = await self.pool.run(Job(SUMMARIZE_FILES, request, settings.worker_memory, seconds, ""))
        except TablehitError:
            return {}
        return dict(zip(copies, reply["files"], strict=True))

    async def _summarize_through_loader(self, file: File, size: int | None) -> FileSummary:
        settings = self.settings
        if size and size > settings.max_file_bytes:  # not worth fetching
            limit = f"the limit is {settings.max_file_bytes:,} (max_file_bytes)"
            raise TablehitError("limit_exceeded", f"it has {size:,} bytes, and {limit}.")

        async def summarize(stale: str | None) -> FileSummary:
            entry = await self.loader.entry(file, settings, lambda _: None, damaged=bool(stale))
            path = str(self.loader.cache.path("tables", entry))
            request = SummarizeEntryRequest(entry=path, share_values=settings.share_values)
            late = f"indexing it took more than {settings.read_timeout:g} s (read_timeout)."
            job = Job(SUMMARIZE_ENTRY, request, settings.worker_memory, settings.read_timeout, late)
            self.loader.in_use[entry] += 1
            try:
                return await self.pool.run(job)
            finally:
                self.loader.in_use -= Counter([entry])

        return await retry_if_stale(summarize)


def _batches(files: Mapping[str, FileVersion]) -> Iterator[list[str]]:
    """Yield the paths in batches, each small in files and in bytes, or of one large file."""
    batch, size = list[str](), 0
    for path, version in files.items():
        if batch and (len(batch) == _BATCH_FILES or size + (version.size or 0) > _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(path)
        size += version.size or 0
    if batch:
        yield batch
