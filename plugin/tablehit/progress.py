"""Reports on long work, for the `progress` callback."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Progress:
    """What is being done now. `done` and `total` are set where the work can be counted."""

    stage: Literal["indexing", "reading", "downloading", "converting", "loading", "planning", "querying"]
    message: str
    done: int | None = None
    total: int | None = None


OnProgress = Callable[[Progress], object]
