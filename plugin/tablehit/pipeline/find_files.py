"""Finding the data files behind search hits."""

import asyncio
import os
import posixpath
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any

from tablehit.collection.collection import Collection
from tablehit.common.event_loop import call_host
from tablehit.errors import TablehitError
from tablehit.files import File, FileLike, Folder, describe_fetch_error, is_data_file, with_distinct_names
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext, SearchResult
from tablehit.results import Failure

Fetched = FileLike | bytes | Iterable[FileLike] | None
Fetch = Callable[[SearchResult, ChatContext], Fetched | Awaitable[Fetched]]
FileSource = str | os.PathLike[str] | Fetch | Collection
"""A folder or the host's function from a hit to its file, which give only the hits' own files; or a collection."""

DESCRIPTION_CHUNKS = ("table_summary", "table_column")


@dataclass
class RetrievedFile:
    """A data file that search found: its hits, best first, and the files fetched for them or why there are none."""

    hits: list[SearchResult]
    files: list[File] = field(default_factory=list)
    failure: Failure | None = None
    may_quote: bool = True
    """False if the asker may not see the whole file, and so none of its hits' text."""

    @property
    def name(self) -> str:
        """The file's name without its folders, which may be the server's."""
        return PureWindowsPath(self.hits[0].knowledge_filename.strip()).name

    @property
    def folders(self) -> tuple[str, ...]:
        """What tells it from another file of its name: the folders of a relative name, or else its title."""
        hit = self.hits[0]
        place = PureWindowsPath(hit.knowledge_filename.strip())
        titled = (hit.knowledge_title,) if hit.knowledge_title not in ("", self.name, hit.knowledge_filename) else ()
        return titled if place.anchor else place.parent.parts or titled

    @property
    def descriptions(self) -> list[SearchResult]:
        """The hits that describe the file's tables, rather than quote its rows."""
        return [hit for hit in self.hits if hit.chunk_type in DESCRIPTION_CHUNKS and self.may_quote]

    def is_read_as(self, name: str) -> bool:
        """Return whether it is the file that a result calls `name`: one fetched for it, or a path in a collection."""
        if self.files or self.failure:
            return any(file.name == name for file in self.files)
        return any(_end_alike(path, name) for path in self.hits[0].recorded_paths())


def _end_alike(one: str, other: str) -> bool:
    """Return whether the shorter of two paths is the end of the longer."""
    shorter, longer = sorted(("/" + path.replace("\\", "/").lstrip("/") for path in (one, other)), key=len)
    return longer.endswith(shorter)


def retrieved_files(hits: list[SearchResult]) -> list[RetrievedFile]:
    """Group the hits on data files by file, best score first. An earlier analysis is no such hit."""
    on_files = [h for h in hits if is_data_file(h.knowledge_filename.strip()) and h.match_type != DATA_ANALYSIS_MATCH]
    retrieved: dict[tuple[str, str], RetrievedFile] = {}
    for hit in sorted(on_files, key=lambda hit: -(hit.score or 0)):
        key = hit.knowledge_id, "" if hit.knowledge_id else hit.knowledge_filename
        retrieved.setdefault(key, RetrievedFile([])).hits.append(hit)
    return list(retrieved.values())


class FileFinder:
    """Fetches the files behind hits, from a folder or through the host's function."""

    def __init__(self, source: str | os.PathLike[str] | Fetch) -> None:
        self._source = source if callable(source) else Folder(source)

    async def fetch(self, retrieved: list[RetrievedFile], chat: ChatContext, seconds: float, max_files: int) -> None:
        """Give each retrieved file its `files` or a `failure`. No file is there twice, and no two share a name."""
        await asyncio.gather(*(self._fetch(found, chat, seconds) for found in retrieved[:max_files]))
        for found in retrieved[max_files:]:
            message = f"{found.name}: left out, as a question may have {max_files} files (max_files)."
            found.failure = Failure(code="limit_exceeded", message=message)
        owners: dict[object, tuple[File, list[RetrievedFile]]] = {}
        for found in retrieved:
            for file in found.files:
                shown = file.shown_as(file.name, found.folders if file.name == found.name else ())
                owners.setdefault(file.identity, (shown, []))[1].append(found)
            found.files = []
        named = with_distinct_names([file for file, _ in owners.values()])
        for file, (_, sharing) in zip(named, owners.values(), strict=True):
            for found in sharing:
                found.files.append(file)

    async def _fetch(self, found: RetrievedFile, chat: ChatContext, seconds: float) -> None:
        try:
            if isinstance(self._source, Folder):
                found.files = [file_in_folder(self._source, found)]
            else:
                async with asyncio.timeout(seconds):
                    found.files = _as_files(await call_host(self._source, found.hits[0], chat), found)
        except TablehitError as error:
            found.failure = Failure(code=error.code, message=error.message)
        except Exception as error:
            found.failure = Failure(code="file_unavailable", message=f"{found.name}: {describe_fetch_error(error)}")


def file_in_folder(folder: Folder, found: RetrievedFile) -> File:
    """Return the file at `<knowledge_id>/<name>` in the folder, or else the one at `<name>`."""
    hit = found.hits[0]
    name = hit.knowledge_filename.strip()
    for place in (f"{hit.knowledge_id}/{name}", name):
        try:
            path = folder.resolve(place)
            if path.is_file():
                file = File(found.name, path=path)
                file.access_name = path.relative_to(folder.root).as_posix()
                return file
        except (TablehitError, OSError):
            continue
    raise folder.not_found(found.name)


def _as_files(fetched: Fetched, found: RetrievedFile) -> list[File]:
    """Return what the host's function gave for a hit, as a list of files."""

    def own_file(**source: Any) -> File:
        file = File(name, **source)
        file.access_name = posixpath.normpath(found.hits[0].recorded_paths()[-1].replace("\\", "/"))
        return file

    name = found.name
    if fetched is None or fetched == []:
        raise TablehitError("file_unavailable", f"{name}: it is not available for analysis.")
    if isinstance(fetched, bytes | bytearray | memoryview):
        return [own_file(data=bytes(fetched))]
    if isinstance(fetched, str | os.PathLike):
        return [own_file(path=fetched)]  # storage often keeps an upload under another name
    listed = [fetched] if isinstance(fetched, File) else fetched
    return [
        item if isinstance(item, File) else own_file(data=item) if isinstance(item, bytes) else File(item)
        for item in listed
    ]
