"""The indexes in one cache, and all that the Analyst does with a collection."""

import hashlib
import weakref
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import AsyncExitStack, suppress
from copy import copy
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING

from tablehit.collection.collection import Collection, FilesOrCollection
from tablehit.collection.index import Index, IndexNotReadyError
from tablehit.collection.overview import IndexingState, Overview, UnreadPath
from tablehit.collection.results import IndexReport
from tablehit.collection.sources import AddedFiles
from tablehit.collection.store import IndexLostError, IndexStore
from tablehit.collection.view import CollectionView
from tablehit.common.event_loop import in_thread
from tablehit.common.notes import Note
from tablehit.common.series import TableShape
from tablehit.errors import TablehitError
from tablehit.files import File, as_files
from tablehit.options import ReadOptions
from tablehit.pool.pool import Pool
from tablehit.progress import OnProgress
from tablehit.results import SqlResult
from tablehit.settings import Settings
from tablehit.storage.cache import digest
from tablehit.storage.loader import Loader
from tablehit.storage.sources import places_of, read_method

if TYPE_CHECKING:
    from tablehit.access import Asker

_MOST_HELD = 64
_MOST_MATCHES = 100
_INDEX_NAMES = "[0-9a-f]" * 64 + "-" + "[0-9a-f]" * 16


