"""Starting a worker. Only the standard library is imported here, so the command line can do it first."""

import os
import subprocess
import sys
from pathlib import Path

from tablehit.pool.container import container_limits

_PASSED_ON = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP")
_PYTHON = ("PYTHONHOME", "PYTHONUSERBASE", "PYTHONUTF8", "PYTHONPYCACHEPREFIX", "PYTHONDONTWRITEBYTECODE", "HOME")
_ALLOCATORS = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # the others reserve far more than they use, which counts against the cap
    "MIMALLOC_ARENA_RESERVE": "128MiB",
    "MIMALLOC_PURGE_DELAY": "10000",  # milliseconds for which the next read can reuse this one's pages
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # page faults are otherwise a fifth of reading a large file
}

OWN_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
"""What keeps Ctrl-C from a child on Windows."""

_early: list[subprocess.Popen[bytes]] = []


def usable_cores() -> int:
    """Return how many cores this process may run on, and its container may keep busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, container_limits().cores or cores)


def spawn_early() -> None:
    """Start a worker now, to load its libraries while this process loads its own. The next `spawn` returns it."""
    _early.append(spawn())


def spawn() -> subprocess.Popen[bytes]:
    """Start a worker, with none of the host's keys in its environment.

    `subprocess`, unlike `multiprocessing`, needs no `__main__` guard and works in a daemonic process.
    """
    if _early:
        return _early.pop()
    environment = {name: os.environ[name] for name in _PASSED_ON + _PYTHON if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path if entry)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "tablehit.worker", str(os.getpid())],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        env=environment | _ALLOCATORS,
        cwd=Path(sys.executable).anchor,
        start_new_session=True,  # Ctrl-C is the host's to handle
        creationflags=OWN_GROUP,
    )
