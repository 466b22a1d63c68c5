"""`Collection`: the files that a question may draw on, however many they are."""

import os
import posixpath
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy
from pathlib import Path, PurePath
from typing import Any, Protocol, Self

from tablehit.collection.sources import AddedFiles, LocalFolder, Source, is_hidden
from tablehit.errors import TablehitError
from tablehit.files import File, FileLike, Files, as_files, is_data_file, validate_options
from tablehit.options import ReadOptions

Reading = ReadOptions | Mapping[str, Any]

_MOST_FOLDERS = 32


class Corrections(Protocol):
    """What a knowledge file says about a collection's files."""

    owner: str
    """The same for every state of one knowledge file."""
    version: str
    changes_reading: bool

    def options_for(self, *paths: str) -> ReadOptions | None: ...
    def corrected(self, file: File, *paths: str) -> File: ...
    def replaced(self, files: Mapping[str, Iterable[str]]) -> set[str]: ...


class Collection:
    """All the data files in a folder or under an fsspec URL; with no `root`, those that the host adds.

    Making one reads nothing. `options` are reading options for every file, or a function from a file's path within
    the collection to them. `storage_options` go to fsspec. `name` lets the index of added files outlive the process.
    """

    def __init__(
        self,
        root: str | os.PathLike[str] | None = None,
        *,
        options: Reading | Callable[[str], Reading | None] | None = None,
        storage_options: Mapping[str, Any] | None = None,
        name: str | None = None,
    ) -> None:
        self.source = _source_of(root, storage_options, name)
        self.options: ReadOptions | Callable[[str], Reading | None] | None = None
        if options and options != ReadOptions():
            self.options = options if callable(options) else validate_options("Collection", options)
        self.folder = ""
        """The sub-folder that it is narrowed to, ending in a slash; empty for the whole collection."""
        self.corrections: Corrections | None = None

    @property
    def root(self) -> Path | None:
        """The folder, if the collection is a local one."""
        return self.source.root if isinstance(self.source, LocalFolder) else None

    @property
    def location(self) -> str | None:
        """The folder or URL from which it can be made again; None if that takes credentials, or files were added."""
        return self.source.location

    def within(self, folder: str) -> Self:
        """Return the part of the collection that lies in `folder`. It shares the index, and files keep their paths."""
        narrowed = copy(self)
        if (path := _normalize(folder)) != ".":
            narrowed.folder = self._require_inside(folder, f"{path}/")
        return narrowed

    def corrected_by(self, corrections: Corrections) -> Self:
        """Return the collection as a knowledge file has it read. The Analyst calls this."""
        corrected = copy(self)
        corrected.corrections = corrections
        return corrected

    def add(self, file: FileLike) -> None:
        """Add a file, or a new version of one, to a collection that has no root. Its name may hold folders."""
        [added] = as_files([file])
        path = self._require_inside(added.name, _path_of(added))
        if not is_data_file(path):
            raise TablehitError("invalid_argument", f"{added.label}: not a data file, going by its suffix.")
        added = added.shown_as(path)
        added.access_name = path
        self._added_files().add(added)

    def remove(self, file: FileLike) -> None:
        """Take out a file that was added, given as it was then or by its name. One that is not there is no error."""
        [removed] = as_files([file])
        self._added_files().remove(self._require_inside(removed.name, _path_of(removed)))

    def list_files(self) -> dict[str, int | None]:
        """Return the size of each data file by its path, in order. Like `locate` and `file`, it may block."""
        found = self.source.scan().files
        return {path: found[path].size for path in sorted(found) if path.startswith(self.folder)}

    def locate(self, name: str) -> str | None:
        """Return the path of the file that a search hit names; None if it is not there.

        The retriever may have put folders of its own before the path, so the longest ending that is a file counts.
        """
        parts = _normalize(name.strip().replace("\\", "/")).split("/")[-_MOST_FOLDERS:]
        if ".." in parts:
            return None
        for start in range(len(parts)):
            with suppress(TablehitError, OSError):
                file = self.file("/".join(parts[start:]))
                if file.path.is_file() if file.path else isinstance(self.source, AddedFiles) or file.version:
                    return file.name
        return None

    def file(self, name: str, options: Reading | None = None) -> File:
        """Return the data file at a path within the collection, with `options` in place of the collection's."""
        [file] = self.files([name])
        if options and validate_options(name, options) != ReadOptions():
            file = file.read_with(options)
            file.has_outside_options = True
        return file

    def files(self, names: Iterable[str]) -> list[File]:
        """Return the data files at these paths, as they are now. One that is gone fails when it is read."""
        paths = [self._require_inside(name, _normalize(name)) for name in names]
        if other := next((path for path in paths if not is_data_file(path)), None):
            raise TablehitError("path_refused", f"{other}: not a data file, going by its suffix.")
        return [self.with_options(file) for file in self.source.files(paths)]

    def with_options(self, file: File) -> File:
        """Return one of the source's files with its own reading options, or else the collection's, and corrections."""
        options = self.options(file.name) if callable(self.options) else self.options
        file = file.read_with(options) if options and file.options == ReadOptions() else file
        return self.corrections.corrected(file, file.name) if self.corrections else file

    def _require_inside(self, given: str, path: str) -> str:
        if not path.startswith(self.folder) or path.startswith("/") or any(map(is_hidden, path.split("/"))):
            raise TablehitError("path_refused", f"{given}: not a path inside the collection.")
        return path

    def _added_files(self) -> AddedFiles:
        if not isinstance(self.source, AddedFiles):
            message = "This collection is what its folder holds. To add and remove files, make one with no root."
            raise TablehitError("invalid_argument", message)
        return self.source

    def __repr__(self) -> str:
        return f"Collection({self.source!r})" + (f".within({self.folder!r})" if self.folder else "")


FilesOrCollection = Files | Collection


def _source_of(root: object, storage_options: Mapping[str, Any] | None, name: str | None) -> Source:
    if root is None:
        return AddedFiles(name)
    if not isinstance(root, str | os.PathLike) or not os.fspath(root) or "\0" in os.fspath(root):
        raise TablehitError("invalid_argument", "A collection's root is a folder or a URL.")
    if isinstance(root, str) and "://" in root:
        from tablehit.collection.remote import source_at

        return source_at(root, storage_options or {})
    return LocalFolder(root)


def _path_of(added: File) -> str:
    """Return an added file's path within its collection: the name that it was given, unless that is absolute."""
    path = _normalize(added.label)
    return PurePath(path).name if PurePath(path).anchor or path.startswith("../") else path


def _normalize(name: str) -> str:
    """Return a path without `.`, doubled slashes, or any `..` that can be resolved."""
    return posixpath.normpath(name.replace(os.sep, "/"))
