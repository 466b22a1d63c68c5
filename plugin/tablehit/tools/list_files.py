"""`list_files`: the data files that the other tools can be given."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypedDict

from pydantic import Field

from tablehit.analyst import Analyst
from tablehit.common.event_loop import in_thread
from tablehit.common.protocol import Json
from tablehit.errors import TablehitError
from tablehit.files import Folder, is_data_file
from tablehit.tools.tool import Arguments, Tool

_HIDDEN_PREFIXES = (".", "~$")  # the second is the lock file of an open workbook


class ListArguments(Arguments):
    folder: str = ""
    contains: str = ""
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=1 << 31)


class ListedFile(TypedDict):
    path: str
    bytes: int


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


def _page(folder: Folder, given: ListArguments) -> Json:
    start = folder.resolve(given.folder)
    if not os.path.isdir(start):  # noqa: PTH112 (Path's raises on a name that is too long)
        raise TablehitError("file_not_found", f"{given.folder or 'The folder of data files'}: no such folder.")
    end = given.offset + given.limit
    files = list(islice(data_files(folder, start, given.contains), given.offset, end + 1))
    return {"files": files[: given.limit], "offset": given.offset, "truncated": len(files) > given.limit}


async def _list_files(_: Analyst, folder: Folder, given: ListArguments) -> Json:
    return await in_thread(_page, folder, given)


LIST_FILES = Tool("list_files", ListArguments, _list_files)
