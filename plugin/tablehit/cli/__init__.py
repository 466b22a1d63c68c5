"""The `tablehit` command."""

import gc
import os
import sys
from contextlib import suppress

_NEED_A_WORKER = ("ask", "sql", "inspect")


def main() -> None:
    is_short = bool(sys.argv[2:]) and sys.argv[1] in _NEED_A_WORKER and "--help" not in sys.argv
    if is_short:
        from tablehit.pool.spawn import spawn_early

        spawn_early()
    gc.disable()  # imports make no garbage, and collecting during them slows a short command
    from tablehit.cli.app import run

    gc.freeze()
    gc.enable()
    try:
        run()
    except SystemExit as end:
        if is_short:
            _leave(end.code)
        raise


def _leave(status: object) -> None:
    """All is closed by now, and taking the interpreter apart would only keep the caller waiting."""
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
        if isinstance(status, int):
            os._exit(status)
