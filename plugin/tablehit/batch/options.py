"""What a caller can decide about a run."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tablehit.errors import TablehitError
from tablehit.options import ReadOptions

PathLike = str | os.PathLike[str]
Questions = PathLike | Iterable[Mapping[str, Any]]
Reading = ReadOptions | Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The keyword options of `run_batch` and `evaluate`; see docs/batch.md."""

    files: PathLike | Sequence[PathLike] = ()
    """Files for every question, beside its own."""
    reading: Reading | Callable[[str], Reading] | None = None
    """Reading options for every file, or a function from a file's path to them. A line's own options win."""
    concurrency: int | None = None
    retry_failed: bool = False
    export_requests: PathLike | None = None
    import_responses: PathLike | Sequence[PathLike] = ()
    report: PathLike | None = None
    scheduler: str | None = None
    progress: Callable[[int, int], object] | None = None
    """Called, from another thread, with the number of questions dealt with and their total."""

    def __post_init__(self) -> None:
        if self.concurrency is not None and self.concurrency < 1:
            raise TablehitError("invalid_argument", "concurrency must be 1 or more.")

    @property
    def offline(self) -> bool:
        """Whether the run goes through batch files, and so calls no model."""
        return bool(self.export_requests or self.import_responses)


def paths(given: PathLike | Sequence[PathLike]) -> list[Path]:
    """Return one path or several as a list."""
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))
