"""`list_files`: the data files that the other tools can be given."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pydantic import Field

from tablehit.analyst import Analyst
from tablehit.errors import TablehitError
from tablehit.files import is_data_file
from tablehit.folder import Folder
from tablehit.pool.messages import Json
from tablehit.runtime import in_thread
from tablehit.tools.tool import Arguments, Tool

_HIDDEN = (".", "~$")  # the second is the lock file of an open workbook


class ListArguments(Arguments):
    folder: str = ""
    contains: str = ""
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=1 << 31)


def _found(folder: Folder, start: Path, contains: str) -> Iterator[Json]:
    """In a stable order, a folder's files before its subfolders. Links to folders are not followed."""
    for place, folders, names in os.walk(start):
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        for name in sorted(name for name in names if is_data_file(name) and not name.startswith(_HIDDEN)):
            shown = Path(place, name).relative_to(folder.root).as_posix()
            with suppress(TablehitError, OSError):
                if contains in shown.casefold() and (file := folder.file(shown)).path and file.path.is_file():
                    yield {"path": file.label, "bytes": file.path.stat().st_size}


def _page(folder: Folder, given: ListArguments) -> Json:
    start = folder.resolve(given.folder)
    if not os.path.isdir(start):  # noqa: PTH112 (Path's raises on a name that is too long)
        raise TablehitError("file_not_found", f"{given.folder or 'The folder of data files'}: no such folder.")
    end = given.offset + given.limit
    files = list(islice(_found(folder, start, given.contains.casefold()), given.offset, end + 1))
    return {"files": files[: given.limit], "offset": given.offset, "truncated": len(files) > given.limit}


async def _list_files(_: Analyst, folder: Folder, given: ListArguments) -> Json:
    return await in_thread(_page, folder, given)


LIST_FILES = Tool("list_files", ListArguments, _list_files)
