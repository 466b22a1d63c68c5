"""The data analysis stage as a plugin."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from tablehit.pipeline.chat import ChatContext
from tablehit.pipeline.events import EventManager, EventType
from tablehit.pipeline.find_files import FileSource
from tablehit.pipeline.stage import AnalysisStage, AnalystSource

T = TypeVar("T")


class DataAnalysisPlugin:
    """Appends the answer to a chat's question, computed over whole data files, or says why there is none.

    `analyst` may be a function from the chat to its tenant's Analyst. `files` is a `Collection`, any of whose tables
    may be used. To use only the files among the hits, it is a folder, or a function `(hit, chat)`, sync or async,
    that returns the hit's file, its bytes, a list of files, or None. `passages` says whether the model is shown the
    text hits; by default it is with a `Collection`.
    """

    def __init__(
        self, events: EventManager, analyst: AnalystSource, files: FileSource, *, passages: bool | None = None
    ) -> None:
        self._stage = AnalysisStage(analyst, files, passages)
        events.register(self)

    def activation_events(self) -> list[EventType]:
        return [EventType.DATA_ANALYSIS]

    def on_event(self, event: str, chat: ChatContext, next: Callable[[], T]) -> T:
        """Replace the chat's hits with the analysed ones, then let the next plugin run."""
        if (hits := self._stage.run(chat)) is not chat.merge_result:
            chat.merge_result = hits
        return next()

    async def on_event_async(self, event: str, chat: ChatContext, next: Callable[[], Awaitable[T]]) -> T:
        if (hits := await self._stage.run_async(chat)) is not chat.merge_result:
            chat.merge_result = hits
        return await next()
