"""From files to their entries in the cache: each content is read once, however many ask for it."""

import asyncio
import hashlib
import os
import stat
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from tablehit.common.event_loop import call_host, in_thread
from tablehit.common.file_stamp import stamp
from tablehit.common.protocol import HUGE_FILE
from tablehit.common.protocol.read import READ, UNMAP, ReadMethod, ReadReply, ReadRequest
from tablehit.errors import TablehitError
from tablehit.files import File, describe_fetch_error
from tablehit.options import ReadLimits
from tablehit.pool.pool import Job, Pool
from tablehit.progress import OnProgress, Progress
from tablehit.settings import Settings
from tablehit.storage.cache import Cache, digest
from tablehit.storage.reader_version import reader_version
from tablehit.storage.stale import retry_if_stale

_MEMORY_PER_BYTE = 6
_EARLIER_CONTENTS = 100
_UNMAP_SECONDS = 5


@dataclass(frozen=True)
class _Reading:
    """One file to be read under one set of settings."""

    file: File
    settings: Settings
    progress: OnProgress
    method: ReadMethod
    variant: str


class Loader:
    """Has workers read files into the cache, from one event loop.

    An entry's name is the content's SHA-256, a dash, and a digest of how it was read.
    """

    def __init__(self, cache: Cache, pool: Pool) -> None:
        self.cache, self._pool = cache, pool
        self._reads: dict[tuple[str, str], asyncio.Task[str]] = {}
        self.in_use: Counter[str] = Counter()
        """How many open file sets hold each entry, which no sweep then removes."""

    async def entry(self, file: File, settings: Settings, progress: OnProgress, *, damaged: bool = False) -> str:
        """Return the name of the file's entry, reading the file if there is none or it is `damaged`."""
        reading = _Reading(file, settings, progress, *read_method(file, settings))
        try:
            return f"{await self._content(reading, damaged)}-{reading.variant}"
        except TablehitError as error:
            raise TablehitError(error.code, f"{file.label}: {error}", f"{file.label}: {error.redacted}") from error

    async def forget(self, files: list[File], settings: Settings) -> None:
        """Remove from the cache all that these files hold or have held, whether or not they still exist.

        A read under way is waited for.
        """
        places = set(map(place_of, files))
        if reads := [task for (place, _), task in self._reads.items() if place in places]:
            await asyncio.wait(reads)
        hashes = {sha256 for place in places for sha256 in self._past_contents(place)}
        for file in files:
            if file.data is not None:
                hashes.add(await _sha256(file.data))
            elif file.path:
                with suppress(OSError):
                    hashes.update([await in_thread(_sha256_of_file, file.path)] if file.path.is_file() else [])
        await self._unmap(list(hashes), settings)
        await in_thread(self.cache.forget, hashes)

    async def clear(self, settings: Settings) -> None:
        """Empty the cache."""
        await self._unmap([""], settings)
        await in_thread(self.cache.clear)

    async def tidy(self) -> None:
        """Sweep the cache if that is due."""
        if self.cache.sweep_due():
            await in_thread(self.cache.sweep, self.in_use)

    def _past_contents(self, place: str) -> list[str]:
        """Return the hashes of what was read from a path or storage key, the latest first."""
        return list((self.cache.get("refs", place) or {}).get("hashes", ()))

    async def _unmap(self, prefixes: list[str], settings: Settings) -> None:
        """Have idle workers let go of entries. Windows cannot delete a mapped file, and elsewhere it keeps its room."""
        await self._pool.run_on_idle(Job(UNMAP, {"prefixes": prefixes}, settings.worker_memory, _UNMAP_SECONDS, ""))

    async def _content(self, reading: _Reading, damaged: bool) -> str:
        """Return the hash of the file's content, once its entry is there."""
        file = reading.file
        known: str | None = None
        version: object = None
        if file.data is not None:
            _check_size(len(file.data), reading.settings)
            version = known = await _sha256(file.data)
        elif (version := _version(file, reading.settings)) is not None:
            ref = self.cache.get("refs", place_of(file))
            known = ref["hashes"][0] if ref and ref["version"] == version else None
        if known and not damaged and self.cache.use("tables", f"{known}-{reading.variant}"):
            return known

        key = place_of(file), digest(id(file) if version is None else version, reading.variant)
        if key not in self._reads:
            self._reads[key] = asyncio.create_task(self._read(reading, version))
            self._reads[key].add_done_callback(
                lambda task: (self._reads.pop(key), task.cancelled() or task.exception())
            )
        reading.progress(Progress("reading", f"Reading {file.name}"))
        return await asyncio.shield(self._reads[key])  # a read outlives the question that started it

    async def _read(self, reading: _Reading, version: object) -> str:
        """Have a worker read the file, note where its content came from, and return the content's hash."""
        file, settings = reading.file, reading.settings
        data = b"" if file.path else file.data if file.data is not None else await _load(file, settings)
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
            next_memory=settings.worker_memory,
            memory=settings.worker_memory + _MEMORY_PER_BYTE * size,
            seconds=settings.read_timeout,
            timeout_message=f"reading it took more than {settings.read_timeout:g} s (read_timeout).",
            blob=data,
        )
        if size >= HUGE_FILE:
            self._pool.start_spare()
        reply = await retry_if_stale(lambda _: self._run_read(job))
        sha256 = reply["sha256"]
        self.cache.touch("tables", f"{sha256}-{reading.variant}")
        if reply["written"]:
            self.cache.grew(reply["written"])
        if file.path or file.key is not None:
            hashes = list(dict.fromkeys([sha256, *self._past_contents(place_of(file))]))[:_EARLIER_CONTENTS]
            self.cache.put(
                "refs", place_of(file), {"version": reply["stamp"] if file.path else version, "hashes": hashes}
            )
        return sha256

    async def _run_read(self, job: Job[ReadRequest, ReadReply]) -> ReadReply:
        """Run a read job, after making its folder again if the cache was deleted."""
        try:
            self.cache.prepare("tables")
        except OSError as error:
            raise TablehitError("write_failed", f"the cache cannot be written ({error.strerror}).") from None
        return await self._pool.run(job)


