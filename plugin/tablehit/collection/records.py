"""What the index knows about a file and its tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from tablehit.common.series import TableShape
from tablehit.results import Failure

FIELDS = ("path", "title", "columns", "cells")
"""The parts of a table that are searched. A sheet's name counts as part of the path."""


@dataclass(frozen=True, eq=False, slots=True)
class IndexedTable:
    id: int
    """Its row among the search terms. No other table, or other content of this one, ever has it."""
    shape: TableShape
    examples: dict[str, list[str]]
    lengths: tuple[int, ...]
    """How many terms it has in each of `FIELDS`."""


@dataclass(frozen=True, eq=False, slots=True)
class IndexedFile:
    path: str
    version: str
    """Changes whenever the file or its reading options do."""
    content: str
    """The content's SHA-256, a dash, and a digest of how it was read. Empty if it could not be."""
    tables: tuple[IndexedTable, ...] = ()
    failure: Failure | None = None


@dataclass(frozen=True)
class Snapshot:
    """What the store held at one moment."""

    revision: str = ""
    """Changes with every write."""
    epoch: str = ""
    """Changes whenever a table is removed."""
    files: Mapping[str, IndexedFile] = field(default_factory=dict)

    @cached_property
    def contents(self) -> object:
        """All that a view depends on, which is not when a file was last touched."""
        files = {(f.path, f.tables and f.tables[0].id, f.failure and f.failure.message) for f in self.files.values()}
        return self.epoch, files
