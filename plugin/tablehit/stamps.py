"""Telling that a file is unchanged without reading it."""

import os
import time

_SECOND = 10**9


def stamp(status: os.stat_result) -> list[int]:
    return [status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def is_settled(status: os.stat_result) -> bool:
    """Whether any later write must change the stamp. One within the same tick of the file's clock would not."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns) if os.name == "nt" else status.st_ctime_ns
    coarse = changed % (_SECOND // 100) == 0
    return time.time_ns() - changed > (2 * _SECOND if coarse else _SECOND // 20)
