"""From files to their entries in the cache: each content is read once, however many ask for it."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

from tablehit.common.event_loop import in_thread
from tablehit.common.protocol import HUGE_FILE
from tablehit.common.protocol.read import READ, UNMAP, ReadMethod, ReadReply, ReadRequest
from tablehit.errors import TablehitError
from tablehit.files import File
from tablehit.pool.pool import Job, Pool
from tablehit.progress import OnProgress, Progress
from tablehit.settings import Settings
from tablehit.storage import sources
from tablehit.storage.cache import Cache, digest
from tablehit.storage.leases import Leases
from tablehit.storage.reviews import ReviewStore
from tablehit.storage.sources import Version, place_of, places_of, read_method
from tablehit.storage.stale import retry_if_stale

_MEMORY_PER_BYTE = 6
_EARLIER_CONTENTS = 100
"""When a place has had twice as many contents, the older ones are forgotten."""
_UNMAP_SECONDS = 5
_TOUCH_SECONDS = 30
"""For how long after the cache was told that an entry is in use it need not be told again."""
_MOST_RECENT = 50_000


@dataclass(frozen=True)
class _Reading:
    """One file to be read under one set of settings."""

    file: File
    settings: Settings
    progress: OnProgress
    method: ReadMethod
    variant: str


class _Recent(NamedTuple):
    """The entry that a file had at a version."""

    version: Version
    entry: str
    reviews: int
    """When the cache's reviews had last changed."""
    touched: float


