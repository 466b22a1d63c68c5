"""The host's handle on the process that fetches and serves the embedded model."""

import os
import secrets
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO

from tablehit.errors import TablehitError
from tablehit.planning.local.runtime.messages import Launch, Report
from tablehit.pool.spawn import OWN_GROUP
from tablehit.progress import OnProgress

_EXTRA = ("xllamacpp", "gguf", "huggingface_hub", "filelock")
_INHERITED = (
    *("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TMP", "TEMP", "LANG", "LC_", "XDG_", "LD_", "DYLD_", "PYTHON"),
    *("HF_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_", "GGML_", "OMP_", "GOMP_", "CUDA_"),
)
_BRIEF_SPIN = {"GOMP_SPINCOUNT": "3000"}  # on a busy machine, threads that spin for each other are several times slower
_LOG_TAIL = 600


class LocalServer:
    """An OpenAI-compatible server on loopback. All slow work is in its process, so that killing it ends any of it.

    `name` is "" for the default model, a GGUF file, or a hub repository. Weights are kept in `folder`.
    """

    def __init__(self, name: str, folder: Path, progress: OnProgress) -> None:
        self._name = name
        self._folder = folder
        self._progress = progress
        self._starting = threading.Lock()  # held for a whole start, so `close` cannot wait for it
        self._state = threading.Lock()
        self._closed = False
        self._process: subprocess.Popen[bytes] | None = None
        self._endpoint: tuple[str, str] | None = None

    def start(self) -> tuple[str, str]:
        """Return the base URL and API key of a running server. The first call may download the model."""
        with self._starting:
            if self._endpoint and (process := self._process) and process.poll() is None:
                return self._endpoint
            self._stop()
            try:
                self._endpoint = endpoint = self._launch()
            except BaseException:
                self._stop()
                raise
            return endpoint

    def close(self) -> None:
        """End the server for good, also while another thread is starting it."""
        self._closed = True
        self._stop()

    def _launch(self) -> tuple[str, str]:
        if not all(map(find_spec, _EXTRA)):
            raise TablehitError("no_model", "The embedded model is not installed. Run: pip install '.[local]'")
        api_key = secrets.token_urlsafe(32)
        launch = Launch(name=self._name, folder=self._folder, api_key=api_key, hub_token=os.getenv("HF_TOKEN"))
        with tempfile.TemporaryFile() as log:
            with self._spawn(launch, log) as reports:
                for report in map(Report.model_validate_json, reports):
                    if report.progress:
                        self._progress(report.progress)
                    if report.failure:
                        raise TablehitError(*report.failure)
                    if report.address:
                        return f"{report.address}/v1", api_key
            self._refuse_if_closed()
            log.seek(0)
            tail = " ".join(log.read().decode(errors="replace").split())[-_LOG_TAIL:]
        raise TablehitError(
            "model_unavailable",
            "The embedded model stopped while starting. Check that the machine has memory to spare (4 GB for the "
            f"default model), or set another model. Its log ends: {tail or '(empty)'}",
        )

    def _spawn(self, launch: Launch, log: IO[bytes]) -> IO[bytes]:
        """Start the process and return its reports. Its stdin stays open: it ends when that closes."""
        with self._state:
            self._refuse_if_closed()
            self._process = process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tablehit.planning.local.runtime.child"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=_environment(),
                process_group=0,  # Ctrl-C is for the host to handle
                creationflags=OWN_GROUP,
            )
            assert process.stdin and process.stdout
            with suppress(OSError):  # it has died already, and its log will say why
                process.stdin.write(launch.model_dump_json().encode() + b"\n")
                process.stdin.flush()
            return process.stdout

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise TablehitError("model_unavailable", "The embedded model was closed. Create a new Analyst to use it.")

    def _stop(self) -> None:
        with self._state:
            process, self._process, self._endpoint = self._process, None, None
        if process and process.stdin:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()


def _environment() -> dict[str, str]:
    """Return what a download and llama.cpp need of the host's environment, which leaves out its keys."""
    kept = {name: value for name, value in os.environ.items() if name.upper().startswith(_INHERITED)}
    kept.pop("HF_TOKEN", None)
    return _BRIEF_SPIN | kept | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
