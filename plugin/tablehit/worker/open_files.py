"""The cache files that this worker has mapped, kept between jobs while they stay as they were."""

from collections import OrderedDict
from pathlib import Path

from tablehit.common.protocol import StaleEntryError
from tablehit.worker import cache_format
from tablehit.worker.catalog import Catalog
from tablehit.worker.tables import Book

_BOOKS = 64
_CATALOGS = 32


def _identity(path: str) -> tuple[int, int, int] | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


class Shelf:
    def __init__(self) -> None:
        self._books: OrderedDict[str, tuple[object, Book]] = OrderedDict()
        self._catalogs: OrderedDict[tuple[tuple[str, Book], ...], Catalog] = OrderedDict()

    def book(self, path: str, *, verify: bool = True) -> Book:
        """Checked on every use: touching the map of a file that was cut short would end the process."""
        identity = _identity(path)
        if path not in self._books or self._books[path][0] != identity:
            self.release()
            self._books[path] = identity, cache_format.load(Path(path), verify=verify)
        self._books.move_to_end(path)
        return self._books[path][1]

    def holds(self, path: str) -> bool:
        try:
            self.book(path)
        except StaleEntryError:
            return False
        return True

    def catalog(self, files: list[list[str]]) -> Catalog:
        """`files` are pairs of a name and a cache file."""
        key = tuple((name, self.book(path)) for name, path in files)
        catalog = self._catalogs[key] = self._catalogs.pop(key) if key in self._catalogs else Catalog(list(key))
        if len(self._catalogs) > _CATALOGS:
            self._catalogs.popitem(last=False)
        return catalog

    def release(self, starts: tuple[str, ...] = ()) -> None:
        """Unmaps files whose names start so, those deleted or changed, and the oldest beyond the shelf's size."""
        recent = [item for item in self._books.items() if not Path(item[0]).name.startswith(starts)][-_BOOKS:]
        self._books = OrderedDict((path, held) for path, held in recent if _identity(path) == held[0])
        books = {book for _, book in self._books.values()}
        self._catalogs = OrderedDict(
            (key, catalog) for key, catalog in self._catalogs.items() if all(book in books for _, book in key)
        )
