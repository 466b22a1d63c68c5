"""The tables of a collection: the hits and the index propose some, and the model may open any other."""

from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from tablehit.collection.collection import Collection
from tablehit.collection.index import IndexNotReadyError
from tablehit.collection.indexes import Indexes
from tablehit.collection.listing import Listing
from tablehit.collection.results import Match
from tablehit.collection.view import CollectionView
from tablehit.common.event_loop import in_thread
from tablehit.errors import TablehitError
from tablehit.files import File
from tablehit.planning.prompt.budget import tokens
from tablehit.planning.prompt.context import Context
from tablehit.planning.question import Question
from tablehit.planning.tables.given import GivenTables
from tablehit.results import Failure
from tablehit.storage.file_set import FileSet

_MOST_PROPOSED = 5
_SEARCH_DEPTH = 40
_LISTING_SHARE = 0.3
_PROPOSED = 4
"""The relevance that the likeliest table gains. The second gains half of it, and so on."""
_LEAST_ODDS = 0.35
"""Below this, a table is only listed."""


async def tables_in(
    collection: Collection,
    question: Question,
    file_set: FileSet,
    indexes: Indexes,
    suggest: Callable[[CollectionView], list[str]] | None = None,
) -> GivenTables | None:
    """Return a collection's tables for one question, or None if the question is not worth a call to the model.

    While the collection is first indexed, a question that came with search hits has only the files among them.
    `suggest` names tables that are known to bear on the question.
    """
    settings, is_optional = file_set.settings, question.retrieved and not question.proposed
    try:
        wait = settings.seconds_allowed * (0.5 if question.retrieved else 0.9)
        view = await indexes.view(
            collection, settings, file_set.progress, wait=wait, expected=question.proposed, asker=file_set.asker
        )
    except IndexNotReadyError:
        if files := await in_thread(_files_named, collection, question.proposed):
            return GivenTables(question, file_set, files[: settings.max_files], "partial_index")
        if is_optional:
            return None
        raise
    matches = await view.search(question.with_recent_turns(), _SEARCH_DEPTH)
    suggested = suggest(view) if suggest else []
    if is_optional and not suggested and not any(match.is_strong for match in matches):
        return None
    if not view.paths and file_set.asker and file_set.asker.lacks_files:
        raise file_set.asker.refusal()
    if not len(view):
        empty = Failure(code="file_not_found", message="The collection holds no data files.")
        failure = next(iter(view.unread.values()), empty)
        raise TablehitError(failure.code, failure.message)
    return CollectionTables(question, file_set, view, matches, suggested)


class CollectionTables(GivenTables):
    """The likeliest tables are shown in full, and the others in a line each. Files are read as they are opened."""

    def __init__(
        self, question: Question, file_set: FileSet, view: CollectionView, matches: list[Match], suggested: list[str]
    ) -> None:
        super().__init__(question, file_set, [], "collection")
        self._view, self.version = view, view.version
        among_hits = [table.name for name in question.proposed for table in view.tables_of(name)]
        odds = _odds(matches, among_hits)
        odds |= {name: odds.get(name, 0) + 1 for name in suggested}
        self._likeliest = sorted(odds, key=lambda name: -odds[name])
        proposed = [name for name in self._likeliest if odds[name] >= _LEAST_ODDS]
        if len(view) <= _MOST_PROPOSED:
            proposed = list(dict.fromkeys([*proposed, *(table.name for table in view.tables())]))
        self._proposed = proposed[: min(_MOST_PROPOSED, max(1, self._settings.max_files // 4))]

    def unread(self, used: Iterable[str] = ()) -> dict[str, Failure]:
        hits = {path for name in self._question.proposed for path in self._view.locate(name)}
        among_hits = {path: failure for path, failure in self._view.unread.items() if path in hits}
        return among_hits | self._view.unread_beside(self._tables(used or self._open_names)) | super().unread()

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        async with self._file_set.opened(await self._files_of(self._proposed), skip_unreadable=True, may_be_empty=True):
            yield

    async def context(self) -> Context:
        context = await super().context()
        listing = self._listing([table.name for table in context.tables])
        return replace(context, others=listing.lines, has_unlisted=listing.left_out > 0)

    async def files_for(self, sql: str) -> list[File]:
        return await self._view.files(self._view.tables_in(sql))

    def is_whole(self, name: str) -> bool:
        return self._view.is_whole(name)

    def is_listed(self, name: str) -> bool:
        return self._view.table(name) is not None

    def name_of(self, name: str) -> str | None:
        table = self._view.table(name.strip('"')) or next(iter(self._view.tables_of(name)), None)
        return table.name if table else None

    async def open(self, names: Iterable[str]) -> None:
        names = list(names)
        if unopened := [name for name in names if name not in self._open_names]:
            files = await self._files_of(unopened)
            await self._file_set.add(files)
            if error := next(filter(None, map(self._file_set.unread.get, files)), None):
                raise error  # it has changed since it was indexed, and its table would be missing or short
        await super().open(names)

    async def search(self, words: str) -> list[str]:
        found = [match.name for match in await self._view.search(words, _SEARCH_DEPTH)]
        self._likeliest = list(dict.fromkeys([*found, *self._likeliest]))
        return found

    def unopened_in(self, sql: str) -> list[str]:
        return [table.name for table in self._view.tables_in(sql) if table.name not in self._open_names]

    @property
    def _open_names(self) -> list[str]:
        return list(dict.fromkeys([*self._proposed, *self.asked_for]))

    async def _describe(self, only: list[str] | None = None) -> Context:
        context = await super()._describe(self._open_names)
        gains = {name: _PROPOSED / (1 + rank) for rank, name in enumerate(self._proposed)}
        return context.favouring(gains)

    async def _files_of(self, names: Iterable[str]) -> list[File]:
        return await self._view.files(self._tables(names))

    def _tables(self, names: Iterable[str]) -> list[Match]:
        return [table for name in names if (table := self._view.table(name))]

    def _listing(self, shown: list[str]) -> Listing:
        """Return the lines of the other tables, within their share of the budget."""
        room = int(self._settings.tokens_allowed * _LISTING_SHARE)
        chars = room * 3
        while True:
            listing = self._view.listing(chars, first=self._likeliest, skip=shown)
            if (size := tokens("\n".join(listing.lines))) <= room:
                return listing
            chars = chars * room // size * 9 // 10


def _odds(matches: Sequence[Match], among_hits: Sequence[str]) -> dict[str, float]:
    """Return how likely each table is to be needed, where the index's best match has 1.

    A hit adds less than a good match does: the retriever saw a few rows, and the index whole tables.
    """
    best = max((match.score for match in matches), default=0) or 1
    is_vague = not any(match.is_strong for match in matches)
    odds = {match.name: match.score / best / (1 + rank * is_vague) for rank, match in enumerate(matches)}
    for rank, name in enumerate(dict.fromkeys(among_hits)):
        odds[name] = odds.get(name, 0) + _LEAST_ODDS / (1 + rank)
    return odds


def _files_named(collection: Collection, names: Sequence[str]) -> list[File]:
    """Return those of the hits' files that are in the collection."""
    return collection.files(dict.fromkeys(filter(None, map(collection.locate, names))))
