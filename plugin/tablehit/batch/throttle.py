"""How many questions are in flight, and when going on is pointless."""

import asyncio
import random
from collections import Counter

from tablehit.results import Failure

RATE_LIMIT_TRIES = 6

_FIRST_WAIT = 0.5
_IN_A_ROW = {
    "no_model": 1,
    "invalid_settings": 1,
    "model_rejected": 3,
    "model_rate_limited": 20,
    "model_unavailable": 100,
}
"""Failures, with no reply between them, that stop a run. Some providers answer 403 to a single question."""


class Pace:
    """Halves the number in flight when rate limits outlast the client's own retries, and wins it back slowly."""

    def __init__(self, most: int) -> None:
        self._most, self._limit, self._in_flight = most, float(most), 0
        self._epoch = 0
        self._room = asyncio.Event()
        self._failures: Counter[str] = Counter()
        self.stopped: Failure | None = None

    async def enter(self) -> int:
        """Waits for a place, and returns a ticket for `back_off`."""
        while self._in_flight >= int(self._limit):
            self._room.clear()
            await self._room.wait()
        self._in_flight += 1
        return self._epoch

    def leave(self) -> None:
        self._in_flight -= 1
        self._room.set()

    async def back_off(self, ticket: int, tries: int) -> int:
        """Questions that met the same limit together halve the number once."""
        if ticket == self._epoch:
            self._limit, self._epoch = max(self._limit / 2, 1), self._epoch + 1
        await asyncio.sleep(_FIRST_WAIT * 2**tries * random.uniform(0.5, 1))
        self.leave()
        return await self.enter()

    def replied(self) -> None:
        self._failures.clear()
        self._limit = min(self._limit + 1 / self._limit, self._most)

    def failed(self, failure: Failure, before: Failure | None) -> None:
        """Questions that are rejected on every run must not bar the way to the rest."""
        code = failure.code
        if code in _IN_A_ROW and not (before and before.code == code == "model_rejected"):
            self._failures[code] += 1
            if self._failures[code] >= _IN_A_ROW[code]:
                self.stopped = self.stopped or failure
