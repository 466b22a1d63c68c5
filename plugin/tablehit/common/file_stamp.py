"""Telling that a file is unchanged without reading it."""

import os
import time

FINE_TICK = 0.02
_COARSE_TICK = 2
_SECOND = 10**9


def stamp(status: os.stat_result) -> list[int]:
    return [status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def seconds_unsettled(status: os.stat_result) -> float:
    """How long until any write must change the stamp. One within the same tick of the file's clock would not."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns) if os.name == "nt" else status.st_ctime_ns
    is_coarse = changed % (_SECOND // 100) == 0
    return max((changed - time.time_ns()) / _SECOND + (_COARSE_TICK if is_coarse else FINE_TICK), 0)
