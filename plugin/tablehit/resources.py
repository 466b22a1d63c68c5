"""What an Analyst and its tenants share in one process: the event loop, workers, caches and model connections."""

import os
import weakref
from pathlib import Path
from typing import TYPE_CHECKING

from tablehit.common.event_loop import LoopThread
from tablehit.pool.pool import Pool
from tablehit.settings import Settings
from tablehit.storage.cache import Cache
from tablehit.storage.loader import Loader

if TYPE_CHECKING:
    from tablehit.collection.indexes import Indexes
    from tablehit.planning.client.registry import ClientRegistry


class Resources:
    """The event loop, workers, loaders and model clients of one process.

    Making one starts nothing. All but `loop` and `close` are used from that loop.
    """

    def __init__(self, workers: int) -> None:
        self.loop = LoopThread()
        self.pool = Pool(workers)
        self._loaders: dict[tuple[Path | None, int, float], Loader] = {}
        self._indexes: dict[Loader, Indexes] = {}
        self._clients: ClientRegistry | None = None

    def loader(self, settings: Settings) -> Loader:
        """Return the loader for the settings' cache. Tenants with the same cache share one."""
        which = settings.cache_dir if settings.persist else None, settings.cache_bytes, settings.cache_seconds
        if which not in self._loaders:
            self._loaders[which] = Loader(Cache(*which), self.pool)
        return self._loaders[which]

    def indexes(self, settings: Settings) -> "Indexes":
        """Return the indexes of collections in the settings' cache."""
        if (loader := self.loader(settings)) not in self._indexes:
            from tablehit.collection.indexes import Indexes

            self._indexes[loader] = Indexes(loader, self.pool)
        return self._indexes[loader]

    @property
    def clients(self) -> "ClientRegistry":
        if self._clients is None:
            from tablehit.planning.client.registry import ClientRegistry

            self._clients = ClientRegistry()
        return self._clients

    def close(self) -> None:
        self.loop.close(self._release)

    async def _release(self) -> None:
        self.pool.close()
        for loader in self._loaders.values():
            loader.cache.close()
        if self._clients:
            await self._clients.close()


class PerProcess:
    """One `Resources` for each process, since a fork inherits no threads and must not use its parent's workers."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._by_process = {os.getpid(): Resources(workers)}
        self.close = weakref.finalize(self, _close, self._by_process)
        """Also runs when the last Analyst that uses it is dropped, and at exit."""

    def current(self) -> Resources:
        return self._by_process.get(os.getpid()) or self._by_process.setdefault(os.getpid(), Resources(self._workers))


def _close(by_process: dict[int, Resources]) -> None:
    if resources := by_process.get(os.getpid()):
        resources.close()
