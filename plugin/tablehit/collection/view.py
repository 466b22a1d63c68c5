"""What a collection holds at one moment: its tables by name and by file, a search, and a listing."""

import re
import unicodedata
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property
from pathlib import PurePosixPath

from tablehit.collection.collection import Collection
from tablehit.collection.listing import Listing, TableLines
from tablehit.collection.overview import TableOverview, table_overview
from tablehit.collection.records import IndexedFile
from tablehit.collection.results import Match
from tablehit.collection.search.query import SearchQuery
from tablehit.collection.search.ranking import Find, Ranker
from tablehit.collection.store import IndexLostError
from tablehit.common.event_loop import in_thread
from tablehit.common.series import TableShape, group_tables, table_names
from tablehit.common.table_names import shared_length
from tablehit.files import File
from tablehit.results import Failure
from tablehit.storage.cache import digest

_TABLE_NAME = re.compile(
    r"""'[^']*'|--.*|(?:\b(?:from|join|pivot|unpivot|table|describe|summarize)\b|[,(.])(?:\s|--.*|/\*[^*]*\*/)*+"""
    r"""(?=(?:"(?P<quoted>(?:[^"]|"")+)"|(?P<bare>[\w$]+)))|"[^"]*\"""",
    re.IGNORECASE,
)
"""Finds a name wherever a table's may stand, and passes over strings, comments and other quoted names."""
_COMPANION = re.compile("__(rows|cells)$", re.IGNORECASE)


