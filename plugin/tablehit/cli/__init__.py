"""The `tablehit` command."""

import sys

_NEED_A_WORKER = ("ask", "sql", "inspect")


def main() -> None:
    if sys.argv[2:] and sys.argv[1] in _NEED_A_WORKER and "--help" not in sys.argv:
        from tablehit.pool.spawn import spawn_early

        spawn_early()
    from tablehit.cli.app import run

    run()
