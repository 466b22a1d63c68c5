"""The catalog of a question's files."""

from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

from tablehit.worker.catalog.named import CatalogFile, NamedTable, name_tables
from tablehit.worker.tables import ParsedFile, Table

if TYPE_CHECKING:
    from tablehit.worker.catalog.combined import Combined

_FEW_TABLES = 40


class Catalog:
    """The named and combined tables of some files, in the caller's order. Workers keep recent ones between jobs.

    Every job sees files only through a catalog, and `files` have already lost what their asker may not see.
    """

    def __init__(self, files: Iterable[CatalogFile | tuple[str, ParsedFile]]) -> None:
        self.files = [CatalogFile(*file) for file in files]
        self.tables = name_tables(self.files)

    @cached_property
    def combined(self) -> "list[Combined]":
        """The series, and in a plain list of files also whatever else has the same columns."""
        if not _may_combine(self.tables):
            return []
        from tablehit.worker.catalog.combining import combine  # a question on unlike tables starts sooner without it

        return combine(self.tables)

    def stack_for(self, sql: str) -> None:
        """Stack the combined tables that a query may name, so that this does not count against the query's time."""
        text = sql.casefold()
        for combined in self.combined:
            if combined.name.casefold() in text:
                _ = combined.table

    def count_files(self) -> int:
        """Return how many files there are, if all those of a combined table count as one."""
        from tablehit.common.series.grouping import connected

        numbers = {file.name: number for number, file in enumerate(self.files)}
        links = [[numbers[named.file] for named in combined.tables] for combined in self.combined]
        return len(connected(len(self.files), links))


def _may_combine(tables: list[NamedTable]) -> bool:
    """Return false only if it is plain at a glance that no two tables belong together."""
    if len(tables) > _FEW_TABLES or any(named.given and named.given.series for named in tables):
        return True
    return any(_are_alike(*pair) for pair in combinations((named.table for named in tables if not named.given), 2))


def _are_alike(one: Table, other: Table) -> bool:
    names, other_names = ({column.name.casefold() for column in table.columns} for table in (one, other))
    kinds, other_kinds = ([column.type == "text" for column in table.columns] for table in (one, other))
    shorter = min(len(kinds), len(other_kinds))
    may_be_renamed = abs(len(kinds) - len(other_kinds)) <= 1 and kinds[:shorter] == other_kinds[:shorter]
    return 2 * len(names & other_names) >= shorter or may_be_renamed
