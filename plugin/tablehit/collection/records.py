"""What the index knows about a file and its tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from tablehit.collection.search.terms import terms_of
from tablehit.common.restriction import Access
from tablehit.common.series import TableShape, restricted_shape
from tablehit.results import Failure

FIELDS = ("path", "title", "columns", "cells")
"""The parts of a table that are searched. A sheet's name counts as part of the path."""


@dataclass(frozen=True, eq=False, slots=True)
class IndexedTable:
    id: int
    """Its row among the search terms. No table of another file ever has it."""
    shape: TableShape
    examples: dict[str, list[str]]
    lengths: tuple[int, ...]
    """How many terms it has in each of `FIELDS`."""
    doubts: tuple[str, ...] = ()
    own_terms: tuple[str, ...] | None = None
    """For a table that the asker sees in part: all that it may be found by, in each of `FIELDS`."""

    def restricted(self, access: Access) -> Self | None:
        """Return the table with only its path, sheet and visible columns, or None if it is withheld."""
        if not (shape := restricted_shape(self.shape, access)):
            return None
        path = terms_of(f"{shape.file.rpartition('.')[0]} {shape.sheet or ''}")
        terms = path, "", terms_of(" ".join(column.name for column in shape.columns)), ""
        return replace(
            self, shape=shape, examples={}, doubts=(), lengths=tuple(len(t.split()) for t in terms), own_terms=terms
        )


@dataclass(frozen=True, eq=False, slots=True)
class IndexedFile:
    path: str
    version: str
    """Changes whenever the file or its reading options do."""
    content: str
    """The content's SHA-256, a dash, and a digest of how it was read. Empty if it could not be."""
    tables: tuple[IndexedTable, ...] = ()
    failure: Failure | None = None

    def restricted(self, access: Access) -> Self | None:
        """Return what an asker with this access may know of the file, or None if that is nothing."""
        if self.failure:  # its message may quote a cell
            return replace(self, failure=Failure(code=self.failure.code, message=f"{self.path}: it cannot be read."))
        tables = tuple(filter(None, (table.restricted(access) for table in self.tables)))
        return replace(self, tables=tables) if tables else None


@dataclass(frozen=True)
class Snapshot:
    """What the store held at one moment."""

    revision: str = ""
    """Changes with every write."""
    epoch: str = ""
    """Changes whenever a table of a file that may still be there loses its id."""
    files: Mapping[str, IndexedFile] = field(default_factory=dict)

    @cached_property
    def contents(self) -> object:
        """All that a view depends on, which is not when a file was last touched."""
        files = {
            (f.path, f.content, f.tables and f.tables[0].id, f.failure and f.failure.message)
            for f in self.files.values()
        }
        return self.epoch, files
