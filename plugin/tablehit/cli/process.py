"""The command's own process: its streams, its signals and its end."""

import io
import os
import signal
import sys
from contextlib import suppress


def prepare() -> None:
    """Make the standard streams safe to print to, and make the signals to end unwind the stack."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    # Being told to end unwinds as Ctrl-C does, so that temporary files, which hold cells, are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


def exit_status(error_code: str) -> int:
    """Return 2 for wrong usage, and 1 for any other failure."""
    return 2 if error_code in ("invalid_argument", "invalid_settings") else 1


def exit_now(status: int) -> None:
    """Flush and exit at once: all is closed by now, and taking the interpreter apart only keeps the caller waiting."""
    with suppress(OSError):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
