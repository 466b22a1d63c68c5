"""The tables that one question may use, under their names."""

from collections import Counter
from dataclasses import dataclass
from pathlib import PurePath

from tablehit.worker.tables import Book, Table


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    file: str
    sha256: str
    table: Table


@dataclass(frozen=True, eq=False)
class Combined:
    """Tables with the same columns, queried as one."""

    name: str
    members: list[Entry]
    source_column: str
    labels: list[str]
    """The value of `source_column` for each member."""
    notes: list[str]


class Catalog:
    """Built from each file's name and content, in the caller's order. Workers keep recent ones between jobs."""

    def __init__(self, files: list[tuple[str, Book]]) -> None:
        self.entries: list[Entry] = []
        self.combined: list[Combined] = []
        seen: Counter[str] = Counter()
        for file, book in files:
            several = len({table.sheet for table in book.tables}) > 1
            for table in book.tables:
                name = PurePath(file).stem + (f"_{table.sheet}" if several else "")
                seen[name.lower()] += 1
                if seen[name.lower()] > 1:
                    name += f"_{seen[name.lower()]}"
                self.entries.append(Entry(name, file, book.sha256, table))
