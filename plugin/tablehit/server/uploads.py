"""Uploaded files: private, bounded, and gone from disk and cache once deleted or expired."""

import asyncio
import math
import os
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath, PureWindowsPath
from typing import BinaryIO

import anyio

from tablehit.analyst import Analyst
from tablehit.common.event_loop import in_thread
from tablehit.common.text import one_line
from tablehit.errors import TablehitError
from tablehit.files import File, is_data_file
from tablehit.options import DATA_SUFFIXES
from tablehit.server.errors import RefusalError
from tablehit.server.settings import ServerSettings

_ID = re.compile(r"upload_[0-9a-f]{32}\.[a-z]+")
_PREFIX = "tablehit-upload-"
_FOLDER = re.compile(rf"{_PREFIX}(\d{{1,12}})-\w+")
"""A folder's name holds its expiry, so that the next server can clear up after one that was killed."""
_CONTENT = "content"
_NAME_CHARS = 255


def is_upload_id(name: str) -> bool:
    return _ID.fullmatch(name) is not None


@dataclass(frozen=True)
class Upload:
    """One uploaded file, in a private folder of its own."""

    id: str
    """It ends in the file's suffix, so it passes wherever the name of a data file does."""
    name: str
    size: int
    expires: float
    folder: Path

    @property
    def path(self) -> Path:
        return self.folder / _CONTENT


class Uploads:
    """The uploads that the server holds. Use it only from the server's event loop."""

    def __init__(self, analyst: Analyst, settings: ServerSettings, root: Path | None) -> None:
        self._analyst, self._settings = analyst, settings
        self._upload_dir = _choose_upload_dir(settings, analyst.settings.cache_dir, root)
        self._held: dict[str, Upload] = {}
        self._expiries: dict[Path, asyncio.Task[None]] = {}
        self._arriving: list[int] = []

    @property
    def count(self) -> int:
        return len(self._held) + len(self._arriving)

    @property
    def size(self) -> int:
        return sum(upload.size for upload in self._held.values()) + sum(self._arriving)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Expire what an earlier server left, and remove every upload when the block ends."""
        for folder in self._upload_dir.glob(f"{_PREFIX}*"):
            if (named := _FOLDER.fullmatch(folder.name)) and os.access(folder, os.W_OK):
                self._expire_at(int(named[1]), folder)
        try:
            yield
        finally:
            for expiry in self._expiries.values():
                expiry.cancel()
            await self._remove(*(upload.folder for upload in self._held.values()))

    def get(self, upload_id: str) -> Upload:
        if upload_id not in self._held:
            raise TablehitError("file_not_found", "There is no such upload. It may have expired: upload it again.")
        return self._held[upload_id]

    @contextmanager
    def reserve(self, size: int) -> Iterator[None]:
        """Hold room for a file while it arrives, so that many at once cannot fill the disk either."""
        if self.count >= self._settings.max_uploads or self.size + size > self._settings.max_stored_bytes:
            limits = "TABLEHIT_SERVER_MAX_UPLOADS, TABLEHIT_SERVER_MAX_STORED_BYTES"
            raise RefusalError("uploads_full", f"There is no room for this upload ({limits}). Delete some first.")
        self._arriving.append(size)
        try:
            yield
        finally:
            self._arriving.remove(size)

    async def add(self, name: str, content: BinaryIO) -> Upload:
        """Store a file until it is deleted or expires."""
        name = checked_name(name)
        expires = time.time() + self._settings.upload_seconds
        with anyio.CancelScope(shield=True):  # what the thread writes must get its expiry
            folder, size = await in_thread(self._store, content, expires)
        upload_id = f"upload_{secrets.token_hex(16)}{PurePath(name).suffix.lower()}"
        self._held[upload_id] = Upload(upload_id, name, size, expires, folder)
        self._expire_at(expires, folder, upload_id)
        return self._held[upload_id]

    async def delete(self, upload_id: str) -> None:
        folder = self.get(upload_id).folder
        del self._held[upload_id]
        self._expiries.pop(folder).cancel()
        await self._remove(folder)

    def _store(self, content: BinaryIO, expires: float) -> tuple[Path, int]:
        folder = None
        try:
            self._upload_dir.mkdir(0o700, parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{math.ceil(expires)}-", dir=self._upload_dir))
            (folder / _CONTENT).touch(0o600)
            with (folder / _CONTENT).open("wb") as stored:
                shutil.copyfileobj(content, stored)
                return folder, stored.tell()
        except OSError as error:
            if folder:
                shutil.rmtree(folder, ignore_errors=True)
            raise TablehitError("write_failed", f"The upload cannot be stored ({error.strerror}).") from None

    def _expire_at(self, expires: float, folder: Path, upload_id: str = "") -> None:
        async def expire() -> None:
            await asyncio.sleep(expires - time.time())
            self._held.pop(upload_id, None)
            with suppress(TablehitError, OSError):
                await self._remove(folder)
            del self._expiries[folder]

        self._expiries[folder] = asyncio.create_task(expire())

    async def _remove(self, *folders: Path) -> None:
        """Remove uploads from the cache and then from disk: the cache knows a file by its content."""
        try:
            if folders:
                await self._analyst.forget_async([File("upload", path=folder / _CONTENT) for folder in folders])
        finally:
            for folder in folders:
                shutil.rmtree(folder, ignore_errors=True)


def _choose_upload_dir(settings: ServerSettings, cache_dir: Path, root: Path | None) -> Path:
    """Return the folder for uploads, which must lie outside the root so that they are never listed."""
    for place in [settings.upload_dir] if settings.upload_dir else [Path(tempfile.gettempdir()), cache_dir]:
        home = place.expanduser().resolve()
        if root is None or not home.is_relative_to(root):
            return home
    raise TablehitError("invalid_settings", "Uploads need a folder outside the root. Set TABLEHIT_SERVER_UPLOAD_DIR.")


def checked_name(given: str) -> str:
    """Return a client's file name without the folders that some send, or refuse it."""
    name = one_line(PureWindowsPath(given).name).strip()
    if len(name) > _NAME_CHARS or not is_data_file(PurePath(name).suffix):
        rule = f"have at most {_NAME_CHARS} characters and end in one of {', '.join(DATA_SUFFIXES)}"
        raise TablehitError("invalid_argument", f"The file's name must {rule}.")
    return name
