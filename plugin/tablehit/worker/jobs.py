"""Every job that a worker can do. Each takes JSON arguments and a run of bytes, and returns JSON."""

import gc
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache

from tablehit.common.protocol import USUAL_MEMORY, Json
from tablehit.worker.engine import Engine
from tablehit.worker.engine.guard.sqlglot_check import sqlglot_accepts
from tablehit.worker.engine.query import Query
from tablehit.worker.inspect_job import inspect
from tablehit.worker.open_files import OpenFiles
from tablehit.worker.profile.near_misses import check_spellings
from tablehit.worker.read_job import read_file

_open_files = OpenFiles()
_opener = ThreadPoolExecutor(1)


@lru_cache(maxsize=2)
def _engine(memory: int) -> Future[Engine]:
    """Opened on a thread, so that a new worker can load its other libraries meanwhile."""
    return _opener.submit(Engine, memory)


def _warm(*_: object) -> Json:
    _engine(USUAL_MEMORY)
    sqlglot_accepts("SELECT 1")  # loads its dialect
    return {}


def _query(arguments: Json, _: bytes) -> Json:
    catalog, engine, query = (
        _open_files.catalog(arguments["files"]),
        _engine(arguments["memory"]).result(),
        Query(**arguments["query"]),
    )
    export = arguments.get("export")
    outcome = engine.export(catalog, query, *export) if export else engine.run(catalog, query)
    notes, misses = check_spellings(catalog, outcome)
    return {"result": outcome.result | {"notes": [*outcome.result["notes"], *notes]}, "misses": misses}


def _csv_inspect(arguments: Json, _: bytes) -> Json:
    from tablehit.worker.csv_tools.rows import Rows
    from tablehit.worker.csv_tools.survey import csv_inspect

    files = arguments["files"]
    return csv_inspect(
        Rows.of(_open_files.catalog(files), arguments["table"]), _open_files.parsed(files[0][1]).size, arguments
    )


def _csv_query(arguments: Json, _: bytes) -> Json:
    from tablehit.worker.csv_tools.query import csv_query
    from tablehit.worker.csv_tools.rows import Rows

    return csv_query(Rows.of(_open_files.catalog(arguments["files"]), arguments["table"]), arguments)


def _describe(arguments: Json, _: bytes) -> Json:
    from tablehit.worker.profile.describe import describe  # a plain query starts sooner without it

    return describe(_open_files.catalog(arguments["files"]), **arguments["wanted"])


def _release(arguments: Json, _: bytes) -> Json:
    _open_files.release(tuple(arguments["starts"]))
    gc.collect()  # a query's tree has cycles, and holds its tables
    return {}


JOBS: dict[str, Callable[[Json, bytes], Json]] = {
    "hello": lambda *_: {},
    "warm": _warm,
    "read": lambda arguments, data: read_file(arguments, data, _open_files),
    "release": _release,
    "inspect": lambda arguments, _: inspect(_open_files.catalog(arguments["files"])),
    "describe": _describe,
    "query": _query,
    "csv_inspect": _csv_inspect,
    "csv_query": _csv_query,
}
