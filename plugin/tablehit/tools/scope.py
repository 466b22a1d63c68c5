"""The files that tools can be given."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypedDict

from tablehit.analyst import Analyst
from tablehit.collection.collection import Collection
from tablehit.common.event_loop import in_thread
from tablehit.errors import TablehitError
from tablehit.files import File, Folder, is_data_file
from tablehit.options import ReadOptions

_HIDDEN_PREFIXES = (".", "~$")  # the second is the lock file of an open workbook


class ListedFile(TypedDict):
    path: str
    bytes: int | None


class FileScope:
    """The files in a folder or a collection, which no name from outside can leave."""

    def __init__(self, root: Folder | Collection) -> None:
        self.root = root
        self.collection = root if isinstance(root, Collection) else None

    async def file(self, name: str, options: ReadOptions | Mapping[str, Any] | None = None) -> File:
        """Return the data file that a caller named."""
        if self.collection:  # it may lie on a server
            return await in_thread(self.collection.file, name, options)
        return self.root.file(name, options)

    async def visible_files(self, analyst: Analyst, folder: str, contains: str = "", *, most: int) -> list[ListedFile]:
        """Return the first data files under a subfolder whose paths contain a text, of those that the asker may see."""
        if not analyst.has_access_rule:
            return await in_thread(lambda: list(islice(self._list_files(folder, contains), most)))
        try:
            files = await in_thread(lambda: list(self._list_files(folder, contains)))
        except TablehitError as error:
            if error.code != "file_not_found":
                raise
            return []  # as for a folder whose files are all withheld, so that neither is told from the other
        paths = [file["path"] for file in files]
        if isinstance(root := self.root, Folder):  # a link counts as the file that it leads to
            paths = await in_thread(lambda: [root.file(file["path"]).access_name for file in files])
        reach = await analyst.reach_async(paths, analyst.user)
        seen = [(file, extent) for file, extent in zip(files, reach, strict=True) if extent != "none"]
        return [
            file if extent == "whole" else ListedFile(path=file["path"], bytes=None) for file, extent in seen[:most]
        ]

    def _list_files(self, folder: str, contains: str) -> Iterator[ListedFile]:
        if isinstance(self.root, Folder):
            if os.path.isdir(start := self.root.resolve(folder)):  # noqa: PTH112 (Path's raises on a very long name)
                return data_files(self.root, start, contains)
        elif (sizes := self.root.within(folder).list_files()) or _may_be_empty(self.root, folder):
            wanted = (path for path in sizes if contains.casefold() in path.casefold())
            return (ListedFile(path=path, bytes=sizes[path]) for path in wanted)
        raise TablehitError("file_not_found", f"{folder or 'The folder of data files'}: no such folder.")


def _may_be_empty(collection: Collection, folder: str) -> bool:
    """Return whether a folder with no data files is there. In object storage, only the root can be."""
    return os.path.isdir(collection.root / folder) if collection.root else not folder.strip("./")  # noqa: PTH112


def data_files(folder: Folder, start: Path, contains: str) -> Iterator[ListedFile]:
    """Yield the path and size of each data file under `start` whose path contains a text.

    The order is stable, with a folder's files before its subfolders. Links to folders are not followed.
    """
    contains = contains.casefold()
    for place, folders, names in os.walk(start):
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN_PREFIXES))
        prefix = "".join(f"{part}/" for part in Path(place).relative_to(folder.root).parts)
        for name in sorted(name for name in names if contains in (prefix + name).casefold()):
            with suppress(TablehitError, OSError):
                if is_data_file(name) and not name.startswith(_HIDDEN_PREFIXES):
                    file = folder.file(prefix + name)
                    if file.path and file.path.is_file():
                        yield {"path": file.label, "bytes": file.path.stat().st_size}