class Indexes:
    """Finds each collection's index, and holds those that were used last. It lives on the event loop."""

    def __init__(self, loader: Loader, pool: Pool) -> None:
        self._loader, self._pool = loader, pool
        self._held: OrderedDict[object, Index] = OrderedDict()
        self._stemmer = version("PyStemmer" if find_spec("Stemmer") else "snowballstemmer")

    async def view(
        self,
        collection: Collection,
        settings: Settings,
        progress: OnProgress,
        *,
        wait: float | None = None,
        expected: Iterable[str] = (),
        asker: "Asker | None" = None,
    ) -> CollectionView:
        """Return all that the collection holds now, or raise `IndexNotReadyError` after `wait` seconds.

        `expected` names data files that a search has just found. One that is not in the index brings on a scan.
        """
        index, decide = self._index_of(collection, settings), asker.decide if asker else None
        view = await index.view(collection.folder, progress, wait, decide)
        if unknown := [name for name in expected if not view.locate(name)]:
            paths = await in_thread(lambda: list(map(collection.locate, unknown)))
            if any(path and not index.holds(path) for path in paths):
                return await index.view(collection.folder, progress, wait, decide, rescan=True)
        return view

    async def update(
        self, collection: Collection, settings: Settings, progress: OnProgress, asker: "Asker | None" = None
    ) -> IndexReport:
        """Bring the index up to date, however long that takes, and report what it holds.

        Under an access rule the report covers what the user may see. With no user, it counts all files and names none.
        """
        index, started = self._index_of(collection, settings), perf_counter()
        updated, removed = index.updated, index.removed
        index.retry_failed_files()
        view = seen = await index.view(collection.folder, progress, None, rescan=True)
        if asker:
            seen = await index.view(collection.folder, progress, None, asker.decide)
            view = seen if asker.user else view
        return IndexReport(
            files=len(view.paths),
            tables=len(view),
            series=await in_thread(seen.series),
            unread=seen.unread,
            updated=min(index.updated - updated, len(view.paths)),
            removed=index.removed - removed,
            version=view.version,
            seconds=round(perf_counter() - started, 3),
        )

    async def overview(
        self,
        collection: Collection,
        settings: Settings,
        asker: "Asker | None",
        query: str,
        page: slice,
        wait: float | None,
    ) -> Overview:
        """Return a page of the tables, or of those that match `query`. After `wait` seconds, say how far it is."""
        try:
            view = await self.view(collection, settings, lambda _: None, wait=wait, asker=asker)
        except IndexNotReadyError:
            done, total = self._index_of(collection, settings).progress
            return Overview(indexing=IndexingState(done=done, total=total))
        names = [match.name for match in await view.search(query, _MOST_MATCHES)] if query.strip() else view.names

        def is_reviewed(shape: TableShape) -> bool:
            return self._loader.reviews.has(shape.sha256, shape.sheet, ReadOptions())

        return Overview(
            files=len(view.paths),
            count=len(names),
            tables=await in_thread(view.overview, names[page], is_reviewed),
            unread=[UnreadPath(path=path, **dict(failure)) for path, failure in view.unread.items()],
        )

    async def files_for(
        self,
        sql: str | None,
        collection: Collection,
        settings: Settings,
        progress: OnProgress,
        asker: "Asker | None" = None,
    ) -> list[File]:
        """Return the files of the tables that a query names or, with no query, of all the collection's tables."""
        view = await self.view(collection, settings, progress, asker=asker)
        if asker and not view.paths:
            raise asker.refusal()
        if not view:
            raise TablehitError("file_not_found", "The collection holds no table that can be read.")
        if not (tables := view.tables() if sql is None else view.tables_in(sql)):
            raise TablehitError("sql_error", "The query names no table of the collection. A search shows their names.")
        return await view.files(tables)

    async def note_unread(
        self,
        result: SqlResult,
        collection: Collection,
        settings: Settings,
        progress: OnProgress,
        asker: "Asker | None" = None,
    ) -> None:
        """Add a note to a query's result for each unreadable file that may belong to a series which it read."""
        view = await self.view(collection, settings, progress, asker=asker)
        series = filter(None, map(view.table, {source.combined or "" for source in result.sources}))
        for failure in view.unread_beside(series).values():
            note = Note(f"Not included: {failure.message}", code="unread_file")
            result.notes.append(str(note))
            result.note_details.append(note)

    async def forget(self, files: FilesOrCollection, settings: Settings) -> None:
        """Remove the files from every index and from the cache. A collection that still has one reads it again."""
        held = sorted(self._held.values(), key=id)  # so that two calls pause them in one order
        async with AsyncExitStack() as pauses:
            for index in held:
                await pauses.enter_async_context(index.paused())
            stores = [IndexStore(path) for path in self._loader.cache.path("indexes", "").glob(_INDEX_NAMES)]
            if isinstance(files, Collection):
                own = [store for store in stores if store.path.name.startswith(digest(files.source.key))]
                listed = await in_thread(_files_ever_in, files, own)
            else:
                listed = as_files(files)
            changed = await in_thread(_forget, stores, listed) if stores else set()
            for index in held:
                if index.store.path in changed:
                    index.unload()
        await self._loader.forget(listed, settings)

    def _index_of(self, collection: Collection, settings: Settings) -> Index:
        if not isinstance(collection, Collection):
            raise TablehitError("invalid_argument", f"A Collection is needed here, not {type(collection).__name__}.")
        source, options, corrections = collection.source, collection.options, collection.corrections
        how = (
            read_method(File("", b""), settings)[1],
            settings.share_values,
            self._stemmer,
            None if callable(options) else options,
        )
        name = f"{digest(source.key)}-{digest(how)[:16]}"
        key = (
            name,
            isinstance(source, AddedFiles) and source,
            callable(options) and options,
            corrections and corrections.owner,
        )
        if key not in self._held:
            whole = copy(collection)
            whole.folder = ""
            index = self._held[key] = Index(whole, settings, self._pool, self._loader, name)
            if isinstance(source, AddedFiles) and source.name is None:  # nothing can find its index again
                weakref.finalize(index, _remove, index.store.path)
            if len(self._held) > _MOST_HELD:
                self._held.popitem(last=False)
        self._held.move_to_end(key)
        self._held[key].settings = settings
        self._held[key].follow(corrections)
        return self._held[key]


def _files_ever_in(collection: Collection, stores: list[IndexStore]) -> list[File]:
    """Return the collection's files, and those that its indexes still hold though they are gone."""
    paths, files = set[str](), list[File]()
    with suppress(TablehitError):
        paths.update(collection.source.scan().files)
    for store in stores:
        with suppress(IndexLostError):
            paths.update(store.load({}).files)
    for path in paths:
        with suppress(TablehitError):
            files += [collection.source.file(path, None)] if path.startswith(collection.folder) else []
    return files


def _forget(stores: list[IndexStore], files: list[File]) -> set[Path]:
    """Erase the files from the stores, and return the paths of the stores that held any."""
    places = {place for file in files for place in places_of(file)}
    hashes = {hashlib.sha256(file.data).hexdigest() for file in files if file.data is not None}
    changed = set()
    for store in stores:
        with suppress(IndexLostError):
            if store.forget(places, hashes):
                changed.add(store.path)
    return changed


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
