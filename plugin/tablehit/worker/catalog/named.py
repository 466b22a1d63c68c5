"""A file as a question has it, and its tables under their names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tablehit.common.restriction import Access
from tablehit.common.table_names import COMPANIONS, TableName, distinct_names, natural_names, shared_length
from tablehit.worker.tables import ParsedFile, Table

_SHARED_FOLDERS = 2
"""How many of the folders that all files are in may say something about them, as `2026/Q1` does."""
_YEAR = re.compile(r"(19|20)\d\d|fy|[a-z][\s_'-]?\d\d", re.IGNORECASE)


class Cut(NamedTuple):
    """The whole of a restricted table. It only settles how a series fits together, and nothing of it is shown."""

    whole: Table
    access: Access


class CatalogFile(NamedTuple):
    """One of a question's files."""

    name: str
    parsed: ParsedFile
    location: str = ""
    """Its folders and name as the caller gave them, if there is more to that than `name`."""
    table_names: Sequence[TableName] = ()
    """What its collection calls its tables."""
    cuts: Sequence[Cut] = ()
    """For each table of `parsed`, what it was cut from, if the asker may not see the file whole."""
    sheets: Sequence[str | None] = ()
    """In that case, all its sheets, so that its tables have the same names for everyone."""


@dataclass(frozen=True, eq=False)
class NamedTable:
    """A file's table, under the name that queries use."""

    name: str
    file: str
    sha256: str
    table: Table
    location: str = ""
    """The path that its period and site are read from."""
    given: TableName | None = None
    """What its collection says of it."""
    cut: Cut | None = None

    @cached_property
    def period(self) -> str | None:
        """The period that its title or path gives, when it is taken alone."""
        if not _YEAR.search(f"{self.location}\n{self.table.sheet}\n{self.table.title}"):
            return None
        from tablehit.common.series.summary import stated_period  # most queries start sooner without it

        return stated_period(self.location, self.table.sheet, self.table.title)


def name_tables(files: Sequence[CatalogFile]) -> list[NamedTable]:
    """Return every table of the files, each called as its collection says, or else after its file and sheet."""
    tables: list[tuple[CatalogFile, str, Table, TableName | None, Cut | None]] = []
    wanted: list[str] = []
    for file, location in zip(files, _locations(files), strict=True):
        unused = list(file.table_names)
        natural = natural_names(file.name, [*(table.sheet for table in file.parsed.tables), *file.sheets])
        for at, (table, name) in enumerate(zip(file.parsed.tables, natural, strict=False)):
            given = next((each for each in unused if each.sheet == table.sheet), None)
            if given:
                unused.remove(given)
            tables.append((file, location, table, given, file.cuts[at] if file.cuts else None))
            wanted.append(given.name if given else name)
    order = sorted(range(len(tables)), key=lambda at: tables[at][3] is None)  # a given name is never the one numbered
    names = dict(zip(order, distinct_names([wanted[at] for at in order], COMPANIONS), strict=True))
    return [
        NamedTable(names[at], file.name, file.parsed.sha256, table, location, given, cut)
        for at, (file, location, table, given, cut) in enumerate(tables)
    ]


def _locations(files: Sequence[CatalogFile]) -> list[str]:
    """Return each file's path within its collection; or else without the outer folders that all the files are in."""
    paths = [(file.location or file.name).split("/") for file in files]
    start = max(shared_length(path[:-1] for path in paths) - _SHARED_FOLDERS, 0)
    return [file.name if file.table_names else "/".join(path[start:]) for file, path in zip(files, paths, strict=True)]
