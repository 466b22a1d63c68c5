"""A collection under an fsspec URL, such as a prefix of an S3 bucket."""

import hashlib
import os
import posixpath
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from tablehit.collection.sources import FileVersion, LocalFolder, Scan, Source, is_hidden
from tablehit.errors import TablehitError
from tablehit.files import File, is_data_file

_VERSION_FIELDS = (
    "etag",
    "generation",
    "md5hash",
    "crc",
    "lastmodified",
    "last_modified",
    "mtime",
    "modify",
    "created",
)
"""What the file systems call the facts that change with a file's content, in lower case."""

_SECRETS = re.compile(r"(?<=://)[^/]*@|\?.*")


def source_at(url: str, storage_options: Mapping[str, Any]) -> Source:
    """Return the source that a URL names."""
    protocol, _, path = url.partition("://")
    return LocalFolder(path) if protocol in ("file", "local") else RemoteFolder(url, storage_options)


class RemoteFolder:
    """A folder that fsspec lists and fetches. No message quotes its errors, which may hold a signed URL."""

    is_local = False

    def __init__(self, url: str, storage_options: Mapping[str, Any]) -> None:
        self._url, self._options = url, dict(storage_options)
        self.location = None if storage_options or _SECRETS.search(url) else url
        # Other credentials may see other files, so they are part of the key.
        self.key = hashlib.sha256(repr((url.rstrip("/"), sorted(storage_options.items()))).encode()).hexdigest()
        self._connections: dict[int, tuple[Any, str]] = {}
        self._connect()

    def scan(self) -> Scan:
        system, prefix = self._connect()
        with _storage_errors():
            listed = system.find(prefix, detail=True)
            if not listed and not system.exists(prefix.partition("/")[0] or prefix):  # a bucket, for an empty prefix
                raise FileNotFoundError
        return Scan(_versions(listed.values(), prefix), cost=len(listed))

    def file(self, path: str, version: FileVersion | None) -> File:
        system, prefix = self._connect()
        stamp = version.stamp if version else None
        return File(path, key=f"{self.key}/{path}", version=stamp, load=partial(system.cat_file, prefix + path))

    def files(self, paths: Iterable[str]) -> list[File]:
        system, prefix = self._connect()
        paths, versions = list(paths), dict[str, FileVersion]()
        for folder in {posixpath.dirname(prefix + path) for path in paths}:
            with _storage_errors(), suppress(FileNotFoundError):
                versions |= _versions(system.ls(folder, detail=True), prefix)
        return [self.file(path, versions.get(path)) for path in paths]

    def _connect(self) -> tuple[Any, str]:
        """Return this process's file system, since a fork cannot use its parent's, and the prefix of its paths."""
        if os.getpid() not in self._connections:
            try:
                from fsspec.core import url_to_fs

                system, path = url_to_fs(self._url, **self._options | {"use_listings_cache": False})
            except ImportError as error:
                message = f'A URL needs fsspec and its driver: pip install ".[s3]" for S3, or ".[remote]". {error}'
                raise TablehitError("invalid_settings", message) from None
            except Exception as error:
                message = f"{self!r} cannot be opened ({type(error).__name__}). Check its protocol and storage_options."
                raise TablehitError("invalid_argument", message) from error
            self._connections[os.getpid()] = system, f"{path.rstrip('/')}/" if path else ""
        return self._connections[os.getpid()]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_connections": {}}

    def __repr__(self) -> str:
        return repr(_SECRETS.sub("", self._url))


@contextmanager
def _storage_errors() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise TablehitError("file_not_found", "The collection's folder is not in its storage.") from None
    except Exception as error:
        message = f"The collection's storage cannot be listed ({type(error).__name__})."
        raise TablehitError("file_unavailable", message) from error


def _versions(listed: Iterable[Mapping[str, Any]], prefix: str) -> dict[str, FileVersion]:
    """Return the data files of a listing. With nothing that shows a change, a file counts as changed each time."""
    versions = {}
    for details in listed:
        path = details["name"].removeprefix(prefix)
        is_plain = details["type"] == "file" and not details.get("islink") and details["name"].startswith(prefix)
        if is_plain and is_data_file(path) and not any(not part or is_hidden(part) for part in path.split("/")):
            facts = {name.lower(): value for name, value in details.items()}
            stamp = next((str(facts[name]) for name in _VERSION_FIELDS if facts.get(name)), None)
            versions[path] = FileVersion(f"{stamp or secrets.token_hex()} {details.get('size')}", details.get("size"))
    return versions
