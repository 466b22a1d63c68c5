"""From search hits to the files behind them."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from tablehit.common.event_loop import call_host
from tablehit.errors import TablehitError
from tablehit.files import File, FileLike, Folder, is_data_file, not_fetched, told_apart
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext, SearchResult
from tablehit.results import Failure

Fetched = FileLike | bytes | Iterable[FileLike] | None
Fetch = Callable[[SearchResult, ChatContext], Fetched | Awaitable[Fetched]]
FileSource = str | os.PathLike[str] | Fetch
"""A folder, or the host's function from a hit to its file."""

_DESCRIPTIONS = ("table_summary", "table_column")


@dataclass
class Document:
    """The hits on one data file, best first, and what was fetched for them."""

    hits: list[SearchResult]
    files: list[File] = field(default_factory=list)
    failure: Failure | None = None

    @property
    def name(self) -> str:
        """Without the folders, which may be the server's."""
        return PureWindowsPath(self.hits[0].knowledge_filename.strip()).name

    @property
    def folders(self) -> tuple[str, ...]:
        """What tells it from another document of its name: the folders of a relative name, or else its title."""
        hit = self.hits[0]
        place = PureWindowsPath(hit.knowledge_filename.strip())
        titled = (hit.knowledge_title,) if hit.knowledge_title not in ("", self.name, hit.knowledge_filename) else ()
        return titled if place.anchor else place.parent.parts or titled

    @property
    def descriptions(self) -> list[SearchResult]:
        return [hit for hit in self.hits if hit.chunk_type in _DESCRIPTIONS]


def documents_among(hits: list[SearchResult]) -> list[Document]:
    """Best score first."""
    found = [h for h in hits if is_data_file(h.knowledge_filename.strip()) and h.match_type != DATA_ANALYSIS_MATCH]
    documents: dict[tuple[str, str], Document] = {}
    for hit in sorted(found, key=lambda hit: -(hit.score or 0)):
        key = hit.knowledge_id, "" if hit.knowledge_id else hit.knowledge_filename
        documents.setdefault(key, Document([])).hits.append(hit)
    return list(documents.values())


class Finder:
    def __init__(self, source: FileSource) -> None:
        self._source = source if callable(source) else Folder(source)

    async def fetch(self, documents: list[Document], chat: ChatContext, seconds: float, most: int) -> None:
        """Gives each document its files or a failure. No file is there twice, and no two share a name."""
        await asyncio.gather(*(self._fetch(document, chat, seconds) for document in documents[:most]))
        for document in documents[most:]:
            message = f"{document.name}: left out, as a question may have {most} files (max_files)."
            document.failure = Failure(code="limit_exceeded", message=message)
        owners: dict[object, tuple[File, list[Document]]] = {}
        for document in documents:
            for file in document.files:
                shown = file.shown_as(file.name, document.folders if file.name == document.name else ())
                owners.setdefault(file.identity, (shown, []))[1].append(document)
            document.files = []
        named = told_apart([file for file, _ in owners.values()])
        for file, (_, sharing) in zip(named, owners.values(), strict=True):
            for document in sharing:
                document.files.append(file)

    async def _fetch(self, document: Document, chat: ChatContext, seconds: float) -> None:
        try:
            if isinstance(self._source, Folder):
                document.files = [_in_folder(self._source, document)]
            else:
                async with asyncio.timeout(seconds):
                    document.files = _as_files(await call_host(self._source, document.hits[0], chat), document.name)
        except TablehitError as error:
            document.failure = Failure(code=error.code, message=error.message)
        except Exception as error:
            document.failure = Failure(code="file_unavailable", message=f"{document.name}: {not_fetched(error)}")


def _in_folder(folder: Folder, document: Document) -> File:
    hit = document.hits[0]
    name = hit.knowledge_filename.strip()
    for place in (f"{hit.knowledge_id}/{name}", name):
        try:
            path = folder.resolve(place)
            if path.is_file():
                return File(document.name, path=path)
        except (TablehitError, OSError):
            continue
    raise folder.lacks(document.name)


def _as_files(fetched: Fetched, name: str) -> list[File]:
    if fetched is None or fetched == []:
        raise TablehitError("file_unavailable", f"{name}: it is not available for analysis.")
    if isinstance(fetched, bytes | bytearray | memoryview):
        return [File(name, data=bytes(fetched))]
    if isinstance(fetched, str | os.PathLike):
        return [File(name, path=fetched)]  # storage often keeps an upload under another name
    listed = [fetched] if isinstance(fetched, File) else fetched
    return [
        item if isinstance(item, File) else File(name, data=item) if isinstance(item, bytes) else File(item)
        for item in listed
    ]
