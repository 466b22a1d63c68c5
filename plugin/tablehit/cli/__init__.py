"""The `tablehit` command."""

import gc
import sys

_NEED_A_WORKER = ("ask", "sql", "inspect")


def main() -> None:
    """Run the command that `sys.argv` names, and exit."""
    try:
        _main()
    except KeyboardInterrupt:  # before the commands have loaded
        sys.exit(130)


def _main() -> None:
    is_short = bool(sys.argv[2:]) and sys.argv[1] in _NEED_A_WORKER and {"--help", "-h"}.isdisjoint(sys.argv)
    if is_short:
        from tablehit.pool.spawn import spawn_early

        spawn_early()
    gc.disable()  # imports make no garbage, and collecting during them slows a short command
    from tablehit.cli import process
    from tablehit.cli.app import run

    gc.freeze()
    gc.enable()
    process.prepare()
    try:
        run()
    except SystemExit as end:
        if is_short and isinstance(end.code, int):
            process.exit_now(end.code)
        raise
