"""The model clients that one Analyst and its tenants share."""

import asyncio
from collections import OrderedDict
from pathlib import Path
from typing import TYPE_CHECKING

from tablehit.common.event_loop import in_thread
from tablehit.planning.client.endpoint import Endpoint, endpoint_of, require_key
from tablehit.progress import OnProgress
from tablehit.settings import Settings

if TYPE_CHECKING:
    from tablehit.planning.client.client import Connections, ModelClient, OpenAIClient
    from tablehit.planning.local.runtime.server import LocalServer

_MOST_CLIENTS = 256


def _connect() -> "Connections":
    from tablehit.planning.client.client import Connections

    return Connections()


class ClientRegistry:
    """Keeps one client for each server and model, and the embedded model's servers. Used from one event loop."""

    def __init__(self) -> None:
        self._connections: asyncio.Task[Connections] | None = None
        self._clients: OrderedDict[object, ModelClient] = OrderedDict()
        self._local: dict[tuple[str, Path], LocalServer] = {}

    def warm_up(self) -> "asyncio.Task[Connections]":
        """Load the client library in the background, while a worker reads the files."""
        if self._connections is None:
            self._connections = asyncio.create_task(in_thread(_connect))
        return self._connections

    async def client(self, settings: Settings, own: "OpenAIClient | None", progress: OnProgress) -> "ModelClient":
        """Return the client for the settings' model. `own` is the host's `openai` client, if it gave one."""
        if settings.local_model is not None:
            endpoint, own = await self._start_local(settings.local_model, settings.model_dir, progress), None
        elif own:
            endpoint = Endpoint(str(own.base_url), own.api_key)
        else:
            endpoint = endpoint_of(settings)
            require_key(endpoint)
        connections = await asyncio.shield(self.warm_up())
        key = endpoint, settings.model, own
        if key not in self._clients:
            from tablehit.planning.client.client import ModelClient

            self._clients[key] = ModelClient(own or connections.client(endpoint), endpoint, borrowed=bool(own))
            if len(self._clients) > _MOST_CLIENTS:
                self._clients.popitem(last=False)
        self._clients.move_to_end(key)
        return self._clients[key]

    async def close(self) -> None:
        for server in self._local.values():
            server.close()
        if (task := self._connections) and task.done() and not task.cancelled() and not task.exception():
            await task.result().close()

    async def _start_local(self, name: str, folder: Path, progress: OnProgress) -> Endpoint:
        from tablehit.planning.local.runtime.server import LocalServer

        if (name, folder) not in self._local:
            self._local[name, folder] = LocalServer(name, folder, progress)
        return Endpoint(*await in_thread(self._local[name, folder].start))
