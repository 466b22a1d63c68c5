"""A worker: answers one job at a time on its standard streams, until its host goes."""

import gc
import io
import os
import sys
import time
import traceback
from pathlib import Path

from tablehit.common.protocol.job import WARM_UP, StaleEntryError
from tablehit.common.protocol.memory import out_of_memory_message
from tablehit.common.protocol.wire import JobMessage, OutcomeMessage, receive, send
from tablehit.errors import TablehitError
from tablehit.worker.limits import ProcessLimits

_OBJECTS_BETWEEN_COLLECTIONS = 20_000
_OLDEST_PYARROW = 26
_LONG_JOB = 1.0
"""A shorter one cannot have taken much memory."""


class _UnwantedImports:
    """Hides libraries that pyarrow and duckdb import if they can, which would double the time to start.

    `None` in `sys.modules` will not do: Cython code takes that for the module, and then fails on it.
    """

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in ("pandas", "numpy", "dateutil"):
            raise ModuleNotFoundError(name=name)


def _check_pyarrow() -> None:
    """Refuse a pyarrow that another package has forced too far back. Files would otherwise seem to be damaged."""
    from pyarrow import __version__ as version

    if int(version.partition(".")[0]) < _OLDEST_PYARROW:
        raise TablehitError("worker_failed", f"pyarrow {version} is too old. Install {_OLDEST_PYARROW} or later.")


def _answer(message: JobMessage, blob: bytes, limits: ProcessLimits) -> OutcomeMessage:
    """Run one job, and return its reply or why it failed. A worker that it leaves full says that it is spent."""
    started = time.monotonic()
    try:
        _check_pyarrow()
        from tablehit.worker.jobs import run_job  # here, so that a broken installation is reported like any failure

        limits.cap_memory(message.get("memory"))
        reply, next_memory = run_job(message, blob), message.get("next_memory")
        if next_memory and limits.is_well_above(next_memory):
            return {"reply": reply, "spent": limits.is_half_full(next_memory)}
        return {"reply": reply, "spent": time.monotonic() - started > _LONG_JOB and limits.is_half_full()}
    except StaleEntryError as error:
        return {"stale": error.args[0]}
    except TablehitError as error:
        ran_out = "Memory" in type(error.__cause__).__name__  # Python's error, Arrow's or DuckDB's
        spent = ran_out or (error.code in ("limit_exceeded", "timeout") and limits.is_half_full())
        return {"error": (error.code, error.message, error.redacted), "spent": spent}
    except MemoryError:
        return {"error": ("limit_exceeded", out_of_memory_message(message["memory"]), None), "spent": True}
    except ImportError as error:
        return {"error": ("worker_failed", f"The library {error.name} cannot be loaded. Reinstall tablehit.", None)}
    except BaseException as error:  # a panic in native code is not an Exception
        place = traceback.extract_tb(error.__traceback__)[-1]
        fault = f"A fault in tablehit: {type(error).__name__} at {Path(place.filename).name}:{place.lineno}."
        return {"error": ("internal", fault, None), "spent": True}


def main() -> None:
    """Serve the host whose process id is the first argument."""
    requests, replies = io.FileIO(0, "r"), io.FileIO(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints must not end up among the replies
    sys.meta_path.insert(0, _UnwantedImports())
    limits = ProcessLimits(host=int(sys.argv[1]))
    gc.disable()
    _answer({"job": WARM_UP.name, "request": {}}, b"", limits)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    limits.watch()
    try:
        while True:
            send(replies, _answer(*receive(requests), limits))
    except (EOFError, OSError):
        os._exit(0)


if __name__ == "__main__":
    main()
