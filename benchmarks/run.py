"""Makes fresh data, times tablehit and its peers side by side, and prints Markdown tables.

python benchmarks/run.py [PART...]
"""

import compileall
import os
import platform
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

import tablehit
from harness import instant_model
from tablehit import Analyst

PARTS = ("headlines", "shapes", "interfaces", "features", "scale", "endurance", "batch_runs")


def main(parts: list[str]) -> None:
    if not set(parts) <= set(PARTS):
        raise SystemExit(f"The parts are: {', '.join(PARTS)}")
    print(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}",
        flush=True,
    )
    compileall.compile_dir(tablehit.__path__[0], quiet=1)  # as pip does, unless the install is editable
    for part in parts or PARTS:
        with ProcessPoolExecutor(1, get_context("spawn")) as own:  # so that no part holds another's memory
            own.submit(_run, part).result()


def _run(part: str) -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Analyst(model="instant", base_url=instant_model().url, cache_dir=Path(scratch, "cache")) as analyst,
    ):
        import_module(part).main(analyst, Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1:])
