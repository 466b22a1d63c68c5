"""A chain of plugins for each event of a chat pipeline."""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from enum import StrEnum
from typing import Any, Protocol

from tablehit.common.event_loop import in_thread
from tablehit.pipeline.chat import ChatContext


class EventType(StrEnum):
    """The stages of a chat pipeline.

    tablehit listens to `DATA_ANALYSIS`. The others are for the host's own stages; any string works too.
    """

    REWRITE_QUERY = "rewrite_query"
    CHUNK_SEARCH = "chunk_search"
    CHUNK_RERANK = "chunk_rerank"
    CHUNK_MERGE = "chunk_merge"
    DATA_ANALYSIS = "data_analysis"
    CHAT_COMPLETION = "chat_completion"


class Plugin(Protocol):
    """A handler for some of a pipeline's events.

    `on_event` may be sync or async. A plugin that has both forms calls the second `on_event_async`.
    """

    def activation_events(self) -> Iterable[str]: ...

    def on_event(self, event: Any, chat: ChatContext, next: Callable[[], Any], /) -> Any: ...


class EventManager:
    """Runs an event's plugins in the order of their registration. Each calls `next()` to let the rest run."""

    def __init__(self) -> None:
        self._chains: dict[str, tuple[Plugin, ...]] = {}

    def register(self, plugin: Plugin) -> None:
        """Add a plugin to the end of the chain of each of its events, unless it is already there."""
        for event in plugin.activation_events():
            chain = self._chains.get(event, ())
            if not any(known is plugin for known in chain):
                self._chains[event] = (*chain, plugin)

    def trigger(self, event: str, chat: ChatContext) -> Any:
        """Run the event's plugins, and return what the first one returns."""
        return _run(self._chains.get(event, ()), event, chat)

    async def trigger_async(self, event: str, chat: ChatContext) -> Any:
        """Run the event's plugins as `trigger` does, with sync ones on threads so that they cannot block the loop."""
        return await _run_async(self._chains.get(event, ()), event, chat)


def _run(chain: Sequence[Plugin], event: str, chat: ChatContext) -> Any:
    if not chain:
        return None
    if inspect.iscoroutinefunction(chain[0].on_event):
        with ThreadPoolExecutor(1) as thread:  # this one may have a running loop, as in a notebook
            return thread.submit(copy_context().run, asyncio.run, _run_async(chain, event, chat)).result()
    return chain[0].on_event(event, chat, lambda: _run(chain[1:], event, chat))


async def _run_async(chain: Sequence[Plugin], event: str, chat: ChatContext) -> Any:
    if not chain:
        return None
    handler = getattr(chain[0], "on_event_async", None) or chain[0].on_event
    if inspect.iscoroutinefunction(handler):
        return await handler(event, chat, lambda: _run_async(chain[1:], event, chat))

    loop, cancelled = asyncio.get_running_loop(), False
    rest: list[Any] = []

    def run_rest() -> Any:
        if cancelled:
            raise asyncio.CancelledError
        rest.append(asyncio.run_coroutine_threadsafe(_run_async(chain[1:], event, chat), loop))
        return rest[-1].result()

    try:
        return await in_thread(handler, event, chat, run_rest)
    finally:  # the thread cannot be stopped, but the plugins after it can
        cancelled = True
        for future in rest:
            future.cancel()
