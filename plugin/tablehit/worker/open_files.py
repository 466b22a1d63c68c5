"""The cache files that this worker has mapped, kept between jobs while they stay as they were and there is room."""

import gc
import os
from collections import OrderedDict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from tablehit.common.protocol import StaleEntryError
from tablehit.common.protocol.wire import JobFile
from tablehit.common.restriction import Access
from tablehit.common.table_names import TableName
from tablehit.errors import TablehitError
from tablehit.worker import cache_format
from tablehit.worker.catalog import Catalog, CatalogFile
from tablehit.worker.catalog.named import Cut
from tablehit.worker.tables import ParsedFile

if TYPE_CHECKING:
    from tablehit.worker.catalog.restricting import Restricted

_MOST_CATALOGS = 32
_HEAP_SHARE = 8
"""What is kept for later jobs may take one part in so many of the worker's memory."""
_BYTES_A_COLUMN = 3000
"""About what Python's objects take for each column of a mapped table."""


class _Mapped(NamedTuple):
    identity: tuple[int, int, int] | None
    parsed: ParsedFile
    overhead: int
    """The memory that it takes outside of Arrow."""
    restricted: "dict[Access, Restricted]"
    """What recent askers may see of it, the latest last."""


def _identity(path: str) -> tuple[int, int, int] | None:
    """Return what changes when an entry is replaced, but not when it is merely used."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a series has thousands, and making a Path takes longer)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class OpenFiles:
    """The most recently used cache entries, and the catalogs that were made of them."""

    def __init__(self) -> None:
        self._files: OrderedDict[str, _Mapped] = OrderedDict()
        self._catalogs: list[tuple[Sequence[JobFile], list[ParsedFile], Catalog]] = []
        self._mapped_bytes = self._overhead = 0

    def parsed(self, path: str, *, verify: bool = True) -> ParsedFile:
        """Return the tables of the entry at `path`, mapping it if it is new or has changed.

        That is checked on every use: touching the map of a file that was cut short would end the process.
        """
        identity, mapped = _identity(path), self._files.get(path)
        if mapped is None or mapped.identity != identity:
            self._drop([path] if mapped else [])
            parsed = cache_format.load(Path(path), verify=verify)
            overhead = _BYTES_A_COLUMN * sum(len(table.columns) + 5 for table in parsed.tables)
            mapped = self._files[path] = _Mapped(identity, parsed, overhead, {})
            self._count(mapped, +1)
        self._files.move_to_end(path)
        return mapped.parsed

    def can_map(self, path: str) -> bool:
        """Return whether the entry at `path` is there and whole."""
        try:
            self.parsed(path)
        except StaleEntryError:
            return False
        return True

    def catalog(self, files: Sequence[JobFile]) -> Catalog:
        """Return the catalog of a job's files."""
        contents = [self.parsed(file["entry"]) for file in files]
        known = next((each for each in self._catalogs if each[1] == contents and each[0] == files), None)
        known = known or (files, contents, self._new_catalog(files))
        self._catalogs = [known, *(each for each in self._catalogs if each is not known)][:_MOST_CATALOGS]
        return known[2]

    def unmap(self, prefixes: Collection[str]) -> None:
        """Let go of entries whose names start so, and of those that were deleted or changed."""
        lengths, wanted = set(map(len, prefixes)), set(prefixes)
        self._drop(
            [
                path
                for path, mapped in self._files.items()
                if any(Path(path).name[:length] in wanted for length in lengths) or _identity(path) != mapped.identity
            ]
        )
        gc.collect()  # a query's tree has cycles, and holds its tables

    def make_room(self, memory: int, keep: Iterable[str]) -> None:
        """Let go of the least recently used entries, but not those in `keep`, until the rest suit the memory cap.

        Profiles and stacked series go with their files. Arrow's count of its allocations measures them.
        """

        def is_full() -> bool:
            return self._mapped_bytes > memory or pa.total_allocated_bytes() + self._overhead > memory // _HEAP_SHARE

        if not is_full():
            return
        kept = set(keep)
        others = [path for path in self._files if path not in kept]
        while others and is_full():
            older = (len(others) + 3) // 4
            self._drop(others[:older])
            del others[:older]
            gc.collect()
        if is_full() and len(self._catalogs) > 1:
            del self._catalogs[1:]
            for mapped in self._files.values():
                mapped.restricted.clear()
            gc.collect()

    def _new_catalog(self, files: Sequence[JobFile]) -> Catalog:
        catalog = Catalog(map(self._catalog_file, files))
        if not catalog.tables and any("access" in file for file in files):
            raise TablehitError(
                "access_denied", "This user may see no table here: each lacks a column of the access rule."
            )
        return catalog

    def _catalog_file(self, file: JobFile) -> CatalogFile:
        """Return a mapped file as its asker may see it. This is the one place where access is applied."""
        mapped, names = self._files[file["entry"]], [TableName(*name) for name in file.get("table_names", ())]
        whole = CatalogFile(file["name"], mapped.parsed, file.get("location", ""), names)
        if "access" not in file:
            return whole
        from tablehit.worker.catalog.restricting import restrict  # other questions start sooner without it

        access, known = Access(**file["access"]), mapped.restricted
        visible = known[access] = known.pop(access) if access in known else restrict(mapped.parsed, access)
        if len(known) > _MOST_CATALOGS:
            del known[next(iter(known))]
        cuts = [Cut(table, access) for table in visible.wholes]
        return whole._replace(parsed=visible.parsed, cuts=cuts, sheets=[table.sheet for table in mapped.parsed.tables])

    def _drop(self, paths: list[str]) -> None:
        gone = set()
        for path in paths:
            mapped = self._files.pop(path)
            self._count(mapped, -1)
            gone.add(mapped.parsed)
        self._catalogs = [each for each in self._catalogs if not gone or gone.isdisjoint(each[1])]

    def _count(self, mapped: _Mapped, sign: int) -> None:
        self._mapped_bytes += sign * (mapped.identity[1] if mapped.identity else 0)
        self._overhead += sign * mapped.overhead
