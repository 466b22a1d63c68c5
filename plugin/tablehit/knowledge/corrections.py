"""Applies a knowledge file's `files` section: how files are read, and which version counts."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Generic, TypeVar

from tablehit.files import File
from tablehit.knowledge.entries import FileCorrection
from tablehit.options import ReadOptions
from tablehit.storage.cache import digest

T = TypeVar("T")
K = TypeVar("K")

_DEFAULTS = vars(ReadOptions())


class PathPatterns(Generic[T]):
    """Values by patterns for the end of a path. `*` stands for part of a name, and a leading `/` for the path's start.

    >>> patterns = PathPatterns([("Sales/*.csv", 1), ("a.csv", 2), ("/a.csv", 3)])
    >>> patterns.find("2026/Sales/a.csv"), patterns.find("a.csv"), patterns.find("Sales/old/b.csv")
    ([1, 2], [2, 3], [])
    """

    def __init__(self, values: Iterable[tuple[str, T]]) -> None:
        self._by_name: dict[str, list[tuple[int, str, T]]] = {}
        for at, (pattern, value) in enumerate(values):
            pattern = _plain(pattern)
            name = pattern.rpartition("/")[2]
            expression = "[^/]*".join(map(re.escape, re.split(r"\*+", pattern)))
            anchored = f"^{expression}$" if pattern.startswith("/") else f"/{expression}$"
            self._by_name.setdefault("*" if "*" in name else name, []).append((at, anchored, value))

    def find(self, *paths: str) -> list[T]:
        """Return the values whose patterns match a file, known by any of these paths, in their own order."""
        found: dict[int, T] = {}
        for path in map(_plain, paths if self._by_name else ()):
            for at, pattern, value in (*self._by_name.get(path.rpartition("/")[2], ()), *self._by_name.get("*", ())):
                if re.search(pattern, f"/{path}"):
                    found[at] = value
        return [found[at] for at in sorted(found)]


class FileCorrections:
    """The corrections of one knowledge file at one moment."""

    def __init__(self, entries: Mapping[str, FileCorrection], owner: str) -> None:
        self.owner = owner
        self.version = digest(repr(entries))
        self.changes_reading = any(entry.read for entry in entries.values())
        self._reading = PathPatterns((path, entry.read) for path, entry in entries.items() if entry.read)
        self._current = PathPatterns((path, path) for path, entry in entries.items() if entry.replaces)
        self._replaced = PathPatterns((old, path) for path, entry in entries.items() for old in entry.replaces)

    def options_for(self, *paths: str) -> ReadOptions | None:
        """Return the reading options for a file. Of several entries that match, the later wins."""
        options = None
        for later in self._reading.find(*paths):
            options = overlaid(options, later) if options else later
        return options

    def corrected(self, file: File, *paths: str) -> File:
        """Return a file with its corrections, under any options that the caller gave."""
        options = self.options_for(*paths or paths_of(file))
        return file.read_with(overlaid(options, file.options)) if options else file

    def successors(self, *paths: str) -> list[str]:
        """Return the patterns of the files that replace this one."""
        own = self._current.find(*paths)
        return [pattern for pattern in self._replaced.find(*paths) if pattern not in own]

    def is_current_version(self, path: str) -> bool:
        return bool(self._current.find(path))

    def replaced(self, files: Mapping[K, Iterable[str]]) -> set[K]:
        """Return those of the files, given with their paths, that another one among them replaces."""
        present = {pattern for paths in files.values() for pattern in self._current.find(*paths)}
        return {file for file, paths in files.items() if present and present.intersection(self.successors(*paths))}


def paths_of(file: File) -> list[str]:
    """Return the paths by which a pattern may know a file: the one that it was given by, and where it lies."""
    return [file.location, *([file.path.as_posix()] if file.path else [])]


def overlaid(under: ReadOptions, over: ReadOptions) -> ReadOptions:
    """Return `under` with whatever `over` decides."""
    decided = {name: value for name, value in vars(over).items() if value != _DEFAULTS[name]}
    return replace(replace(under, **decided), types=under.types | over.types)


def _plain(path: str) -> str:
    return unicodedata.normalize("NFC", path.replace("\\", "/"))
