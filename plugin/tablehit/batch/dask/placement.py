"""Chooses the worker of a cluster that gets a question."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tablehit.storage.cache import digest

_LEAST_SHARE = 4
"""A worker takes this many questions at once before another is made to read the same files."""


class Placement:
    """Sends the same files to the same worker, and to the next once that one has more than its share."""

    def __init__(self) -> None:
        self._load: Counter[str] = Counter()

    @contextmanager
    def placed(self, files: object, workers: Iterable[str]) -> Iterator[str]:
        """Choose a worker for `files`, and count the question against it for the length of the block."""
        ranked = sorted(workers, key=lambda worker: digest(files, worker))
        share = max(math.ceil((self._load.total() + 1) / len(ranked)), _LEAST_SHARE)
        chosen = next(worker for worker in ranked if self._load[worker] < share)
        self._load[chosen] += 1
        try:
            yield chosen
        finally:
            self._load[chosen] -= 1
