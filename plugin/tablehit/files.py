"""The ways to hand a file over: a path, a `File`, or a name within a `Folder`."""

import os
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping
from copy import copy
from functools import cache
from pathlib import Path, PurePath
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from tablehit.common.table_names import TableName
from tablehit.common.text import encodable
from tablehit.errors import TablehitError, invalid
from tablehit.options import DATA_SUFFIXES, ReadOptions

LoadBytes = Callable[[], bytes | Awaitable[bytes]]

_NO_OPTIONS = ReadOptions()


def describe_fetch_error(error: Exception) -> str:
    """Return the message for a failed fetch. It names only the error's type, as its text may hold a signed URL."""
    return f"it could not be fetched ({type(error).__name__})."


class File:
    """A data file: on disk, in memory (`data`), or in storage (`load`).

    `name` gives its tables their names; it is also the path, unless there is a `path`, `data` or `load`.
    `load`, sync or async, is not called while that `key` and `version` are in the cache.
    """

    def __init__(
        self,
        name: str | os.PathLike[str],
        data: bytes | None = None,
        *,
        path: str | os.PathLike[str] | None = None,
        key: str | None = None,
        version: str | int | None = None,
        load: LoadBytes | None = None,
        options: ReadOptions | Mapping[str, Any] | None = None,
    ) -> None:
        name = os.fspath(name)
        if "\0" in name:
            raise TablehitError("invalid_argument", "A file's name cannot hold a NUL character.")
        given = sum(source is not None for source in (data, path, load))
        if given > 1:
            raise TablehitError("invalid_argument", f"{name}: give only one of path, data and load.")
        if data is not None and not isinstance(data, bytes | bytearray | memoryview):
            raise TablehitError("invalid_argument", f"{name}: data must be bytes, not {type(data).__name__}.")
        self.label = encodable(name)
        """What errors call it: the name as it was given."""
        self.name = self.label
        self.folders: tuple[str, ...] = ()
        """Parent folders, to tell files of one name apart. Empty when `path` is given, since that may be secret."""
        self.location = self.label.replace(os.sep, "/")
        """The name with the folders that it was given with, which may tell its period or site."""
        self.access_name = self.location
        """What an access rule knows it by: the name that it was first given, or its real path within its folder."""
        self.has_outside_options = False
        """Whether its reading options came with a request. They could bring withheld cells into view."""
        self.table_names: tuple[TableName, ...] = ()
        """What its tables are called in its collection. With none, they are named after the file."""
        if not given and key is None:
            path, self.name = name, PurePath(self.label).name
            self.access_name = self.name  # the same however the path is spelled
            self.folders = tuple(os.path.abspath(self.label).split(os.sep)[1:-1])  # noqa: PTH100, PTH206 (for speed)
        self.path = None if path is None else Path(path).absolute()
        self.data = None if data is None else bytes(data)
        self.key, self.version, self.load = key, version, load
        self.options = validate_options(self.label, options)

    @property
    def identity(self) -> object:
        """A value that is equal for two files known to be the same, and read the same way."""
        source = self.load if self.key is None else (self.key, self.version)
        return self.name, self.path, self.data, source, repr(self.options)

    def shown_as(self, name: str, folders: tuple[str, ...] = (), *, keep_location: bool = False) -> Self:
        """Return a copy whose results and errors show only these names."""
        renamed = copy(self)
        renamed.name, renamed.label, renamed.folders = name, name, folders
        if not keep_location:
            renamed.location = "/".join([*folders, name])
        return renamed

    def read_with(self, options: ReadOptions | Mapping[str, Any]) -> Self:
        """Return a copy with other reading options."""
        changed = copy(self)
        changed.options = validate_options(self.label, options)
        return changed

    def __repr__(self) -> str:
        return f"File({self.label!r})"


FileLike = File | str | os.PathLike[str]
Files = FileLike | Iterable[FileLike]


def is_data_file(name: str) -> bool:
    """Return whether the name ends like a spreadsheet or another file of tables."""
    return name.lower().endswith(DATA_SUFFIXES)


def as_files(files: Files) -> list[File]:
    """Return one `File` for each distinct file. Those that share a name are told apart by a folder or a number."""
    listed = files if isinstance(files, Iterable) and not isinstance(files, str | bytes) else [files]
    distinct: dict[object, File] = {}
    for item in listed:
        if not isinstance(item, File | str | os.PathLike):
            raise TablehitError("invalid_argument", f"A file is a path or a File, not {type(item).__name__}.")
        file = item if isinstance(item, File) else File(item)
        distinct.setdefault(file.identity, file)
    return with_distinct_names(list(distinct.values()))


def with_distinct_names(files: list[File]) -> list[File]:
    """Return the same files in the same order, with as many folders before a shared name as it takes.

    >>> [file.name for file in with_distinct_names([File("2025/a.csv"), File("2026/a.csv"), File("b.csv")])]
    ['2025/a.csv', '2026/a.csv', 'b.csv']
    """
    names = [file.name for file in files]
    if len(set(names)) == len(names):
        return files
    for depth in range(1, max((len(file.folders) for file in files), default=0) + 1):
        uses = Counter(names)
        names = [
            "/".join([*file.folders[-depth:], file.name]) if uses[name] > 1 else name
            for file, name in zip(files, names, strict=True)
        ]
    while len(uses := Counter(names)) < len(names):
        names = [f"{number}/{name}" if uses[name] > 1 else name for number, name in enumerate(names, 1)]
    return [
        file if name == file.name else file.shown_as(name, keep_location=True)
        for file, name in zip(files, names, strict=True)
    ]


@cache
def _options_adapter() -> TypeAdapter[ReadOptions]:
    return TypeAdapter(ReadOptions)


def validate_options(name: str, options: ReadOptions | Mapping[str, Any] | None) -> ReadOptions:
    """Return reading options as a `ReadOptions`, or raise an error that begins with `name`."""
    if not options:
        return _NO_OPTIONS
    try:
        return _options_adapter().validate_python(options)
    except ValidationError as error:
        raise invalid("invalid_argument", f"{name}: invalid reading options", error) from None


class Folder:
    """A folder that names from outside (hits, tool calls, requests) cannot leave."""

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).expanduser().resolve()

    def resolve(self, name: str) -> Path:
        """Return where `name` leads once links are followed, whether or not anything is there; raise if outside."""
        try:
            path = (self.root / name).resolve()
            inside = path.is_relative_to(self.root)
        except (OSError, RuntimeError, ValueError):  # a link loop, or a character that no path can hold
            inside = False
        if not inside:
            raise TablehitError("path_refused", f"{name}: not a path inside the folder of data files.")
        return path

    def not_found(self, name: str) -> TablehitError:
        """Return the error for a name that leads to no file."""
        cause = "it is not in the folder of data files" if self.root.is_dir() else "the folder of data files is missing"
        return TablehitError("file_not_found", f"{name}: {cause}.")

    def file(self, name: str, options: ReadOptions | Mapping[str, Any] | None = None) -> File:
        """Return the data file at `name`, called by its place in the folder so that no server path shows."""
        path = self.resolve(name)
        if not is_data_file(name):
            raise TablehitError("path_refused", f"{name}: not a data file, going by its suffix.")
        given = Path(os.path.normpath(self.root / name))
        shown = given.relative_to(self.root).as_posix() if given.is_relative_to(self.root) else given.name
        file = File(shown, path=path, options=options)
        file.access_name = encodable(path.relative_to(self.root).as_posix())
        file.has_outside_options = file.options != _NO_OPTIONS
        return file
