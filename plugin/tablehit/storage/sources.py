"""What the host can learn of a file without a worker: how it is to be read, where it is, and whether it changed."""

import asyncio
import hashlib
import os
import stat
from contextlib import suppress
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

from tablehit.common.event_loop import call_host, in_thread
from tablehit.common.file_stamp import stamp
from tablehit.common.protocol.read import ReadMethod
from tablehit.errors import TablehitError
from tablehit.files import File, describe_fetch_error
from tablehit.options import ReadLimits, ReadOptions
from tablehit.settings import Settings
from tablehit.storage.cache import digest
from tablehit.storage.reader_version import reader_version

Version = list[int] | str | None
"""What changes whenever a file's content does: its stamp, the hash of its bytes, or the version of its key."""

_NO_OPTIONS = ReadOptions()


def read_method(file: File, settings: Settings) -> tuple[ReadMethod, str]:
    """Return how a file is read, and the digest of that and of the reader's version, which ends its entry's name."""
    suffix = os.path.splitext(file.name)[1].lower()  # noqa: PTH122 (a series has thousands, and a Path takes longer)
    facts = suffix, settings.hidden_sheets, settings.share_values, settings.max_file_bytes, settings.max_columns
    return _usual_method(*facts) if file.options == _NO_OPTIONS else _method(file.options, *facts)


def _method(
    options: ReadOptions, suffix: str, hidden_sheets: bool, share_values: bool, max_file_bytes: int, max_columns: int
) -> tuple[ReadMethod, str]:
    if options.hidden_sheets is None and hidden_sheets:
        options = replace(options, hidden_sheets=True)
    if options.anonymous_headers is None and not share_values:
        options = replace(options, anonymous_headers=True)
    limits = ReadLimits(max_file_bytes=max_file_bytes, max_columns=max_columns)
    method = ReadMethod(suffix=suffix, options=asdict(options), limits=asdict(limits))
    return method, digest(reader_version(), method)[:16]


@lru_cache(maxsize=64)
def _usual_method(suffix: str, hidden: bool, share_values: bool, size: int, columns: int) -> tuple[ReadMethod, str]:
    return _method(_NO_OPTIONS, suffix, hidden, share_values, size, columns)


def place_of(file: File) -> str:
    """Return the name of the record about the file's path or storage key.

    A file that has only a `load` function is known by its name, as nothing else could find its tables again.
    """
    return digest(file.path, file.key, file.name if file.load and file.key is None else None)


def places_of(file: File) -> list[str]:
    """Return the names of all records by which `forget` may look for the file: also where a link leads, and its key."""
    if not file.path:
        return [place_of(file)] if file.load or file.key is not None else []
    paths = (file.path, os.path.normpath(file.path), os.path.realpath(file.path))
    places = [place_of(file), *(digest(path, None, None) for path in paths)]
    return list(dict.fromkeys(places if file.key is None else [*places, digest(None, file.key, None)]))


def stated_version(file: File, settings: Settings) -> Version:
    """Return the version of a file that is on disk or in storage; None if it has none."""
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
    check_size(status.st_size, settings)
    return stamp(status)


async def fetch(file: File, settings: Settings) -> bytes:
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
    check_size(len(data), settings)
    return bytes(data)


def check_size(size: int, settings: Settings) -> None:
    if size > settings.max_file_bytes:
        message = f"it has {size:,} bytes, and the limit is {settings.max_file_bytes:,} (max_file_bytes)."
        raise TablehitError("limit_exceeded", message)


async def sha256_of(data: bytes) -> str:
    hashed = hashlib.sha256(data) if len(data) < 1 << 20 else await in_thread(hashlib.sha256, data)
    return hashed.hexdigest()


def sha256_of_files(paths: list[Path]) -> set[str]:
    """Return the hashes of those of the files that can be read."""
    hashes = set()
    for path in paths:
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as stream:
                    hashes.add(hashlib.file_digest(stream, "sha256").hexdigest())
    return hashes
