"""The time that one question or review may take."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from tablehit.errors import TablehitError


class Deadline:
    """A time limit whose error says what was being done when it passed.

    `started` is on the clock of `time.monotonic`, for work that began before now.
    """

    def __init__(self, seconds: float, started: float | None = None) -> None:
        self._seconds, self._started = seconds, started or time.monotonic()
        self._timeout = asyncio.timeout(seconds - self.elapsed)
        self._pauses = 0
        self._left_at_pause = 0.0
        self.activity = "reading the files"
        """Completes the sentence "It was still ..."."""

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._started

    @property
    def left(self) -> float:
        when = self._timeout.when()
        return self._left_at_pause if when is None else when - asyncio.get_running_loop().time()

    @asynccontextmanager
    async def enforced(self) -> AsyncIterator[None]:
        """Cancel the block when the time is up, and raise a `timeout` error."""
        try:
            async with self._timeout:
                yield
        except TimeoutError:
            message = f"No answer within {self._seconds:g} s (deadline): it was still {self.activity}."
            raise TablehitError("timeout", message) from None

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop the clock for the length of the block. Blocks may overlap."""
        self._left_at_pause = self.left
        self._timeout.reschedule(None)
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self._timeout.reschedule(asyncio.get_running_loop().time() + self._left_at_pause)
