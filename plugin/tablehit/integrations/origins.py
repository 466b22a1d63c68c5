"""Finding the file behind a document, from what a framework's loader recorded about it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from tablehit.errors import TablehitError
from tablehit.files import File, Folder
from tablehit.pipeline.chat import DATA_ANALYSIS_MATCH, ChatContext, SearchResult
from tablehit.tools.list_files import data_files

_PATH_KEYS = ("file_path", "source")
_NAME_KEYS = ("file_name", "filename", "knowledge_filename")


class DocumentHit(SearchResult):
    """A framework's document as a hit. `knowledge_id` is the recorded path, unless the metadata has its own."""

    path: str = ""
    name_only: bool = False
    """The loader dropped the folders, so the file may be in any of them."""


def document_hit(
    id: str | None, text: str, score: object, metadata: Mapping[str, Any], *, may_be_base_name: bool = False
) -> DocumentHit:
    """Return a document as a search hit, with the file that its metadata names.

    `may_be_base_name` is for loaders that write a base name under the key of a path.
    """
    recorded = {key: metadata.get(key) for key in (*_PATH_KEYS, *_NAME_KEYS)}
    if "row" in metadata and f": {str(recorded['source']).strip()}\n" in f"{text}\n":
        del recorded["source"]  # CSVLoader's source_column put a cell there, which must not choose the file
    paths = ((key, str(path).strip()) for key, path in recorded.items() if path and isinstance(path, str | os.PathLike))
    key, path = next(paths, ("", ""))
    name = PureWindowsPath(path).name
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
        name_only=path == name and (may_be_base_name or key in _NAME_KEYS),
    )


def find_in_folder(folder: Folder, hit: SearchResult, _: ChatContext) -> File:
    """Return the hit's file in the folder.

    A path that leads outside is never swapped for a file of the same name inside. No message shows a path.
    """
    assert isinstance(hit, DocumentHit)
    name = hit.knowledge_filename
    places = [f"{hit.knowledge_id}/{name}"] if hit.knowledge_id != hit.path else []
    if not hit.name_only:
        places.append(str(Path(hit.path).absolute()))
    if file := _first_existing(folder, places):
        return file
    if hit.name_only:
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
