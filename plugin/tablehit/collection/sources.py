"""Where a collection's files lie: in a local folder, or wherever the host that adds them keeps them."""

import os
import secrets
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

import xxhash

from tablehit.common.file_stamp import seconds_unsettled
from tablehit.errors import TablehitError
from tablehit.files import File, is_data_file


class FileVersion(NamedTuple):
    """What is known of a file without reading it."""

    stamp: str
    """Changes whenever the content does."""
    size: int | None


@dataclass
class Scan:
    """What one look over a source found."""

    files: dict[str, FileVersion] = field(default_factory=dict)
    """The data files, by path."""
    closed_folders: dict[str, str] = field(default_factory=dict)
    """Why each of these folders could not be listed."""
    cost: int = 0
    """How many names had to be looked at."""


class Source(Protocol):
    """The files of a collection, by POSIX paths within it. Its methods may block."""

    location: str | None
    """The folder or URL from which it can be made again, if nothing else is needed for that."""
    key: str
    """Equal for two sources that hold the same files, and so share an index."""
    is_local: bool

    def scan(self) -> Scan:
        """List the data files, or raise if the source as a whole cannot be reached."""

    def file(self, path: str, version: FileVersion | None) -> File:
        """Return a file as a scan found it."""

    def files(self, paths: Iterable[str]) -> list[File]:
        """Return these files as they are now."""


def is_hidden(name: str) -> bool:
    """Return whether a file or folder is one that people do not see: hidden, a lock file, or a system's own."""
    return name.startswith((".", "~$")) or name.upper() in ("__MACOSX", "$RECYCLE.BIN", "#RECYCLE", "#SNAPSHOT")


class LocalFolder:
    """A folder on a mounted disk. No link in it is followed, so each file has one path, and that is inside."""

    is_local = True

    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(os.path.realpath(Path(root).expanduser()))
        self.key = str(self.root)
        self.location: str | None = self.key

    def scan(self) -> Scan:
        found, folders = Scan(), [(self.key, "")]
        while folders:
            place, prefix = folders.pop()
            try:
                with os.scandir(place) as listing:
                    entries = [entry for entry in listing if not is_hidden(entry.name)]
            except OSError as error:
                if not prefix:
                    message = f"The collection's folder cannot be opened ({error.strerror})."
                    is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
                    raise TablehitError("file_not_found" if is_missing else "file_unavailable", message) from None
                if not isinstance(error, FileNotFoundError):
                    found.closed_folders[prefix] = f"it cannot be opened ({error.strerror})."
                continue
            found.cost += len(entries)
            for entry in entries:
                path = prefix + _escape(entry.name)
                try:
                    if entry.is_dir(follow_symlinks=False):
                        folders.append((entry.path, f"{path}/"))
                    elif is_data_file(path) and entry.is_file(follow_symlinks=False):
                        found.files[path] = _version_of(entry.stat(follow_symlinks=False))
                except FileNotFoundError:
                    continue
                except OSError:  # reading it will say why
                    found.files[path] = FileVersion("", None)
        return found

    def file(self, path: str, version: FileVersion | None = None) -> File:
        place = os.path.normpath(f"{self.key}/{_unescape(path)}")
        if "\0" in path or os.path.normcase(os.path.realpath(place)) != os.path.normcase(place):
            raise TablehitError("path_refused", f"{path}: not a path inside the collection. Links are not followed.")
        return File(path, path=place)

    def files(self, paths: Iterable[str]) -> list[File]:
        return list(map(self.file, paths))

    def __repr__(self) -> str:
        return repr(self.key)


class AddedFiles:
    """The files that the host added, under their names. It may be changed from any thread."""

    location: str | None = None
    is_local = False

    def __init__(self, name: str | None) -> None:
        self.name = name
        self.key = f"added:{secrets.token_hex() if name is None else name}"
        self._files: dict[str, tuple[File, FileVersion]] = {}

    def add(self, file: File) -> None:
        if (known := self._files.get(file.name)) and (known[0].path, known[0].key) != (file.path, file.key):
            remedy = 'Remove that one, or give this one a folder: File("2026/sales.csv", path=...).'
            raise TablehitError("invalid_argument", f"{file.name}: another file was added under this name. {remedy}")
        if file.data is not None:
            stamp = xxhash.xxh3_128_hexdigest(file.data)
        elif file.key is not None and file.version is not None:
            stamp = repr((file.key, file.version))
        else:  # only adding it again says that it has changed
            stamp = "" if file.path else secrets.token_hex()
        size = None if file.data is None else len(file.data)
        self._files[file.name] = file, FileVersion(stamp + xxhash.xxh3_64_hexdigest(ascii(file.options).encode()), size)

    def remove(self, path: str) -> None:
        self._files.pop(path, None)

    def scan(self) -> Scan:
        found = Scan()
        for path, (file, version) in self._files.copy().items():
            found.files[path] = version
            if file.path:
                with suppress(OSError, ValueError):
                    stamp, size = _version_of(file.path.stat())
                    found.files[path] = FileVersion(version.stamp + stamp, size)
        return found

    def file(self, path: str, version: FileVersion | None = None) -> File:
        if known := self._files.get(path):
            return known[0]
        raise TablehitError("file_not_found", f"{path}: it is not in the collection.")

    def files(self, paths: Iterable[str]) -> list[File]:
        return list(map(self.file, paths))

    def __repr__(self) -> str:
        return "" if self.name is None else f"name={self.name!r}"


def _version_of(status: os.stat_result) -> FileVersion:
    """Return a file's version. One that was written this instant may change unseen, so it gets a passing one."""
    passing = secrets.token_hex(4) if seconds_unsettled(status) else ""
    return FileVersion(
        f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}{passing}", status.st_size
    )


_ESCAPES = {0xDC00 + byte: 0xF700 + byte for byte in range(0x80, 0x100)}
_UNESCAPES = {private: surrogate for surrogate, private in _ESCAPES.items()}


def _escape(name: str) -> str:
    """Return a file's name with each byte that is not UTF-8 as a private-use character, which can be stored."""
    return name if name.isascii() else name.translate(_ESCAPES)


def _unescape(path: str) -> str:
    return path.translate(_UNESCAPES)
