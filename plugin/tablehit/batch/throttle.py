"""Limits how many questions are in flight, and finds when going on is pointless."""

import asyncio
import random
from collections import Counter

from tablehit.results import Failure

RATE_LIMIT_TRIES = 6

_FIRST_WAIT = 0.5
_STOP_AFTER = {
    "no_model": 1,
    "invalid_settings": 1,
    "model_rejected": 3,
    "model_rate_limited": 20,
    "model_unavailable": 100,
}
"""Failures, with no reply between them, that stop a run. Some providers answer 403 to a single question."""


class Throttle:
    """Halves the number in flight when rate limits outlast the client's own retries, and wins it back slowly."""

    def __init__(self, most: int) -> None:
        self._most, self._limit, self._in_flight = most, float(most), 0
        self._epoch = 0
        self._room = asyncio.Event()
        self._failures: Counter[str] = Counter()
        self.stopped: Failure | None = None

    async def enter(self) -> int:
        """Wait for a place, and return a ticket for `back_off`."""
        while self._in_flight >= int(self._limit):
            self._room.clear()
            await self._room.wait()
        self._in_flight += 1
        return self._epoch

    def leave(self) -> None:
        """Give a place back."""
        self._in_flight -= 1
        self._room.set()

    async def back_off(self, ticket: int, tries: int) -> int:
        """Halve the limit, pause, and wait for a place again; return the new ticket.

        Questions that met the same rate limit together halve it once.
        """
        if ticket == self._epoch:
            self._limit, self._epoch = max(self._limit / 2, 1), self._epoch + 1
        await asyncio.sleep(_FIRST_WAIT * 2**tries * random.uniform(0.5, 1))
        self.leave()
        return await self.enter()

    def note_reply(self) -> None:
        """Raise the limit a little, and start the counts of failures again."""
        self._failures.clear()
        self._limit = min(self._limit + 1 / self._limit, self._most)

    def note_failure(self, failure: Failure, before: Failure | None) -> None:
        """Count a failure, and set `stopped` after too many in a row.

        A question that the run `before` also saw rejected does not count, or it would bar the way to the rest.
        """
        code = failure.code
        if code in _STOP_AFTER and not (before and before.code == code == "model_rejected"):
            self._failures[code] += 1
            if self._failures[code] >= _STOP_AFTER[code]:
                self.stopped = self.stopped or failure
