"""Telling that a file is unchanged without reading it."""

import os
import time

FINE_TICK = 0.02
"""Seconds within which two writes may leave a file with the same times, on a file system with fine times."""
_COARSE_TICK = 2
_SECOND = 10**9


def stamp(status: os.stat_result) -> list[int]:
    """Return the parts of a file's status that change when its content does, as JSON data."""
    return [status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def seconds_unsettled(status: os.stat_result) -> float:
    """Return how long it is until any write must change the stamp. One in the same tick of the file's clock may not."""
    changed = max(status.st_mtime_ns, status.st_ctime_ns) if os.name == "nt" else status.st_ctime_ns
    is_coarse = changed % (_SECOND // 100) == 0
    return max((changed - time.time_ns()) / _SECOND + (_COARSE_TICK if is_coarse else FINE_TICK), 0)
