"""The cache files that this worker has mapped, kept between jobs while they stay as they were."""

from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

from tablehit.common.protocol import StaleEntryError
from tablehit.worker import cache_format
from tablehit.worker.catalog import Catalog
from tablehit.worker.tables import ParsedFile

_MOST_FILES = 64
_MOST_CATALOGS = 32


def _identity(path: str) -> tuple[int, int, int] | None:
    """Return what changes when an entry is replaced, but not when it is merely used."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class OpenFiles:
    """The most recently used cache entries, and the catalogs that were made of them."""

    def __init__(self) -> None:
        self._files: OrderedDict[str, tuple[object, ParsedFile]] = OrderedDict()
        self._catalogs: OrderedDict[tuple[tuple[str, ParsedFile], ...], Catalog] = OrderedDict()

    def parsed(self, path: str, *, verify: bool = True) -> ParsedFile:
        """Return the tables of the entry at `path`, mapping it if it is new or has changed.

        That is checked on every use: touching the map of a file that was cut short would end the process.
        """
        identity = _identity(path)
        if path not in self._files or self._files[path][0] != identity:
            self.unmap()
            self._files[path] = identity, cache_format.load(Path(path), verify=verify)
        self._files.move_to_end(path)
        return self._files[path][1]

    def can_map(self, path: str) -> bool:
        """Return whether the entry at `path` is there and whole."""
        try:
            self.parsed(path)
        except StaleEntryError:
            return False
        return True

    def catalog(self, files: Sequence[tuple[str, str]]) -> Catalog:
        """Return the catalog of `files`, which are pairs of a name and an entry's path."""
        key = tuple((name, self.parsed(path)) for name, path in files)
        catalog = self._catalogs[key] = self._catalogs.pop(key) if key in self._catalogs else Catalog(list(key))
        if len(self._catalogs) > _MOST_CATALOGS:
            self._catalogs.popitem(last=False)
        return catalog

    def unmap(self, prefixes: tuple[str, ...] = ()) -> None:
        """Let go of entries whose names start so, those deleted or changed, and the oldest if there are too many."""
        recent = [item for item in self._files.items() if not Path(item[0]).name.startswith(prefixes)][-_MOST_FILES:]
        self._files = OrderedDict((path, held) for path, held in recent if _identity(path) == held[0])
        parsed_files = {parsed for _, parsed in self._files.values()}
        self._catalogs = OrderedDict(
            (key, catalog)
            for key, catalog in self._catalogs.items()
            if all(parsed in parsed_files for _, parsed in key)
        )
