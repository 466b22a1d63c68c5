"""Running a job although the cache may be deleted or damaged at any time."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from tablehit.common.protocol import StaleEntryError
from tablehit.errors import TablehitError

T = TypeVar("T")

_TRIES = 3


async def retry_if_stale(attempt: Callable[[str | None], Awaitable[T]], entries: int = 1) -> T:
    """Return the first result of `attempt` that finds all its cache entries, or fail with `write_failed`.

    `attempt` is given the path of the entry that the try before it missed, so that it can make that again. Each of
    the job's `entries` may be missed in turn.
    """
    missed = None
    for _ in range(_TRIES + entries - 1):
        try:
            return await attempt(missed)
        except StaleEntryError as stale:
            missed = stale.args[0]
    raise TablehitError("write_failed", "The cache keeps losing its tables. Check cache_dir's disk.")
