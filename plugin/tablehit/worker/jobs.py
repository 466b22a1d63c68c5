"""Every job that a worker can do. Each takes JSON arguments and a run of bytes, and returns JSON."""

from collections.abc import Callable
from functools import lru_cache

from tablehit.pool.messages import Json
from tablehit.worker.engine import Engine
from tablehit.worker.engine.query import Query
from tablehit.worker.inspection import inspect
from tablehit.worker.intake import take_in
from tablehit.worker.profile.describe import describe
from tablehit.worker.profile.spellings import check_spellings
from tablehit.worker.shelf import Shelf

_shelf = Shelf()
_engine = lru_cache(maxsize=1)(Engine)


def _query(arguments: Json, _: bytes) -> Json:
    catalog, engine, query = (
        _shelf.catalog(arguments["files"]),
        _engine(arguments["memory"]),
        Query(**arguments["query"]),
    )
    export = arguments.get("export")
    outcome = engine.export(catalog, query, *export) if export else engine.run(catalog, query)
    notes, misses = check_spellings(catalog, outcome)
    return {"result": outcome.result | {"notes": [*outcome.result["notes"], *notes]}, "misses": misses}


def _csv_inspect(arguments: Json, _: bytes) -> Json:
    from tablehit.worker.records.rows import Rows
    from tablehit.worker.records.survey import csv_inspect

    files = arguments["files"]
    return csv_inspect(Rows.of(_shelf.catalog(files), arguments["table"]), _shelf.book(files[0][1]).size, arguments)


def _csv_query(arguments: Json, _: bytes) -> Json:
    from tablehit.worker.records.query import csv_query
    from tablehit.worker.records.rows import Rows

    return csv_query(Rows.of(_shelf.catalog(arguments["files"]), arguments["table"]), arguments)


def _release(*_: object) -> Json:
    _shelf.release()
    return {}


JOBS: dict[str, Callable[[Json, bytes], Json]] = {
    "hello": lambda *_: {},
    "read": lambda arguments, data: take_in(arguments, data, _shelf),
    "release": _release,
    "inspect": lambda arguments, _: inspect(_shelf.catalog(arguments["files"])),
    "describe": lambda arguments, _: describe(_shelf.catalog(arguments["files"]), **arguments["wanted"]),
    "query": _query,
    "csv_inspect": _csv_inspect,
    "csv_query": _csv_query,
}
