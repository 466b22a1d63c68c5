"""A worker: answers one job at a time on its standard streams, until its host goes."""

import gc
import io
import os
import sys
import traceback
from pathlib import Path

from tablehit.common.protocol import Json, StaleEntryError, out_of_memory, receive, send
from tablehit.errors import TablehitError
from tablehit.worker.limits import Confinement

_OBJECTS_A_COLLECTION = 20_000


def _answer(request: Json, blob: bytes, confinement: Confinement) -> Json:
    try:
        from tablehit.worker.jobs import JOBS  # here, so that a broken installation is reported like any failure

        confinement.cap(request.get("memory"))
        result = JOBS[request["job"]](request["arguments"], blob)
        next_cap = request["arguments"].get("next_cap")
        return {"result": result, "spent": bool(next_cap and confinement.is_too_full_for(next_cap))}
    except StaleEntryError as error:
        return {"stale": error.args[0]}
    except TablehitError as error:
        return {"error": [error.code, error.message, error.redacted], "spent": isinstance(error.__cause__, MemoryError)}
    except MemoryError:
        return {"error": ["limit_exceeded", out_of_memory(request["memory"])], "spent": True}
    except ImportError as error:
        return {"error": ["worker_failed", f"The library {error.name} cannot be loaded. Reinstall tablehit."]}
    except BaseException as error:  # a panic in native code is not an Exception
        place = traceback.extract_tb(error.__traceback__)[-1]
        message = f"A fault in tablehit: {type(error).__name__} at {Path(place.filename).name}:{place.lineno}."
        return {"error": ["internal", message], "spent": True}


def main() -> None:
    requests, replies = io.FileIO(0, "r"), io.FileIO(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a library prints must not end up among the replies
    # pyarrow and duckdb import these if they can, which would double the time to start.
    sys.modules.update(dict.fromkeys(["pandas", "numpy", "dateutil"]))  # type: ignore[arg-type]
    confinement = Confinement(host=int(sys.argv[1]))
    gc.disable()
    _answer({"job": "warm", "arguments": {}}, b"", confinement)
    gc.freeze()
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    gc.enable()
    confinement.watch()
    try:
        while True:
            send(replies, _answer(*receive(requests), confinement))
    except (EOFError, OSError):
        os._exit(0)


if __name__ == "__main__":
    main()