class Loader:
    """Has workers read files into the cache, from one event loop.

    An entry's name is the content's SHA-256, a dash, and a digest of how it was read.
    """

    def __init__(self, cache: Cache, pool: Pool) -> None:
        self.cache, self._pool = cache, pool
        self.reviews = ReviewStore(cache)
        self._reads: dict[tuple[str, str], asyncio.Task[tuple[str, Version]]] = {}
        self._recent: dict[object, _Recent] = {}
        self._forgotten: list[tuple[float, set[str]]] = []
        self.in_use: Counter[str] = Counter()
        """How many holders in this process each of an index's entries has. No sweep removes those."""
        self.leases = Leases(cache.root)
        """The same for the tables of open file sets, in any process."""
        self.file_counts: dict[int, int] = {}
        """What long lists of files count as against `max_files`, by a hash of their names and entries."""

    def recent_entries(self, files: list[File], settings: Settings) -> dict[File, str]:
        """Return the entry of each file that is unchanged since this process last used it. Each takes one stat."""
        found, now, reviews = {}, time.monotonic(), self.cache.last_change("reviews")
        for file in files:
            key = file.path, file.key, read_method(file, settings)[1]
            recent = self._recent.get(key) if file.data is None else None
            with suppress(TablehitError):
                if recent and recent.reviews == reviews and recent.version == sources.stated_version(file, settings):
                    if now - recent.touched > min(_TOUCH_SECONDS, settings.cache_seconds / 10):
                        if not (self.cache.use("tables", recent.entry) and self.cache.use("refs", place_of(file))):
                            continue
                        self._recent[key] = recent._replace(touched=now)
                    found[file] = recent.entry
        return found

    async def entry(self, file: File, settings: Settings, progress: OnProgress, *, damaged: bool = False) -> str:
        """Return the name of the file's entry, with any reviewed layouts. A missing or `damaged` one is made."""
        reading = _Reading(file, settings, progress, *read_method(file, settings))
        reviews = self.cache.last_change("reviews")
        try:
            sha256, version = await self._content(reading, damaged)
            entry = await self._reviewed_entry(reading, sha256, damaged) or f"{sha256}-{reading.variant}"
        except TablehitError as error:
            raise TablehitError(error.code, f"{file.label}: {error}", f"{file.label}: {error.redacted}") from error
        if version is not None and file.data is None:
            if len(self._recent) >= _MOST_RECENT:
                self._recent.clear()
            self._recent[file.path, file.key, reading.variant] = _Recent(version, entry, reviews, time.monotonic())
        return entry

    async def forget(self, files: list[File], settings: Settings) -> None:
        """Remove from the cache all that these files hold or have held, whether or not they still exist.

        A read under way is waited for. A question under way fails, rather than put anything back.
        """
        hashes = await in_thread(sources.sha256_of_files, [file.path for file in files if file.path])
        hashes.update([await sources.sha256_of(file.data) for file in files if file.data is not None])
        places = {place for file in files for place in (place_of(file), *places_of(file))}
        if reads := [task for (place, _), task in self._reads.items() if place in places]:
            await asyncio.wait(reads)
        hashes.update(sha256 for place in places for sha256 in self._past_contents(place))
        now = time.monotonic()
        self._forgotten = [*(each for each in self._forgotten if now - each[0] < settings.cache_seconds), (now, hashes)]
        self._recent = {key: recent for key, recent in self._recent.items() if recent.entry[:64] not in hashes}
        if reads := [task for (place, _), task in self._reads.items() if place in places]:  # begun meanwhile
            await asyncio.wait(reads)
        await self._unmap(list(hashes), settings)
        await in_thread(self.cache.forget, hashes)

    def was_forgotten(self, entries: Iterable[str], since: float) -> bool:
        """Return whether the content of any of these entries was forgotten after that time."""
        if not self._forgotten or self._forgotten[-1][0] < since:
            return False
        held = {entry[:64] for entry in entries}
        return any(when >= since and not held.isdisjoint(hashes) for when, hashes in self._forgotten)

    async def clear(self, settings: Settings) -> None:
        """Empty the cache."""
        self._recent.clear()
        await self._unmap([""], settings)
        await in_thread(self.cache.clear)

    async def tidy(self) -> None:
        """Sweep the cache if that is due."""
        if self.cache.sweep_due():
            await in_thread(self.cache.sweep, self.in_use, self.leases)

    def _past_contents(self, place: str) -> list[str]:
        """Return the hashes of what was read from a path or storage key, the latest first, however long ago."""
        return list((self.cache.peek("refs", place) or {}).get("hashes", ()))

    async def _unmap(self, prefixes: list[str], settings: Settings) -> None:
        """Have idle workers let go of entries. Windows cannot delete a mapped file, and elsewhere it keeps its room."""
        await self._pool.run_on_idle(Job(UNMAP, {"prefixes": prefixes}, settings.worker_memory, _UNMAP_SECONDS, ""))

    async def _reviewed_entry(self, reading: _Reading, sha256: str, damaged: bool) -> str | None:
        """Return the entry of that content as read with its reviewed layouts, if it has any that apply."""
        if not (options := self.reviews.applied(sha256, reading.file.options)):
            return None
        file = copy(reading.file)
        file.options = options
        reviewed = _Reading(file, reading.settings, reading.progress, *read_method(file, reading.settings))
        try:
            found, _ = await self._content(reviewed, damaged)
        except TablehitError as error:
            if error.code != "invalid_argument":  # `types` may name a column that the review renames
                raise
            return None
        return f"{sha256}-{reviewed.variant}" if found == sha256 else None  # the file may have changed meanwhile

    async def _content(self, reading: _Reading, damaged: bool) -> tuple[str, Version]:
        """Return the hash of the file's content and the version that has it, once its entry is there."""
        file, place = reading.file, place_of(reading.file)
        known: str | None = None
        version: Version
        if file.data is not None:
            sources.check_size(len(file.data), reading.settings)
            version = known = await sources.sha256_of(file.data)
        elif (version := sources.stated_version(file, reading.settings)) is not None:
            ref = self.cache.get("refs", place)
            known = ref["hashes"][0] if ref and ref["version"] == version else None
        if known and not damaged and self.cache.use("tables", f"{known}-{reading.variant}"):
            if file.data is not None and file.key is not None and known not in self._past_contents(place):
                await self._record(reading, version, known)
            return known, version

        key = place, digest(id(file) if version is None else version, reading.variant)
        if key not in self._reads:
            self._reads[key] = asyncio.create_task(self._read(reading, version))
            self._reads[key].add_done_callback(
                lambda task: (self._reads.pop(key), task.cancelled() or task.exception())
            )
        reading.progress(Progress("reading", f"Reading {file.name}"))
        return await asyncio.shield(self._reads[key])  # a read outlives the question that started it

    async def _read(self, reading: _Reading, version: Version) -> tuple[str, Version]:
        """Have a worker read the file, note where its content came from, and return as `_content` does."""
        file, settings = reading.file, reading.settings
        data = b"" if file.path else file.data if file.data is not None else await sources.fetch(file, settings)
        size = version[2] if isinstance(version, list) else len(data)
        request: ReadRequest = {
            "path": str(file.path) if file.path else None,
            "sha256": str(version) if file.data is not None else None,
            "method": reading.method,
            "variant": reading.variant,
            "folder": str(self.cache.root / "tables"),
        }
        job = Job(
            READ,
            request,
            memory=settings.worker_memory + _MEMORY_PER_BYTE * size,
            next_memory=settings.worker_memory,
            seconds=settings.read_timeout,
            timeout_message=f"reading it took more than {settings.read_timeout:g} s (read_timeout).",
            blob=data,
        )
        if size >= HUGE_FILE:
            self._pool.start_spare()
        reply = await retry_if_stale(lambda _: self._run_read(job))
        sha256, version = reply["sha256"], reply["stamp"] if file.path else version
        self.cache.touch("tables", f"{sha256}-{reading.variant}")
        if reply["written"]:
            self.cache.grew(reply["written"])
        await self._record(reading, version, sha256)
        return sha256, version

    async def _record(self, reading: _Reading, version: Version, sha256: str) -> None:
        """Write down that the file has this content, under each name that `forget` may look for it by."""
        for number, place in enumerate(places_of(reading.file)):
            hashes = list(dict.fromkeys([sha256, *self._past_contents(place)]))
            if len(hashes) > 2 * _EARLIER_CONTENTS:
                await in_thread(self.cache.forget, set(hashes[_EARLIER_CONTENTS:]))
                del hashes[_EARLIER_CONTENTS:]
            self.cache.put("refs", place, {"version": None if number else version, "hashes": hashes})

    async def _run_read(self, job: Job[ReadRequest, ReadReply]) -> ReadReply:
        """Run a read job, after making its folder again if the cache was deleted."""
        try:
            self.cache.prepare("tables")
        except OSError as error:
            raise TablehitError("write_failed", f"the cache cannot be written ({error.strerror}).") from None
        return await self._pool.run(job)
