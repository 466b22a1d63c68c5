"""A folder that names from outside (hits, tool calls, requests) cannot leave."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tablehit.errors import TablehitError
from tablehit.files import File, is_data_file
from tablehit.options import ReadOptions


class Folder:
    def __init__(self, root: str | os.PathLike[str]) -> None:
        self.root = Path(root).expanduser().resolve()

    def resolve(self, name: str) -> Path:
        """Where `name` leads once links are followed, whether or not anything is there."""
        try:
            path = (self.root / name).resolve()
            inside = path.is_relative_to(self.root)
        except (OSError, RuntimeError, ValueError):  # a link loop, or a character that no path can hold
            inside = False
        if not inside:
            raise TablehitError("path_refused", f"{name}: not a path inside the folder of data files.")
        return path

    def lacks(self, name: str) -> TablehitError:
        cause = "it is not in the folder of data files" if self.root.is_dir() else "the folder of data files is missing"
        return TablehitError("file_not_found", f"{name}: {cause}.")

    def file(self, name: str, options: ReadOptions | Mapping[str, Any] | None = None) -> File:
        """The data file at `name`, called by its place in the folder so that no server path shows."""
        path = self.resolve(name)
        if not is_data_file(name):
            raise TablehitError("path_refused", f"{name}: not a data file, going by its suffix.")
        given = Path(os.path.normpath(self.root / name))
        shown = given.relative_to(self.root).as_posix() if given.is_relative_to(self.root) else given.name
        return File(shown, path=path, options=options)
