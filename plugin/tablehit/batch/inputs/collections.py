"""The collections of a run, under names that its stored questions can hold."""

import os
from collections.abc import Callable
from pathlib import Path

from tablehit.collection.collection import Collection, Reading


class Collections(dict[str, Collection]):
    """Holds one `Collection` for each folder or URL that a run names, and those that the caller made."""

    def __init__(self, reading: Reading | Callable[[str], Reading] | None) -> None:
        self._reading = reading

    def name_of(self, collection: Collection) -> str:
        """Return the name under which a caller's own collection is held."""
        name = next((name for name, held in self.items() if held is collection), f"<collection {len(self)}>")
        self[name] = collection
        return name

    def is_root(self, name: str, folder: Path) -> bool:
        """Return whether a name that was given for a file is that of a collection or a folder."""
        return name in self or os.path.isdir(folder / name)  # noqa: PTH112 (Path's raises on a name that is too long)

    def open(self, root: str, folder: Path) -> str:
        """Return the name of the collection at `root`, which may be relative to `folder`."""
        name = root if root in self or "://" in root else str((folder / root).absolute())
        if name not in self:
            self[name] = Collection(name, options=self._reading)
        return name
