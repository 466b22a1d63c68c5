"""A question's stages as server-sent events."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from pydantic_core import to_json
from starlette.responses import StreamingResponse

from tablehit.progress import OnProgress
from tablehit.server.errors import error_body

_HEARTBEAT_SECONDS = 15
"""Proxies close a connection that stays silent."""


class EventStream(StreamingResponse):
    """Sends a `progress` event for each stage of some work, then its `answer` or `error`. Leaving stops the work."""

    media_type = "text/event-stream"

    def __init__(self, work: Callable[[OnProgress], Awaitable[object]], status_code: int = 200) -> None:
        super().__init__(_events(work), status_code, {"X-Accel-Buffering": "no"})  # or nginx holds the events back


async def _events(work: Callable[[OnProgress], Awaitable[object]]) -> AsyncIterator[bytes]:
    loop, events = asyncio.get_running_loop(), asyncio.Queue[tuple[str, object]]()

    def send(name: str, data: object) -> None:
        """Queue an event, from any thread."""
        with suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(events.put_nowait, (name, data))

    async def run() -> None:
        try:
            send("answer", await work(lambda progress: send("progress", progress)))
        except Exception as error:
            send("error", error_body(error))

    task, name = asyncio.create_task(run()), "progress"
    try:
        while name == "progress":
            try:
                name, data = await asyncio.wait_for(events.get(), _HEARTBEAT_SECONDS)
            except TimeoutError:
                yield b":\n\n"
            else:
                yield b"event: %s\ndata: %s\n\n" % (name.encode(), to_json(data, inf_nan_mode="null"))
    finally:
        task.cancel()
