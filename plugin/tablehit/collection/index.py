"""Keeps one collection's index up to date."""

import asyncio
import math
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, suppress
from functools import lru_cache, partial
from time import perf_counter

from tablehit.collection.collection import Collection, Corrections
from tablehit.collection.indexer import Indexer
from tablehit.collection.records import IndexedFile, Snapshot
from tablehit.collection.sources import FileVersion, Scan
from tablehit.collection.store import IndexLostError, IndexStore
from tablehit.collection.view import CollectionView
from tablehit.common.event_loop import in_thread
from tablehit.common.restriction import Access
from tablehit.errors import TablehitError
from tablehit.options import ReadOptions
from tablehit.pool.pool import Pool
from tablehit.progress import OnProgress, Progress
from tablehit.results import Failure
from tablehit.settings import Settings
from tablehit.storage.cache import digest
from tablehit.storage.loader import Loader

Decisions = Mapping[str, Access | bool]
Decide = Callable[[list[str]], Awaitable[Decisions]]

_CHEAP_SCAN = 500
"""A source with no more names than this is scanned for every question."""
_LOCAL_AGE = 4.5
_REMOTE_AGE = 30
"""How old, in seconds, the last scan of a larger source may be."""
_WATCH_PAUSE = 1.5
_WATCH_SECONDS = 600
"""A large local folder is scanned in the background for this long after its last use."""
_RETRY_SECONDS = 30
_PASSING_FAULTS = ("file_unavailable", "file_not_found", "worker_failed", "write_failed")
_FINAL_FAULTS = ("file_empty", "file_encrypted", "file_unreadable")
_FILES_TO_ESTIMATE = 100
_MOST_VIEWS = 32
_TRIES = 4


class IndexNotReadyError(TablehitError):
    """The index could not be brought up to date in time. The work goes on, and no part passes for the whole."""


