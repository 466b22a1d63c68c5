"""The embedded model's process: get the weights, then serve them until the host goes away."""

import os
import sys
import threading
from pathlib import Path
from typing import Any

import psutil
import xllamacpp

from tablehit.errors import TablehitError
from tablehit.planning.local.runtime.messages import Launch, Report
from tablehit.planning.local.runtime.weights import find_weights
from tablehit.progress import Progress

CONTEXT_TOKENS = 4096
PROMPT_CACHE_MIB = 1024
MAX_THREADS = 8  # writing tokens is bound by memory, so more only wait for each other


def main() -> None:
    """Read a `Launch` from stdin, report progress on stdout, and serve the model."""
    reports = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # whatever a library prints goes to the log

    def send(report: Report) -> None:
        print(report.model_dump_json(), file=reports, flush=True)

    launch = Launch.model_validate_json(sys.stdin.buffer.readline())
    watcher = threading.Thread(target=_end_with_host, daemon=True)
    watcher.start()
    try:
        weights = find_weights(launch.name, launch.folder, launch.hub_token, lambda step: send(Report(progress=step)))
        send(Report(progress=Progress("loading", f"Loading {weights.name}")))
        server = _serve(weights, launch.api_key)
    except TablehitError as error:
        send(Report(failure=(error.code, error.message)))
    else:
        send(Report(address=server.listening_address))
    watcher.join()


def _end_with_host() -> None:
    """Exit when stdin closes, which the system does however the host ends."""
    sys.stdin.buffer.read()
    os._exit(0)


def _serve(weights: Path, api_key: str) -> Any:
    params = xllamacpp.CommonParams()
    params.model.path = str(weights)
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [api_key]
    params.ui = params.endpoint_slots = params.warmup = False
    params.verbosity = 1  # errors only: other levels can quote prompts
    params.n_ctx = CONTEXT_TOKENS
    params.cache_ram_mib = PROMPT_CACHE_MIB
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _threads()
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise TablehitError(
            "model_unavailable",
            f"llama.cpp could not load {weights}: it is damaged, of an unknown kind, or too large for this machine. "
            "Delete it to have it downloaded again, or name another model.",
        ) from error


def _threads() -> int:
    """Return one thread for each physical core that this process may use, unless OMP_NUM_THREADS says otherwise."""
    if (wanted := os.getenv("OMP_NUM_THREADS", "")).isdecimal() and int(wanted):
        return int(wanted)
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else MAX_THREADS
    return min(psutil.cpu_count(logical=False) or allowed, allowed, MAX_THREADS)


if __name__ == "__main__":
    main()
