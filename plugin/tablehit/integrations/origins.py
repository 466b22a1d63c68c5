"""Finding the file behind a document, from what a framework's loader recorded about it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

from pydantic_core import from_json

from tablehit.errors import TablehitError
from tablehit.files import File, Folder, is_data_file
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext, SearchResult
from tablehit.tools.scope import data_files

PathKind = Literal["path", "drive", "name"]
"""What a loader recorded: a path or URL, a path on Google Drive, or only the name, which may be in any folder."""

_KEYS: dict[tuple[str, ...], PathKind] = {
    ("file_path",): "path",
    ("source",): "path",
    ("file path",): "drive",  # LlamaIndex's GoogleDriveReader
    ("full_path",): "drive",  # LangChain's GoogleDriveLoader, with load_extended_metadata
    ("file_name",): "name",
    ("filename",): "name",
    ("knowledge_filename",): "name",
    ("origin", "filename"): "name",  # Docling in LlamaIndex
    ("dl_meta", "origin", "filename"): "name",  # Docling in LangChain, and its whole documents in Haystack
    ("dl_meta", "meta", "origin", "filename"): "name",  # Docling's chunks in Haystack
}
"""Where in the metadata loaders record a file, in the order in which they are tried."""

_DRIVE_FILE_URL = "https://drive.google.com/file/"
_TEXT_FILE = re.compile(r"\.(pdf|docx?|pptx?|od[tp]|rtf|txt|md|html?|json|xml|eml|msg)$", re.IGNORECASE)


class DocumentHit(SearchResult):
    """A framework's document as a hit. `knowledge_id` is the recorded path, unless the metadata has its own."""

    path: str = ""
    path_kind: PathKind = "path"

    def recorded_paths(self) -> list[str]:
        has_own_id = self.knowledge_id != self.path
        return super().recorded_paths() if has_own_id and self.path == self.knowledge_filename else [self.path]


def document_hit(
    id: str | None, text: str, score: object, metadata: Mapping[str, Any], *, may_be_base_name: bool = False
) -> DocumentHit:
    """Return a document as a search hit, with the file that its metadata names.

    `may_be_base_name` is for loaders that write a base name under the key of a path.
    """
    recorded = list(_recorded_paths(metadata, text))
    files = [(path, kind) for path, kind in recorded if is_data_file(path) or _TEXT_FILE.search(path)]
    path, kind = (files or recorded or [("", "path")])[0]
    name = PureWindowsPath(path).name
    if kind == "name" or (kind == "path" and may_be_base_name):
        kind = "name" if path == name else "path"
    return DocumentHit(
        id=id or "",
        content=text,
        score=float(score) if isinstance(score, int | float) else None,
        match_type=DATA_ANALYSIS_MATCH if metadata.get("match_type") == DATA_ANALYSIS_MATCH else 0,
        knowledge_id=str(metadata.get("knowledge_id") or path),
        knowledge_filename=name,
        chunk_type=str(metadata.get("chunk_type", "")),
        metadata={str(key): value for key, value in metadata.items()},
        path=path,
        path_kind=kind,
    )


def _recorded_paths(metadata: Mapping[str, Any], text: str) -> Iterator[tuple[str, PathKind]]:
    """Yield all that the metadata may name the document's file by."""
    keys, source = dict(_KEYS), str(metadata.get("source")).strip()
    if "row" in metadata and f": {source}\n" in f"{text}\n":
        del keys["source",]  # CSVLoader's source_column put a cell there, which must not choose the file
    if source.startswith(_DRIVE_FILE_URL):
        keys["title",] = "name"  # any other title is the document's own text
    for key, kind in keys.items():
        value = reduce(_member, key, metadata)
        if isinstance(value, str | os.PathLike) and (path := str(value).strip()):
            yield path, kind


def _member(value: Any, key: str) -> Any:
    """Return a member of a mapping, or of the JSON text that some vector stores turn a nested one into."""
    if isinstance(value, str):
        with suppress(ValueError):
            value = from_json(value)
    return value.get(key) if isinstance(value, Mapping) else None


def find_in_folder(folder: Folder, hit: SearchResult, _: ChatContext) -> File:
    """Return the hit's file in the folder.

    A path that leads outside is never swapped for a file of the same name inside. No message shows a path.
    """
    assert isinstance(hit, DocumentHit)
    name = hit.knowledge_filename
    places = [f"{hit.knowledge_id}/{name}"] if hit.knowledge_id != hit.path else []
    if hit.path_kind != "name":
        places.append(str(Path(hit.path).absolute()))
    if hit.path_kind == "drive":  # the folder is a copy of the Drive folder of its name
        places.append(f"/{hit.path}".partition(f"/{folder.root.name}/")[2])
    if file := _first_existing(folder, places):
        return file
    if hit.path_kind == "name":
        found = [f["path"] for f in data_files(folder, folder.root, name) if f["path"].rpartition("/")[2] == name]
        if found[1:]:
            reason = f"{len(found)} files have this name, and the index does not say which it is. Index full paths."
            raise TablehitError("file_unavailable", f"{name}: {reason}")
        places = found
    if file := _first_existing(folder, [*places, hit.path]):
        return file
    raise folder.not_found(name)


def _first_existing(folder: Folder, places: list[str]) -> File | None:
    for place in places:
        with suppress(TablehitError, OSError):
            if (file := folder.file(place)).path and file.path.is_file():
                return file
    return None