def read_method(file: File, settings: Settings) -> tuple[ReadMethod, str]:
    """Return how a file is read, and the digest of that and of the reader's version, which ends its entry's name."""
    options = file.options
    if options.hidden_sheets is None and settings.hidden_sheets:
        options = replace(options, hidden_sheets=True)
    limits = ReadLimits(max_file_bytes=settings.max_file_bytes, max_columns=settings.max_columns)
    method = ReadMethod(suffix=PurePath(file.name).suffix.lower(), options=vars(options), limits=vars(limits))
    return method, digest(reader_version(), method)[:16]


def place_of(file: File) -> str:
    """Return the name of the record about the file's path or storage key."""
    return digest(file.path and os.path.realpath(file.path), file.key)


def _version(file: File, settings: Settings) -> object:
    """Return what changes whenever the content does, as JSON data; None if there is no such thing."""
    if file.path is None:
        return None if file.key is None or file.version is None else str(file.version)
    try:
        status = file.path.stat()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise TablehitError("file_not_found", "there is no such file. Check the path.") from None
    except OSError as error:
        raise TablehitError("file_unavailable", f"it cannot be opened ({error.strerror}).") from None
    if not stat.S_ISREG(status.st_mode):
        raise TablehitError("file_unreadable", "it is a folder, pipe or device. Name a file.")
    _check_size(status.st_size, settings)
    return stamp(status)


async def _load(file: File, settings: Settings) -> bytes:
    """Fetch a file with the host's own function."""
    if file.load is None:
        raise TablehitError("file_unavailable", "it is not in the cache, and has no load function.")
    try:
        async with asyncio.timeout(settings.read_timeout):
            data = await call_host(file.load)
    except Exception as error:
        raise TablehitError("file_unavailable", describe_fetch_error(error)) from error
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TablehitError("file_unavailable", f"its load function returned {type(data).__name__}, not bytes.")
    _check_size(len(data), settings)
    return bytes(data)


def _check_size(size: int, settings: Settings) -> None:
    if size > settings.max_file_bytes:
        message = f"it has {size:,} bytes, and the limit is {settings.max_file_bytes:,} (max_file_bytes)."
        raise TablehitError("limit_exceeded", message)


async def _sha256(data: bytes) -> str:
    hashed = hashlib.sha256(data) if len(data) < 1 << 20 else await in_thread(hashlib.sha256, data)
    return hashed.hexdigest()


def _sha256_of_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
