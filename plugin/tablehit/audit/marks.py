"""The marks that tie a record to its files, so that `forget` can find it. Each is a SHA-256, and names nothing."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath

from tablehit.collection.collection import Collection, FilesOrCollection
from tablehit.errors import TablehitError
from tablehit.files import File, as_files
from tablehit.storage.cache import digest
from tablehit.storage.sources import places_of, sha256_of_files


def base_name(name: str) -> str:
    return PurePosixPath(name.replace("\\", "/")).name


def passage_mark(source: str) -> str:
    """Return the mark of a passage from a document, which hits name in any way that they like."""
    return digest("passage", base_name(source))


def file_marks(files: Iterable[File]) -> set[str]:
    """Return the marks of where files lie. The hash of a file's content is a mark too."""
    return {place for file in files for place in places_of(file)}


def collection_marks(collection: Collection, paths: Iterable[str]) -> set[str]:
    """Return the marks of the folders of a collection that a question used: its own, and those with these files."""
    folders = {folder for path in (f"{collection.folder}.x", *paths) for folder in PurePosixPath(path).parents}
    return {_folder_mark(collection, folder) for folder in folders}


def marks_to_forget(files: FilesOrCollection) -> tuple[set[str], set[str]]:
    """Return the marks of all that these files hold or have held, and the files' names. It may block."""
    marks, listed = set(), []
    if isinstance(files, Collection):
        marks.add(_folder_mark(files, PurePosixPath(files.folder)))
        with suppress(TablehitError):  # its folder may be gone
            listed = files.files(files.list_files())
    else:
        listed = as_files(files)
    names = {base_name(file.name) for file in listed}
    marks |= file_marks(listed) | set(map(passage_mark, names))
    marks |= sha256_of_files([file.path for file in listed if file.path])
    return marks | {hashlib.sha256(file.data).hexdigest() for file in listed if file.data is not None}, names


def _folder_mark(collection: Collection, folder: PurePosixPath) -> str:
    return digest("folder", collection.source.key, str(folder))