class Index:
    """One process's hold on an index. It lives on the event loop, and runs one update at a time."""

    def __init__(self, collection: Collection, settings: Settings, pool: Pool, loader: Loader, name: str) -> None:
        self._collection, self._pool, self._loader, self._name = collection, pool, loader, name
        self.settings = settings
        """Those of the latest caller. All callers agree on the ones that shape the index."""
        self.store = IndexStore(loader.cache.path("indexes", name))
        self.updated = self.removed = 0
        """How many files all updates so far have read, and taken out."""
        self._stored = Snapshot()
        """What the store held when it was last loaded, which during an update may be only a part."""
        self._current = Snapshot()
        """What the last finished update left. Views are made of this."""
        self._scan = Scan()
        self._scan_seconds = 0.0
        self._scanned = self._retried = self._used = -math.inf
        """When the last finished update began, when failed files were last tried, and when a view was last wanted."""
        self._corrected = self._overtaken = -math.inf
        """When the corrections last changed, and when a caller last had the source scanned at once."""
        self._retry_all = False
        self._views: OrderedDict[tuple[str, frozenset[object]], asyncio.Task[CollectionView]] = OrderedDict()
        self._ready: dict[str, tuple[float, CollectionView]] = {}
        """Each folder's last unrestricted view, with the time of the scan that it is true to."""
        self._is_catching_up = False
        """Whether a background update is under way. Grouping a large drive anew takes a second or so."""
        self._turn = asyncio.Lock()
        self._updating: asyncio.Task[None] | None = None
        self._watching: asyncio.Task[None] | None = None
        self._listeners: list[OnProgress] = []
        self._done, self._total, self._reading_since = 0, 0, 0.0

    async def view(
        self,
        folder: str,
        progress: OnProgress,
        wait: float | None,
        decide: Decide | None = None,
        *,
        rescan: bool = False,
    ) -> CollectionView:
        """Return what `folder` holds, after an update if one is due. Raise if that takes more than `wait` seconds.

        `decide` says what the asker may see of each file, before anything is named, grouped, ranked or listed.
        """
        self._used = now = perf_counter()
        self._loader.cache.touch("indexes", self._name)
        is_due = rescan or self._scan.cost <= _CHEAP_SCAN
        self._overtaken = now if rescan else self._overtaken
        since = now if is_due else max(now - self._allowed_age, self._corrected)
        scanned, ready = self._ready.get(folder, (-math.inf, None))
        if self._is_catching_up and ready is not None and not decide and scanned >= max(since, self._overtaken):
            return ready
        await self._wait_for_update(since if is_due or await self._is_unchanged() else now, progress, wait)
        is_watched = self._watching and not self._watching.done()
        if self._collection.source.is_local and self._scan.cost > _CHEAP_SCAN and not is_watched:
            self._watching = asyncio.create_task(self._watch())
        current, decisions = None, None
        while decide and current is not self._current:  # an update may end while the rule is asked
            current = self._current
            decisions = await decide([path for path in current.files if path.startswith(folder)])
        if self._scanned == -math.inf:  # it was unloaded meanwhile
            return await self.view(folder, progress, wait, decide)
        if decide:
            return await asyncio.shield(self._view_of(folder, decisions))
        return await self._make_ready(folder)

    async def _make_ready(self, folder: str) -> CollectionView:
        """Return the unrestricted view of a folder, and keep it for the questions that come during the next update."""
        scanned = self._scanned
        view = await asyncio.shield(self._view_of(folder))
        if self._scanned >= scanned:  # it was not unloaded meanwhile
            self._ready.pop(folder, None)
            self._ready[folder] = scanned, view
            if len(self._ready) > _MOST_VIEWS:
                del self._ready[next(iter(self._ready))]
        return view

    @property
    def progress(self) -> tuple[int, int]:
        """How many files the update under way has read, and has to read."""
        return self._done, self._total

    def holds(self, path: str) -> bool:
        return path in self._current.files

    def follow(self, corrections: Corrections | None) -> None:
        """Take the knowledge file's corrections as they are now."""
        known = self._collection.corrections
        if corrections and not (known and known.version == corrections.version):
            self._collection = self._collection.corrected_by(corrections)
            self._corrected = perf_counter()
            self._views.clear()

    def retry_failed_files(self) -> None:
        """Have the next update also try the files that were over a limit."""
        self._retry_all = True

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """Run no update during the block. One that was under way starts again after it."""
        was_updating = bool(self._updating and self._updating.cancel())
        try:
            async with self._turn:
                yield
        finally:
            if was_updating:
                self._ensure_update()

    def unload(self) -> None:
        """Drop what is held in memory, and stop scanning in the background, until the next view is wanted."""
        if self._watching:
            self._watching.cancel()
        self._stored = self._current = Snapshot()
        self._scanned = -math.inf
        self._views.clear()
        self._ready.clear()

    @property
    def _allowed_age(self) -> float:
        """A network drive that takes long to scan is scanned less often."""
        return max(_LOCAL_AGE if self._collection.source.is_local else _REMOTE_AGE, 3 * self._scan_seconds)

    async def _is_unchanged(self) -> bool:
        """Return whether the file on disk is still the one that was loaded."""
        with suppress(IndexLostError):
            return await in_thread(self.store.revision) == self._current.revision
        return False

    async def _wait_for_update(self, since: float, progress: OnProgress, wait: float | None) -> None:
        """Return once an update that began at `since` or later has ended."""
        if self._scanned >= since:
            return
        if wait is not None and self._seconds_left() > 2 * wait:
            raise self._not_ready()
        self._listeners.append(progress)
        try:
            async with asyncio.timeout(wait):
                while self._scanned < since:
                    await asyncio.wait([update := self._ensure_update()])  # which outlives a question that gives up
                    if not update.cancelled():
                        update.result()
        except TimeoutError:
            raise self._not_ready() from None
        finally:
            self._listeners.remove(progress)

    def _ensure_update(self) -> asyncio.Task[None]:
        if not self._updating or self._updating.done():
            self._updating = asyncio.create_task(self._update_despite_loss())
            self._updating.add_done_callback(lambda task: task.cancelled() or task.exception())
        return self._updating

    def _seconds_left(self) -> float:
        if self._done < _FILES_TO_ESTIMATE:
            return 0
        return (perf_counter() - self._reading_since) * (self._total - self._done) / self._done

    def _not_ready(self) -> IndexNotReadyError:
        state = f"{self._done:,} of {self._total:,} files are read" if self._total else "its files are being listed"
        return IndexNotReadyError("timeout", f"The collection is still being indexed ({state}). Ask again later.")

    async def _watch(self) -> None:
        """Update in the background, so that no question has to wait for a scan."""
        while perf_counter() - self._used < _WATCH_SECONDS:
            await asyncio.sleep(max(_WATCH_PAUSE, self._scan_seconds))
            folders = [folder for folder, limits in self._views if not limits]
            self._is_catching_up = True
            try:
                await self._wait_for_update(perf_counter(), lambda _: None, None)
                for folder in folders:
                    await self._make_ready(folder)
            except TablehitError:  # the next question meets it too, and reports it
                self._scanned = -math.inf
                return
            finally:
                self._is_catching_up = False

    async def _update_despite_loss(self) -> None:
        """Update, starting again with an empty index if that is deleted or damaged meanwhile."""
        async with self._turn:
            self._loader.in_use += (own_files := Counter([self._name, f"{self._name}-journal"]))
            try:
                for _ in range(_TRIES):
                    with suppress(IndexLostError):
                        return await self._update()
                    await in_thread(self._create_store)
            finally:
                self._loader.cache.touch("indexes", self._name)
                self._loader.in_use -= own_files
        raise TablehitError("write_failed", "The cache keeps losing the collection's index. Check cache_dir's disk.")

    def _create_store(self) -> None:
        with suppress(OSError, IndexLostError):
            self._loader.cache.prepare("indexes")
            self.store.create()

    async def _update(self) -> None:
        """Scan the source, read what is new or changed, and take out what is gone."""
        started = perf_counter()
        await self._load()
        scan = await in_thread(self._scan_source)
        self._scan_seconds = perf_counter() - started
        wanted, gone = self._wanted(scan), self._stored.files.keys() - scan.files.keys()
        if wanted:
            await self._read(wanted)
        if gone:
            await in_thread(self.store.remove, gone)
            self.removed += len(gone)
        if wanted or gone:
            await self._load()
            if any(
                _reading(scan.files[p].stamp) != _reading(f.version)
                for p, f in self._stored.files.items()
                if p in scan.files
            ):
                return  # a tenant with other reading options has indexed a file meanwhile
        if self._stored.files.keys() != scan.files.keys():  # another process has seen a change, or removed the index
            return
        is_same = self._stored is self._current or self._stored.contents == self._current.contents
        if not is_same or scan.closed_folders != self._scan.closed_folders:
            self._views.clear()
        self._current = self._stored
        self._scan, self._scanned, self._retry_all = scan, started, False

    def _scan_source(self) -> Scan:
        """Return a scan whose stamps also cover each file's reading options, where those may differ."""
        collection = self._collection
        scan, options, corrections = collection.source.scan(), collection.options, collection.corrections
        choosers = [options] if callable(options) else []
        choosers += [corrections.options_for] if corrections and corrections.changes_reading else []
        for choose in choosers:
            for path, version in scan.files.items():
                if (chosen := choose(path)) and chosen != ReadOptions():
                    scan.files[path] = version._replace(stamp=f"{version.stamp}\n{digest(chosen)}")
        return scan

    async def _load(self) -> None:
        if await in_thread(self.store.revision) != self._stored.revision:
            self._stored = await in_thread(self.store.load, self._stored.files)

    def _wanted(self, scan: Scan) -> dict[str, FileVersion]:
        """Return the files that are new or changed, and those whose failure may have passed."""
        may_retry = perf_counter() - self._retried > _RETRY_SECONDS

        def is_worth_retrying(failure: Failure) -> bool:
            if self._retry_all:
                return failure.code not in _FINAL_FAULTS
            return may_retry and failure.code in _PASSING_FAULTS

        return {
            path: version
            for path, version in scan.files.items()
            if not (file := self._stored.files.get(path))
            or file.version != version.stamp
            or (file.failure and is_worth_retrying(file.failure))
        }

    async def _read(self, wanted: dict[str, FileVersion]) -> None:
        def count(paths: list[str]) -> None:
            self._done += len(paths)
            for listener in dict.fromkeys(self._listeners):
                listener(Progress("indexing", "Indexing the collection", self._done, self._total))

        self._done, self._total, self._reading_since = 0, len(wanted), perf_counter()
        indexer = Indexer(self._collection, self.settings, self._pool, self._loader, self.store, self._stored.files)
        try:
            count([])
            self.updated += await indexer.index(wanted, count)
        finally:
            self._done = self._total = 0
        if any(path in self._stored.files and self._stored.files[path].failure for path in wanted):
            self._retried = perf_counter()

    def _view_of(self, folder: str, decisions: Decisions | None = None) -> asyncio.Task[CollectionView]:
        """Return the making of a view. Askers share one if they may see the same files and columns."""
        limits = frozenset((path, _outline(each)) for path, each in (decisions or {}).items() if each is not True)
        if (key := (folder, limits)) not in self._views:
            files, narrowed = self._current.files, self._collection.within(folder)
            closed = {} if limits else self._scan.closed_folders  # no rule says who may know of a folder
            find = partial(self.store.find, self._current.epoch)

            async def as_before(paths: list[str]) -> Decisions:
                return {path: known.get(path, False) for path in paths}

            known = decisions or dict.fromkeys(files, True)
            rebuild = partial(self.view, folder, lambda _: None, None, as_before, rescan=True)

            def build() -> CollectionView:
                unlisted = {
                    path: why for path, why in closed.items() if path.startswith(folder) or folder.startswith(path)
                }
                visible = _visible(files, narrowed, dict(limits))
                return CollectionView(narrowed, visible, unlisted, find, rebuild, self.settings.share_values)

            self._views[key] = asyncio.create_task(in_thread(build))
            if len(self._views) > _MOST_VIEWS:
                self._views.popitem(last=False)
        self._views.move_to_end(key)
        return self._views[key]


def _reading(stamp: str) -> str:
    """Return the part of a file's stamp that stands for its reading options."""
    return stamp.partition("\n")[2]


@lru_cache(maxsize=1024)
def _outline(decision: Access | bool) -> Access | bool:
    """Return a decision without the values that choose the asker's rows, on which no view depends."""
    if isinstance(decision, bool):
        return decision
    return Access(where={column: () for column, _ in decision.where}, hide=decision.hide)


def _visible(files: Mapping[str, IndexedFile], collection: Collection, limits: Decisions) -> Iterator[IndexedFile]:
    """Yield the files in the collection's folder that no other version replaces, as far as the asker may see them."""
    replaced = collection.corrections.replaced({path: [path] for path in files}) if collection.corrections else set()
    for path, file in files.items():
        if path.startswith(collection.folder) and path not in replaced and (decision := limits.get(path, True)):
            yield from [file] if decision is True else filter(None, [file.restricted(decision)])
