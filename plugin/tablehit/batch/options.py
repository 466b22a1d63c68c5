"""What a caller can decide about a run."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tablehit.batch.inputs.collections import Collections
from tablehit.collection.collection import Collection, Reading
from tablehit.errors import TablehitError

PathLike = str | os.PathLike[str]
Questions = PathLike | Iterable[Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The keyword options of `run_batch` and `evaluate`; see docs/batch.md."""

    files: PathLike | Sequence[PathLike] | Collection = ()
    """Files for every question, beside its own. A collection or a folder here is taken for `collection`."""
    collection: PathLike | Collection | None = None
    """What is searched for the questions that name no files and no collection."""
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
        _ = self.shared

    @cached_property
    def collections(self) -> Collections:
        return Collections(self.reading)

    @cached_property
    def shared(self) -> tuple[list[Path], str | None]:
        """The files of every question, and the name of the collection for those that have none."""
        given = [self.files] if isinstance(self.files, str | os.PathLike | Collection) else list(self.files)
        names = [self.collections.name_of(each) if isinstance(each, Collection) else os.fspath(each) for each in given]
        roots = [name for name in names if self.collections.is_root(name, Path())]
        if self.collection is not None:
            root = self.collection
            roots.append(self.collections.name_of(root) if isinstance(root, Collection) else os.fspath(root))
        if roots and len(given) + (self.collection is not None) > 1:
            raise TablehitError("invalid_argument", "A run takes either files or one collection.")
        return ([], self.collections.open(roots[0], Path())) if roots else (list(map(Path, names)), None)

    @property
    def offline(self) -> bool:
        """Whether the run goes through batch files, and so calls no model."""
        return bool(self.export_requests or self.import_responses)


def paths(given: PathLike | Sequence[PathLike]) -> list[Path]:
    """Return one path or several as a list."""
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))
