"""Writes a run's files without harm to anyone else's."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from tablehit.batch.state.answers import foreign_file_error
from tablehit.common.atomic import replacing
from tablehit.errors import TablehitError


def check_target(path: Path, kind: str, is_ours: Callable[[BinaryIO], object]) -> None:
    """Raise, before any call is paid for, if `path` cannot be written or holds something other than `kind`."""
    if not path.parent.is_dir() or not os.access(path.resolve().parent, os.W_OK):
        raise TablehitError("write_failed", f"{path}: its folder does not exist, or cannot be written.")
    if path.exists() and not path.is_file():
        raise foreign_file_error(path, kind)
    if path.exists() and path.stat().st_size:
        with path.open("rb") as stream:
            if not is_ours(stream):
                raise foreign_file_error(path, kind)


@contextmanager
def replacing_output(path: Path) -> Iterator[BinaryIO]:
    """Replace the file in one step, keeping its permissions and any link to it. A new one gets the usual ones."""
    target = path.resolve()
    with replacing(target) as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
        target.touch()
        mode = target.stat().st_mode
    target.chmod(mode)
