"""What bounds a worker from inside: its memory cap, and the life of its host."""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from tablehit.common.protocol.memory import MEMORY_EXIT

_WATCH_SECONDS = 0.2
_HEAD_START = 1.0 if sys.platform == "linux" else _WATCH_SECONDS
"""Lets the first jobs go ahead of psutil's import, for longer where the watch has no memory cap to enforce."""
_NEGLIGIBLE_BYTES = 1 << 20


class ProcessLimits:
    """Keeps this process within its memory cap, and ends it when its host ends."""

    def __init__(self, host: int) -> None:
        self._host = host
        self._memory: int | None = None
        if sys.platform == "linux":  # when memory runs out, the kernel should end a worker and not the host
            with suppress(OSError):
                Path("/proc/self/oom_score_adj").write_text("1000")

    def cap_memory(self, memory: int | None) -> None:
        """Set the cap. Linux enforces it, and leaves mapped cache files out of it; elsewhere `watch` does."""
        if memory is None or memory == self._memory:
            return
        self._memory = memory
        if sys.platform == "linux":
            import resource

            hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
            resource.setrlimit(resource.RLIMIT_DATA, (memory if hard < 0 else min(memory, hard), hard))
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the user's cells

    def is_well_above(self, memory: int) -> bool:
        """Return whether the cap is higher than `memory` by enough to matter, as it is for reading a large file."""
        return bool(self._memory and self._memory >= memory + _NEGLIGIBLE_BYTES)

    def is_half_full(self, memory: int | None = None) -> bool:
        """Return whether over half of the cap, or of `memory`, is in use, as when allocators keep what a job needed."""
        if not (cap := memory or self._memory):
            return False
        import psutil

        held = psutil.Process().memory_info()
        return bool(getattr(held, "data", held.rss) > cap // 2)

    def watch(self) -> None:
        """Start a thread that ends this process once its host has gone.

        An idle worker ends when its pipe closes. This is for a busy one, or one whose pipe a fork holds open.
        """
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        time.sleep(_HEAD_START)
        import psutil

        try:
            host, me = psutil.Process(self._host), psutil.Process()
            while host.is_running() and host.status() != psutil.STATUS_ZOMBIE:
                if sys.platform != "linux" and self._memory and me.memory_info().rss > self._memory:
                    os._exit(MEMORY_EXIT)
                time.sleep(_WATCH_SECONDS)
        except psutil.NoSuchProcess:
            pass
        os._exit(0)