class CollectionView:
    """The tables of some indexed files, with each series as one. It never changes, and making it blocks.

    Names, series, ranks and listings come from `files` alone, so a view of fewer files shows no trace of the others.
    """

    def __init__(
        self,
        collection: Collection,
        files: Iterable[IndexedFile],
        closed_folders: Mapping[str, str],
        find: Find,
        rebuild: Callable[[], Awaitable["CollectionView"]],
        share_values: bool,
    ) -> None:
        self.collection, self._rebuild = collection, rebuild
        self._files = sorted(files, key=lambda file: file.path)
        self.paths = [file.path for file in self._files]
        """All the data files, readable or not."""
        self.unread = {file.path: file.failure for file in self._files if file.failure} | {
            path: Failure(code="file_unavailable", message=f"{path}: {why}")
            for path, why in sorted(closed_folders.items())
        }
        self.version = digest([(file.path, file.content[:64]) for file in self._files])
        """Changes whenever a file does, and is the same wherever the collection lies."""

        indexed = {id(table.shape): table for file in self._files for table in file.tables}
        groups = group_tables([table.shape for table in indexed.values()])
        self._groups = sorted(groups, key=lambda group: (group.shapes[0].file, group.positions[0]))
        self._table_names = table_names(self._groups)
        self._members = members = [[indexed[id(shape)] for shape in group.shapes] for group in self._groups]
        self._ranker = Ranker(members, find)
        self._lines = TableLines(self._groups, members, list(self.unread), share_values)
        self._by_name = {group.name.casefold(): at for at, group in enumerate(self._groups)}
        self._by_path: dict[str, list[int]] = {}
        for at, group in enumerate(self._groups):
            for path in group.files:
                self._by_path.setdefault(path, []).append(at)
            for name in group.table_names:
                self._by_name.setdefault(name.casefold(), at)

    def __len__(self) -> int:
        return len(self._groups)

    async def search(self, text: str, limit: int) -> list[Match]:
        """Return the tables that share words with `text`, best first."""

        def search() -> list[Match]:
            ranked = self._ranker.rank(SearchQuery.of(text), limit)
            return [self._match(at, round(score, 4), is_strong) for at, score, is_strong in ranked]

        try:
            return await in_thread(search)
        except IndexLostError:
            return await (await self._rebuild()).search(text, limit)

    def table(self, name: str) -> Match | None:
        """Return the table of this name in any case; for the name of one file's table in a series, the series."""
        at = self._by_name.get(name.casefold())
        return None if at is None else self._match(at)

    def is_whole(self, name: str) -> bool:
        """Return whether there is a table of this name, of which the asker sees all rows and columns."""
        at = self._by_name.get(name.casefold())
        return at is not None and self._lines.is_whole(at)

    def tables(self) -> list[Match]:
        """Return all the tables, in the order of their paths."""
        return list(map(self._match, range(len(self))))

    def tables_in(self, sql: str) -> list[Match]:
        """Return the tables that a query may read, going by its words alone. A worker parses it later."""
        names = (found["bare"] or (found["quoted"] or "").replace('""', '"') for found in _TABLE_NAME.finditer(sql))
        spellings = (form.casefold() for name in names for form in (name, _COMPANION.sub("", name)))
        return list(map(self._match, dict.fromkeys(self._by_name[name] for name in spellings if name in self._by_name)))

    def unread_beside(self, matches: Iterable[Match]) -> dict[str, Failure]:
        """Return the unreadable files that may belong to these series: in their folders, or named like their files."""
        paths = (
            [PurePosixPath(path) for match in matches if len(match.files) > 1 for path in match.files]
            if self.unread
            else []
        )
        folders, names = {path.parent for path in paths}, {path.name for path in paths}
        near = folders | {folder.parent for folder in folders if len(folders) > 1}
        return {
            name: failure
            for name, failure in self.unread.items()
            if (path := PurePosixPath(name)).name in names or path.parent in (near if name.endswith("/") else folders)
        }

    def tables_of(self, name: str) -> list[Match]:
        """Return the tables and series that hold the file which a search hit names."""
        return list(map(self._match, dict.fromkeys(at for p in self.locate(name) for at in self._by_path.get(p, ()))))

    def locate(self, name: str) -> list[str]:
        """Return the paths that a hit's file name may mean: those that end in the most of its folders.

        The name may be a path within the collection, a path or URL of wherever the retriever read it, or a base name.
        """
        parts = _reversed_parts(name.strip())
        agreement = {}
        for path in self._by_base_name.get(parts[0], ()):
            own = _reversed_parts(path)
            shared = shared_length([own, parts])
            agreement[path] = shared, shared == len(own)
        best = max(agreement.values(), default=None)
        return [path for path, level in agreement.items() if level == best]

    async def files(self, matches: Iterable[Match]) -> list[File]:
        """Return the files of these tables, each once. Opened, their tables have the names that they have here."""
        paths = list(dict.fromkeys(path for match in matches for path in match.files))
        files = list(map(copy, await in_thread(self.collection.files, paths)))
        for file in files:
            file.table_names = self._table_names[file.name]
        return files

    def listing(self, max_chars: int, *, first: Sequence[str] = (), skip: Iterable[str] = ()) -> Listing:
        """Return a line for each table but those in `skip`, within `max_chars`. Those in `first` are cut last."""
        wanted, unwanted = (
            [self._by_name[name.casefold()] for name in names if name.casefold() in self._by_name]
            for names in (first, skip)
        )
        return self._lines.listing(max_chars, wanted, set(unwanted))

    def overview(self, names: Iterable[str], is_reviewed: Callable[[TableShape], bool]) -> list[TableOverview]:
        """Return these tables as people are shown them. It blocks."""
        return [
            table_overview(self._groups[at], self._members[at], self._lines.may_quote(at), is_reviewed)
            for at in (self._by_name[name.casefold()] for name in names if name.casefold() in self._by_name)
        ]

    @property
    def names(self) -> list[str]:
        """The names of all the tables, in the order of their paths."""
        return [group.name for group in self._groups]

    def series(self) -> dict[str, str]:
        """Return what each series holds and lacks, by its name. It blocks."""
        return {group.name: self._lines.summary(at) for at, group in enumerate(self._groups) if group.series}

    @cached_property
    def _by_base_name(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in self.paths:
            paths.setdefault(_reversed_parts(path)[0], []).append(path)
        return paths

    def _match(self, at: int, score: float = 0.0, is_strong: bool = False) -> Match:
        group = self._groups[at]
        return Match(
            name=group.name, files=group.files, description=self._lines.line(at), score=score, is_strong=is_strong
        )


def _reversed_parts(path: str) -> list[str]:
    """Return a path's name and then its folders, in the one spelling that all systems' forms of it share."""
    return unicodedata.normalize("NFC", path).replace("\\", "/").split("/")[::-1]
