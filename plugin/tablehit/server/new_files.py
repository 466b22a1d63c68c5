"""Saving a file that was sent into a collection's folder."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from tablehit.collection.collection import Collection
from tablehit.errors import TablehitError
from tablehit.server.errors import RefusalError
from tablehit.server.uploads import checked_name


def save_in_collection(collection: Collection, folder: str, name: str, content: BinaryIO) -> str:
    """Save a file in a folder of a local collection, and return its path there. It appears whole, and replaces none."""
    file = collection.file(f"{folder or '.'}/{checked_name(name)}")
    assert file.path
    draft = file.path.with_name(f".tablehit-{secrets.token_hex(8)}")  # hidden, so that it is never indexed
    try:
        file.path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            shutil.copyfileobj(content, stream)
        _rename_unless_taken(draft, file.path)
    except FileExistsError:
        raise RefusalError("file_exists", f"{file.name}: this name is taken. Rename the new file.") from None
    except OSError as error:
        raise TablehitError("write_failed", f"{file.name}: it cannot be saved ({error.strerror}).") from None
    finally:
        with suppress(OSError):
            draft.unlink()
    return file.name


def _rename_unless_taken(draft: Path, path: Path) -> None:
    try:
        os.link(draft, path)
    except FileExistsError:
        raise
    except OSError:  # a share or a disk with no hard links
        path.touch(exist_ok=False)
        draft.replace(path)
