"""The read job: from a file's bytes to its entry in the cache."""

import hashlib
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from tablehit.common.file_stamp import FINE_TICK, seconds_unsettled, stamp
from tablehit.common.protocol import HUGE_FILE, StaleEntryError
from tablehit.common.protocol.read import ReadMethod, ReadReply, ReadRequest
from tablehit.errors import TablehitError
from tablehit.options import ReadLimits, ReadOptions
from tablehit.worker import cache_format
from tablehit.worker.open_files import OpenFiles
from tablehit.worker.tables import ParsedFile, Table

_TRIES = 3
_LARGE_FILE = 8 << 20


def read_file(request: ReadRequest, data: bytes, open_files: OpenFiles) -> ReadReply:
    """Read a file, or `data`, into its cache entry, unless that content is there already."""
    method = request["method"]
    limits = ReadLimits(**method["limits"])
    data, trusted_stamp = read_stable(Path(request["path"]), limits) if request["path"] else (data, None)
    folder, variant = Path(request["folder"]), request["variant"]
    size, written, held = len(data), 0, [data]
    del data  # so that `_parse_held` can hand over the last reference

    with ThreadPoolExecutor(1) as thread:
        hashing = thread.submit(lambda data: request["sha256"] or hashlib.sha256(data).hexdigest(), held[0])
        # Content that no entry can hold is parsed while it is hashed.
        tables = (
            _parse_held(held, method)
            if size > _LARGE_FILE and not cache_format.may_hold(folder, variant, size)
            else None
        )
        sha256 = hashing.result()
    entry = folder / f"{sha256}-{variant}"
    if not open_files.can_map(str(entry)):
        parsed = ParsedFile(sha256, size, tables or _parse_held(held, method))
        try:
            cache_format.save(parsed, entry)
            written = entry.stat().st_size
        except FileNotFoundError:  # the cache was deleted or cleared meanwhile
            raise StaleEntryError(str(entry)) from None
        except OSError as error:
            message = f"its tables cannot be written to the cache ({error.strerror}). Free some space or set cache_dir."
            raise TablehitError("write_failed", message) from None
        open_files.parsed(str(entry), verify=False)
    return {"sha256": sha256, "stamp": trusted_stamp, "written": written}


def parse(data: bytes, method: ReadMethod) -> list[Table]:
    """Return the tables in a file's bytes."""
    return _parse_held([data], method)


def _parse_held(held: list[bytes], method: ReadMethod) -> list[Table]:
    """Take a file's bytes out of `held` and parse them, so that the reader can free them as soon as it is done."""
    from tablehit.worker.reading import read_tables  # a worker starts sooner without it

    options, limits = ReadOptions(**method["options"]), ReadLimits(**method["limits"])
    with _allocator_for(len(held[0])):
        return read_tables(held.pop(), method["suffix"], options, limits)


@contextmanager
def _allocator_for(size: int) -> Iterator[None]:
    """Use the best Arrow allocator for a file's size.

    mimalloc reads a large file a tenth sooner, but for a huge one would hold too much memory.
    """
    usual = pa.default_memory_pool()
    if _LARGE_FILE < size < HUGE_FILE and "mimalloc" in pa.supported_memory_backends():
        pa.set_memory_pool(pa.mimalloc_memory_pool())
    try:
        yield
    finally:
        pa.set_memory_pool(usual)
        if size >= HUGE_FILE:
            usual.release_unused()  # the system can then use it to buffer the entry's writing


def read_stable(path: Path, limits: ReadLimits) -> tuple[bytes, list[int] | None]:
    """Return the file as it was at one moment, never a mix of two versions, and its stamp if that can be trusted."""
    for _ in range(_TRIES):
        try:
            with path.open("rb") as stream:
                before = os.fstat(stream.fileno())
                time.sleep(min(seconds_unsettled(before), FINE_TICK))  # a writer that is still at it will show
                settled = not seconds_unsettled(before)
                data = stream.read(min(before.st_size, limits.max_file_bytes))
                if stamp(os.fstat(stream.fileno())) == stamp(before) and len(data) == before.st_size:
                    return data, stamp(before) if settled else None
        except OSError as error:
            raise TablehitError("file_unavailable", f"it cannot be opened ({error.strerror}).") from None
    raise TablehitError("file_unavailable", "it kept changing while it was read. Ask again once it is saved.")
