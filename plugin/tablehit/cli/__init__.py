"""The `tablehit` command."""

import gc
import sys

_NEED_A_WORKER = ("ask", "sql", "inspect")


def main() -> None:
    if sys.argv[2:] and sys.argv[1] in _NEED_A_WORKER and "--help" not in sys.argv:
        from tablehit.pool.spawn import spawn_early

        spawn_early()
    gc.disable()  # imports make no garbage, and collecting during them and at exit is a tenth of a short command
    from tablehit.cli.app import run

    gc.freeze()
    gc.enable()
    try:
        run()
    finally:
        gc.freeze()
