"""The folder of read tables and plans. All of it is derived, and may vanish at any time."""

import hashlib
import json
import math
import os
import re
import shutil
import tempfile
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args

from tablehit.common.atomic import replacing
from tablehit.errors import TablehitError

Kind = Literal["tables", "refs", "plans", "labels", "reviews", "indexes"]
"""The folders of the cache.

- `tables`: the files that were read.
- `refs`: pointers from a path or storage key to the hashes of its contents.
- `plans`, `labels` and `reviews`: what a model said, about the contents that each record lists.
- `indexes`: the databases of collections.
"""

_LEAST_LIFE: dict[str, float] = {"reviews": math.inf, "indexes": 30 * 86_400}
"""Seconds without use that these outlast, whatever the setting. A lost review could change a sum."""

_OURS = re.compile(r"[0-9a-f]{64}(-[0-9a-f]+)?(\.\w+\.part|-journal)?")
_TEMPORARY = re.compile(r"tablehit-cache-(\d{1,9})-\w{8}")
_BLOCK = 4096
_SWEEP_SECONDS = 600
_DRAFT_SECONDS = 3600


def digest(*parts: object) -> str:
    """Return the SHA-256 of `parts` as JSON, to name an entry with."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


class Cache:
    """A folder of entries, bounded in size and age.

    An entry's access time is its last use, which decides both expiry and what goes first when the cache is full.
    """

    def __init__(self, root: Path | None, max_bytes: int, max_seconds: float) -> None:
        """Use `root`; or a temporary folder, if there is none or it cannot be written."""
        self._max_bytes, self._max_seconds = max_bytes, max_seconds
        self._room = 0
        self._swept = 0.0
        self.temporary = root is None or not _is_usable(root)
        try:
            self.root = root if root and not self.temporary else _temporary_folder()
        except OSError as error:
            raise TablehitError("write_failed", "No folder for the cache can be written. Set cache_dir.") from error

    def path(self, kind: Kind, name: str) -> Path:
        return self.root.joinpath(kind, name)

    def prepare(self, kind: Kind) -> Path:
        """Return the folder for `kind`, made again if it was deleted."""
        return _private_folder(self.root, kind)

    def use(self, kind: Kind, name: str) -> bool:
        """Return whether the entry is there and has not expired; if so, it counts as used now."""
        try:
            idle = time.time() - self.path(kind, name).stat().st_atime
        except OSError:
            return False
        if 0.01 < idle <= self._life(kind):
            self.touch(kind, name)
        return idle <= self._life(kind)

    def touch(self, kind: Kind, name: str) -> None:
        """Mark an entry as used now. Its modification time stays, since workers take a change for a new entry."""
        with suppress(OSError):
            path = self.path(kind, name)
            os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))

    def get(self, kind: Kind, name: str) -> dict[str, Any] | None:
        """Return the record that `put` stored, unless it has gone, expired or been damaged."""
        return _read_record(self.path(kind, name)) if self.use(kind, name) else None

    def peek(self, kind: Kind, name: str) -> dict[str, Any] | None:
        """Return a record even if it has expired, without counting it as used."""
        return _read_record(self.path(kind, name))

    def last_change(self, kind: Kind) -> int:
        """Return when an entry of that kind was last added, replaced or removed."""
        try:
            return (self.root / kind).stat().st_mtime_ns
        except OSError:
            return 0

    def has_all(self, kind: Kind, names: Iterable[str]) -> bool:
        """Return whether all these entries are there."""
        folder = self.root / kind
        return all((folder / name).exists() for name in names)

    def put(self, kind: Kind, name: str, record: dict[str, Any]) -> None:
        """Store a record, if the disk allows. `record["hashes"]` lists the contents that it is about, for `forget`."""
        text = json.dumps(record).encode()
        with suppress(OSError), replacing(self.prepare(kind) / name) as stream:
            stream.write(hashlib.sha256(text).digest() + text)
        self.grew(len(text))

    def grew(self, size: int) -> None:
        """Count bytes that were added, towards the next sweep."""
        self._room -= max(size, _BLOCK)

    def sweep_due(self) -> bool:
        """Return true once for each sweep that is needed."""
        due = self._room < 0 or time.time() - self._swept > min(_SWEEP_SECONDS, self._max_seconds)
        if due:
            self._room, self._swept = self._max_bytes // 10, time.time()
        return due

    def sweep(self, *in_use: Container[str]) -> None:
        """Remove what expired, then the least recently used until a tenth is free for what comes next.

        A pointer stays for as long as anything that it points to does, since `forget` finds that by it.
        """
        kept, now = 0, time.time()
        staying: list[Path] = []
        pointers: list[Path] = []
        for path, status in sorted(self._entries(), key=lambda entry: -entry[1].st_atime):
            size = max(status.st_size, _BLOCK)
            if path.suffix == ".part":
                unwanted = now - status.st_mtime > _DRAFT_SECONDS
            else:
                unwanted = now - status.st_atime > self._life(path.parent.name) or kept + size > self._max_bytes * 0.9
            if unwanted and path.parent.name == "refs":
                pointers.append(path)
            elif not unwanted or any(path.name in names for names in in_use) or not _remove(path):
                kept += size
                staying += [path] if path.parent.name != "refs" else []
        held = {sha256 for path in staying for sha256 in _hashes_of(path)} if pointers else set()
        kept += _BLOCK * sum(not (held.isdisjoint(_hashes_of(path)) and _remove(path)) for path in pointers)
        if kept > self._max_bytes:
            self._room = -1

    def forget(self, hashes: set[str]) -> None:
        """Remove all that is about these contents, in one pass. The pointers go last, since a second try needs them.

        A record that names no contents, being damaged, goes too: it may be about anything.
        """
        for kind in sorted(set(get_args(Kind)) - {"indexes"}, key=lambda kind: kind == "refs"):
            about = {path: _hashes_of(path) for path, _ in self._entries([kind])}
            _remove_all(path for path, own in about.items() if not own or not hashes.isdisjoint(own))

    def clear(self) -> None:
        """Remove every entry."""
        _remove_all(path for path, _ in self._entries())

    def contents(self) -> dict[str, int]:
        """Return how many entries of each kind there are, and their `bytes`."""
        counts = dict.fromkeys([*get_args(Kind), "bytes"], 0)
        for path, status in self._entries():
            counts[path.parent.name] += 1
            counts["bytes"] += status.st_size
        return counts

    def close(self) -> None:
        """Remove the folder if it is temporary."""
        if self.temporary:
            shutil.rmtree(self.root, ignore_errors=True)

    def _life(self, kind: str) -> float:
        return max(self._max_seconds, _LEAST_LIFE.get(kind, 0))

    def _entries(self, kinds: Iterable[str] = get_args(Kind)) -> Iterator[tuple[Path, os.stat_result]]:
        """Yield only the files that tablehit named: `cache_dir` may be a folder that holds other things."""
        for kind in kinds:
            with suppress(OSError):
                for path in (self.root / kind).iterdir():
                    with suppress(OSError):
                        if _OURS.fullmatch(path.name):
                            yield path, path.stat()


def _temporary_folder() -> Path:
    """Make a folder named after this process, so that the next one can remove it if this one is killed."""
    import psutil

    for folder in Path(tempfile.gettempdir()).glob("tablehit-cache-*"):
        if (owner := _TEMPORARY.fullmatch(folder.name)) and not psutil.pid_exists(int(owner[1])):
            shutil.rmtree(folder, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"tablehit-cache-{os.getpid()}-"))


def _private_folder(root: Path, kind: str) -> Path:
    root.mkdir(0o700, parents=True, exist_ok=True)
    (root / kind).mkdir(0o700, exist_ok=True)
    return root / kind


def _is_usable(root: Path) -> bool:
    """Return whether the folder is writable and this user's. Another user could read the tables, or plant some."""
    try:
        folders = [_private_folder(root, kind) for kind in get_args(Kind)]
        mine = not hasattr(os, "geteuid") or all(folder.stat().st_uid == os.geteuid() for folder in folders)
    except OSError:
        return False
    return mine and all(os.access(folder, os.W_OK) for folder in folders)


def _read_record(path: Path) -> dict[str, Any] | None:
    try:
        content = path.read_bytes()
    except OSError:
        return None
    check, text = content[:32], content[32:]
    return dict(json.loads(text)) if hashlib.sha256(text).digest() == check else None


def _hashes_of(path: Path) -> list[str]:
    """Return the hashes of the contents that an entry is about."""
    if path.parent.name in ("tables", "indexes"):
        return [path.name[:64]]
    return list((_read_record(path) or {}).get("hashes", ()))


def _remove(path: Path) -> bool:
    """Remove a file and return whether it went. It stays on a read-only disk, or on Windows while it is mapped."""
    try:
        path.unlink(missing_ok=True)
    except OSError:
        return False
    return True


def _remove_all(paths: Iterable[Path]) -> None:
    """Remove files or fail, since whoever asks for data to be removed must hear if some of it stays."""
    if left := [path for path in paths if not _remove(path)]:
        message = f"{len(left):,} of the cache's entries could not be removed: they are in use, or cannot be written."
        raise TablehitError("write_failed", message)
