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
}
