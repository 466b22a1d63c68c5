"""The CPU and memory that a container, or any Linux control group, allows this process. Standard library only."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

_NO_LIMIT = 1 << 60
"""Version 1 of control groups writes "no limit" as a number above this."""


class ContainerLimits(NamedTuple):
    cores: int | None
    memory: int | None


@cache
def container_limits(root: Path = Path("/")) -> ContainerLimits:
    """Return the tightest limits of this process's control group and those above it, in either version."""
    cores: list[int] = []
    memory: list[int] = []
    for folder in _group_folders(root):
        cpu = _words(folder / "cpu.max") or _words(folder / "cpu.cfs_quota_us") + _words(folder / "cpu.cfs_period_us")
        if len(cpu) == 2 and all(map(str.isdecimal, cpu)) and int(cpu[1]):
            cores.append(max(1, math.ceil(int(cpu[0]) / int(cpu[1]))))
        sizes = _words(folder / "memory.max") + _words(folder / "memory.limit_in_bytes")
        memory += [int(size) for size in sizes if size.isdecimal() and int(size) < _NO_LIMIT]
    return ContainerLimits(min(cores, default=None), min(memory, default=None))


def _group_folders(root: Path) -> Iterator[Path]:
    """Yield the folder of each group that may set a limit. Inside a container, its own group is the topmost."""
    for line in _words(root / "proc/self/cgroup"):
        if line.count(":") >= 2:
            _, controllers, path = line.split(":", 2)
            if not controllers or {"cpu", "memory"} & set(controllers.split(",")):
                group = PurePosixPath(path.lstrip("/"))
                yield from (root / "sys/fs/cgroup" / controllers / each for each in (group, *group.parents))


def _words(path: Path) -> list[str]:
    with suppress(OSError):
        return path.read_text(encoding="ascii", errors="replace").split()
    return []
