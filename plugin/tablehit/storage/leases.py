"""Which of a cache's tables are in use, by this process or any other."""

import os
import struct
import sys
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

_FLOCK = "hhqqi4x"
"""Linux's `struct flock`: the kind of lock, whence, start, length and process."""


class Leases:
    """Counts the holders of each entry. `in` also sees other processes' entries, on Linux.

    A holder has a shared lock on one byte of the cache's folder, chosen by the entry's name. That writes nothing, and
    ends with the process. Names share 256 bytes, so an entry may pass for another process's when it is not.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._guard = folder, threading.Lock()
        self._holders: Counter[str] = Counter()
        self._bytes: Counter[int] = Counter()
        self._descriptor: int | None = None

    def hold(self, entry: str) -> None:
        with self._guard:
            if not self._holders:
                self._descriptor = self._open()  # afresh each time, since the folder may have been replaced
            self._holders[entry] += 1
            self._bytes[byte := _byte_of(entry)] += 1
            if self._bytes[byte] == 1:
                _lock(self._descriptor, byte, held=True)

    def release(self, entry: str) -> None:
        with self._guard:
            self._holders[entry] -= 1
            if self._holders[entry] <= 0:
                del self._holders[entry]
            self._bytes[byte := _byte_of(entry)] -= 1
            if not self._bytes[byte]:
                _lock(self._descriptor, byte, held=False)
            if not self._holders and self._descriptor is not None:
                os.close(self._descriptor)
                self._descriptor = None

    def __contains__(self, entry: object) -> bool:
        """Return whether anyone holds the entry. It may be called from another thread."""
        with self._guard:
            if self._descriptor is not None:  # through it, only the locks of others show
                return entry in self._holders or _is_locked(self._descriptor, _byte_of(str(entry)))
            if entry in self._holders or (descriptor := self._open()) is None:
                return entry in self._holders
            try:
                return _is_locked(descriptor, _byte_of(str(entry)))
            finally:
                os.close(descriptor)

    def _open(self) -> int | None:
        with suppress(OSError):
            return os.open(self._folder, os.O_RDONLY) if sys.platform == "linux" else None
        return None


def _byte_of(entry: str) -> int:
    return int(entry[:2], 16)


def _lock(descriptor: int | None, byte: int, *, held: bool) -> None:
    if sys.platform == "linux" and descriptor is not None:
        import fcntl

        with suppress(OSError):  # a file system may have no locks
            kind = fcntl.F_RDLCK if held else fcntl.F_UNLCK
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, struct.pack(_FLOCK, kind, os.SEEK_SET, byte, 1, 0))


def _is_locked(descriptor: int, byte: int) -> bool:
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            asked = struct.pack(_FLOCK, fcntl.F_WRLCK, os.SEEK_SET, byte, 1, 0)
            return bool(struct.unpack(_FLOCK, fcntl.fcntl(descriptor, fcntl.F_OFD_GETLK, asked))[0] != fcntl.F_UNLCK)
    return False
